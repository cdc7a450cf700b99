/* Turns measurements, and text from outside, into what a reader sees. */
#include "tools/program/present/format.h"

#include "tools/program/results/identity.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/text.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static struct formatted joined(const char *number, const char *suffix)
{
    struct formatted result;
    snprintf(result.text, sizeof result.text, "%.40s%.12s", number, suffix);
    return result;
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
    if (strcmp(unit, "%") == 0 && countable)
        snprintf(result.text, sizeof result.text, "%.0f%%", value);
    else if (strcmp(unit, "x") == 0 && countable)
        snprintf(result.text, sizeof result.text, "%.*f×",
                 value >= 100 ? 0 : (value >= 10 ? 1 : (value >= 0.1 ? 2 : 3)), value);
    else
        result = format_brief(value);
    return result;
}

/* The number that a formatted quantity shows, whatever its unit. */
static double shown_number(const char *quantity)
{
    char digits[sizeof(struct formatted)] = "";
    for (size_t length = 0; *quantity && strchr("0123456789.,", *quantity); quantity++)
        if (*quantity != ',')
            digits[length++] = *quantity;
    return strtod(digits, NULL);
}

/* An end of an interval, bare, in the unit in which `value` is shown. */
static struct formatted interval_end(double end, double value, const char *unit)
{
    struct formatted result = format_quantity(end, unit);
    if (strcmp(unit, "x") == 0 || strcmp(unit, "%") == 0) {
        result.text[strspn(result.text, "0123456789.")] = '\0';
        return result;
    }
    double step = *unit == 'B' ? 1024 : 1000;
    double shown = shown_number(format_quantity(value, unit).text);
    if (shown > 0)
        end /= pow(step, round(log(value / shown) / log(step)));
    if (end >= 999.5 && end < 0x1p63)
        return format_count((uint64_t)llround(end));
    snprintf(result.text, sizeof result.text, "%.*g", end < 0.1 ? 2 : 3, end);
    return result;
}

struct formatted format_estimate(struct estimate estimate, const char *unit)
{
    struct formatted value = format_quantity(estimate.value, unit);
    if (!isfinite(estimate.low) || !isfinite(estimate.high))
        return value;
    struct formatted result;
    snprintf(result.text, sizeof result.text, "%.16s (%.16s–%.16s)", value.text,
             interval_end(estimate.low, estimate.value, unit).text,
             interval_end(estimate.high, estimate.value, unit).text);
    return result;
}

bool format_shows_unit(const char *unit)
{
    static const char *const in_the_value[] = {"", "s", "us", "B", "B/s", "%", "x"};
    for (size_t i = 0; i < COUNT_OF(in_the_value); i++)
        if (strcmp(unit, in_the_value[i]) == 0)
            return true;
    return false;
}

char *format_heading(const char *name, const char *unit)
{
    if (format_shows_unit(unit) || strcmp(name, unit) == 0)
        return text_copy(name);
    return text_format("%s (%s)", name, unit);
}

char *format_whole(const json_t *value)
{
    char *digits = identity_value("", value);
    size_t length = strlen(digits);
    if (strspn(digits, "0123456789") < length)
        return digits;
    char *text = text_copy("");
    for (size_t i = 0; i < length; i++)
        text_append(&text, "%s%c", i > 0 && (length - i) % 3 == 0 ? "," : "", digits[i]);
    free(digits);
    return text;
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

const char *format_difference(struct estimate speedup, bool as_speed)
{
    switch (stats_difference(speedup)) {
    case DIFFERENCE_HIGHER:
        return as_speed ? "faster" : "better";
    case DIFFERENCE_LOWER:
        return as_speed ? "slower" : "worse";
    case DIFFERENCE_UNCLEAR:
        return "no clear difference";
    default:
        return "";
    }
}

char *format_plain(const char *text)
{
    json_t *valid = json_text(text);
    char *plain = text_copy(valid ? json_string_value(valid) : "");
    json_decref(valid);

    char *to = plain;
    for (const unsigned char *from = (const unsigned char *)plain; *from; from++) {
        /* Terminals obey U+0080 to U+009F as they do ESC, and XML forbids U+FFFE and U+FFFF. */
        size_t rest = from[0] == 0xC2 && from[1] < 0xA0                       ? 1
                      : from[0] == 0xEF && from[1] == 0xBF && from[2] >= 0xBE ? 2
                                                                              : 0;
        bool control = rest || *from < ' ' || *from == 0x7F;
        *to++ = (char)(control ? ' ' : *from);
        from += rest;
    }
    *to = '\0';
    return plain;
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && count; count--)
        do
            text++;
        while ((*text & 0xC0) == 0x80);
    return text;
}

char *format_shortened(const char *text, size_t most)
{
    char *plain = format_plain(text);
    size_t excess = 0;
    for (const char *rest = skip_characters(plain, most); *rest; rest = skip_characters(rest, 1))
        excess++;
    if (!excess)
        return plain;
    const char *cut = skip_characters(plain, most / 3);
    char *shortened =
        text_format("%.*s…%s", (int)(cut - plain), plain, skip_characters(cut, excess + 1));
    free(plain);
    return shortened;
}

size_t format_width(const char *text)
{
    /* Borrowed for this thread alone: the program itself stays in the C locale. */
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t ours = uselocale(utf8);

    size_t width = 0;
    for (; *text; text = skip_characters(text, 1)) {
        wchar_t character = L'?';
        mbstate_t state = {0};
        (void)mbrtowc(&character, text, strnlen(text, 4), &state);
        int columns = wcwidth(character);
        width += columns < 0 ? 1 : (size_t)columns;
    }
    uselocale(ours);
    return width;
}

void format_html(FILE *out, const char *text)
{
    char *plain = format_plain(text);
    for (const char *c = plain; *c; c++)
        if (strchr("&<>\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    free(plain);
}
