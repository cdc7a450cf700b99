/* Turns measurements, and text from outside, into what a reader sees. */
#include "tools/program/present/format.h"

#include "tools/program/results/duel.h"
#include "tools/program/results/identity.h"
#include "workloads/support/json.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static struct formatted joined(const char *number, const char *suffix)
{
    struct formatted result;
    snprintf(result.text, sizeof result.text, "%.40s%.12s", number, suffix);
    return result;
}

/* Three digits from 1 up, and two below, however small it is. */
static int ratio_decimals(double ratio)
{
    return ratio > 0 ? (int)CLAMP((ratio < 1 ? 1 : 2) - floor(log10(ratio)), 0, 9) : 0;
}

struct formatted format_quantity(double value, const char *unit)
{
    struct formatted result = {""};
    if (!isfinite(value))
        return result;
    if (strcmp(unit, "us") == 0) {
        value /= 1e6;
        unit = "s";
    }
    bool countable = value >= 0 && value < 0x1p63;
    /* Long times stay in seconds, which are easier to compare than hours and minutes. */
    if (strcmp(unit, "s") == 0 && countable)
        return value < 100 ? format_seconds(value)
                           : joined(format_count((uint64_t)llround(value)).text, " s");
    if ((strcmp(unit, "B") == 0 || strcmp(unit, "B/s") == 0) && countable)
        return joined(format_size((uint64_t)llround(value)).text, unit + 1);
    if (strcmp(unit, "%") == 0 && value > 0 && value < 0.5)
        return joined("<1", "%");
    if (strcmp(unit, "%") == 0 && countable)
        snprintf(result.text, sizeof result.text, "%.0f%%", value);
    else if (strcmp(unit, "x") == 0 && countable)
        snprintf(result.text, sizeof result.text, "%.*f×", ratio_decimals(value), value);
    else
        result = format_brief(value);
    return result;
}

/* Where the unit of a formatted quantity begins. The k of 12.3k is part of the number. */
static size_t number_length(const char *quantity)
{
    return strspn(quantity, "0123456789.,<e+-kMGTPE");
}

struct formatted format_estimate(struct estimate estimate, const char *unit)
{
    struct formatted value = format_quantity(estimate.value, unit);
    struct formatted low = format_quantity(estimate.low, unit);
    struct formatted high = format_quantity(estimate.high, unit);
    if (!*value.text || !*low.text || !*high.text)
        return value;

    struct formatted result;
    enum difference difference =
        strcmp(unit, "x") == 0 ? stats_difference(estimate) : DIFFERENCE_UNKNOWN;
    if (!stats_is_vague(estimate)) {
        const char *shown_unit = value.text + number_length(value.text);
        if (strcmp(low.text + number_length(low.text), shown_unit) == 0 &&
            strcmp(high.text + number_length(high.text), shown_unit) == 0)
            low.text[number_length(low.text)] = high.text[number_length(high.text)] = '\0';
        snprintf(result.text, sizeof result.text, "%.16s (%.16s–%.16s)", value.text, low.text,
                 high.text);
    } else if (difference == DIFFERENCE_HIGHER) {
        snprintf(result.text, sizeof result.text, "%.16s (at least %.16s)", value.text, low.text);
    } else if (difference == DIFFERENCE_LOWER) {
        snprintf(result.text, sizeof result.text, "%.16s (at most %.16s)", value.text, high.text);
    } else {
        snprintf(result.text, sizeof result.text, "%.16s (too noisy)", value.text);
    }
    return result;
}

bool format_shows_unit(const char *unit)
{
    return g_strv_contains((const char *const[]){"", "s", "us", "B", "B/s", "%", "x", NULL}, unit);
}

char *format_heading(const char *name, const char *unit)
{
    if (format_shows_unit(unit) || strcmp(name, unit) == 0)
        return g_strdup(name);
    return g_strdup_printf("%s (%s)", name, unit);
}

char *format_metric(const struct metric *metric)
{
    bool is_latency = strcmp(metric->unit, "us") == 0 && g_str_has_suffix(metric->phase, "latency");
    return g_strstrip(is_latency ? g_strjoin(" ", metric->name, metric->phase, NULL)
                                 : g_strjoin(" ", metric->phase, metric->name, NULL));
}

char *format_names(const json_t *names, size_t most)
{
    GString *text = g_string_new("");
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count && i < most; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        g_string_append_printf(text, "%s%s", i ? "; " : "", name ? name : "");
    }
    if (count > most)
        g_string_append_printf(text, " and %zu more", count - most);
    return g_string_free(text, false);
}

char *format_whole(const json_t *value)
{
    g_autofree char *digits = identity_value("", value);
    GString *text = g_string_new(digits);
    if (strspn(digits, "0123456789") == text->len)
        for (gssize place = (gssize)text->len - 3; place > 0; place -= 3)
            g_string_insert_c(text, place, ',');
    return g_string_free(text, false);
}

struct formatted format_published(const json_t *value)
{
    struct formatted result = {"–"};
    double number = json_number_value(value);
    if (number >= 1000 && number < 0x1p63)
        return format_count((uint64_t)llround(number));
    if (json_is_number(value))
        snprintf(result.text, sizeof result.text, "%g", number);
    return result;
}

struct formatted format_roughly(double seconds)
{
    struct formatted result;
    if (seconds <= 90)
        snprintf(result.text, sizeof result.text, "%.0f s",
                 seconds > 10 ? 5 * ceil(seconds / 5) : fmax(1, ceil(seconds)));
    else if (seconds <= 90 * 60)
        snprintf(result.text, sizeof result.text, "%.0f min", ceil(seconds / 60));
    else
        snprintf(result.text, sizeof result.text, "%.0f h", ceil(seconds / 3600));
    return result;
}

struct formatted format_verdict(const struct cases *cases, struct verdict verdict,
                                const struct metric *metric)
{
    struct formatted result = {""};
    double more_s = cases_seconds_to_settle(cases, verdict);
    if (isnan(verdict.ratio.low))
        return result;
    if (verdict.kind == VERDICT_FASTER)
        return joined(metric_is_speed(metric) ? "faster" : "better", "");
    if (verdict.kind == VERDICT_SLOWER)
        return joined(metric_is_speed(metric) ? "slower" : "worse", "");
    if (verdict.kind == VERDICT_EQUAL)
        snprintf(result.text, sizeof result.text, "equal within %g%%",
                 100 * cases->standard.margin);
    else if (isfinite(more_s))
        snprintf(result.text, sizeof result.text, "unsettled: about %.16s more",
                 format_roughly(more_s).text);
    else
        result = joined("unsettled: too noisy", "");
    return result;
}

struct formatted format_loss(struct safety safety)
{
    double commits = safety.most_commits_lost;
    if (safety.verdict == SAFETY_CORRUPTS)
        return joined(commits == 0 ? "no commit, after a repair by hand" : "the database", "");
    if (!(commits > 0 && commits < 0x1p63))
        return joined(commits == 0 ? "nothing" : "", "");
    struct formatted result, time = format_quantity(safety.most_seconds_lost, "s");
    snprintf(result.text, sizeof result.text, "%.20s commit%s%s%.14s%s",
             format_count((uint64_t)commits).text, commits == 1 ? "" : "s", *time.text ? " (" : "",
             time.text, *time.text ? ")" : "");
    return result;
}

char *format_safety(const struct result_case *item)
{
    struct safety safety = item->safety;
    GString *text = g_string_new(safety_name(safety.verdict));
    if (safety.failed_cuts > 0)
        g_string_append_printf(text, " in %s of", format_count(safety.failed_cuts).text);
    else if (safety.cuts > 0 && safety.verdict != SAFETY_SURVIVED)
        g_string_append(text, ", though it survived");
    if (safety.cuts > 0)
        g_string_append_printf(text, " %s cut%s", format_count(safety.cuts).text,
                               safety.cuts == 1 ? "" : "s");
    if (safety.verdict != SAFETY_CORRUPTS && *format_loss(safety).text)
        g_string_append_printf(text, "; the worst lost %s", format_loss(safety).text);
    return g_string_free(text, false);
}

const char *format_difference(struct estimate speedup, bool as_speed)
{
    switch (stats_difference(speedup)) {
    case DIFFERENCE_HIGHER:
        return as_speed ? "faster" : "better";
    case DIFFERENCE_LOWER:
        return as_speed ? "slower" : "worse";
    case DIFFERENCE_UNCLEAR:
        return "no clear difference";
    case DIFFERENCE_INCONCLUSIVE:
        return "inconclusive";
    default:
        return "";
    }
}

char *format_plain(const char *text)
{
    json_auto_t *valid = json_text(text);
    GString *plain = g_string_new("");
    for (const char *c = json_string_value(valid); c && *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        bool forbidden_in_xml = character == 0xFFFE || character == 0xFFFF;
        g_string_append_unichar(plain,
                                g_unichar_iscntrl(character) || forbidden_in_xml ? ' ' : character);
    }
    return g_string_free(plain, false);
}

char *format_shortened(const char *text, size_t most, size_t number)
{
    g_autofree char *plain = format_plain(text);
    long excess = g_utf8_strlen(plain, -1) - (long)most;
    if (excess <= 0)
        return g_steal_pointer(&plain);
    const char *cut = g_utf8_offset_to_pointer(plain, (long)most / 3);
    return g_strdup_printf("%.*s…%s #%zu", (int)(cut - plain), plain,
                           g_utf8_offset_to_pointer(cut, excess + 1), number);
}

size_t format_width(const char *text)
{
    g_autofree char *plain = format_plain(text);
    size_t width = 0;
    for (const char *c = plain; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + !!g_unichar_iswide(character);
    }
    return width;
}

void format_html(FILE *out, const char *text)
{
    g_autofree char *plain = format_plain(text);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    fputs(escaped, out);
}
