/* Gathers the findings, and shares a sheet's lines out among them. */
#include "tools/program/present/digest.h"

#include "tools/program/present/answer.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/format.h"
#include "tools/program/present/plots.h"
#include "tools/program/present/sections.h"
#include "tools/program/present/short_names.h"
#include "tools/program/results/effects.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <string.h>

#define TITLE_LINES 1.5 /* with the space above it */
#define SENTENCE_GAP_LINES 0.15
#define SENTENCE_LINES_MAX 4
#define CHOICE_WIDTH 80 /* its letters are larger */
#define CHOICE_LINES_MAX 6
#define CHOICE_LINE 1.25
#define ANSWERS_MAX 5

static json_t *add_block(json_t *blocks, const char *title, const char *class)
{
    json_t *block = json_pack("{s:o, s:s}", "title", json_text(title), "class", class);
    json_array_append_new(blocks, block);
    return json_child_array(block, "sentences");
}

static void add_sentence(json_t *sentences, const char *prefix, const char *text)
{
    if (!text || !*text)
        return;
    for (size_t i = 0; i < json_array_size(sentences); i++)
        if (g_str_has_suffix(json_string_value(json_array_get(sentences, i)), text)) {
            json_array_set_new(sentences, i, json_text(text)); /* true of several workloads */
            return;
        }
    json_array_append_new(sentences, json_sprintf("%s%s%s", prefix, *prefix ? ": " : "", text));
}

/* The list's members are sentences, or objects with a "text". */
static void add_list(json_t *sentences, const json_t *list)
{
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item)
        add_sentence(sentences, "",
                     json_is_string(item) ? json_string_value(item) : field_text(item, "text"));
}

/* The workloads take turns, so that what is most important of each comes first. */
static void add_findings(json_t *sentences, const GPtrArray *workloads,
                         json_t *(*find)(const struct cases *cases))
{
    json_auto_t *lists = json_array();
    size_t longest = 0;
    for (size_t i = 0; i < workloads->len; i++) {
        json_array_append_new(lists, find(workloads->pdata[i]));
        longest = MAX(longest, json_array_size(json_array_get(lists, i)));
    }
    for (size_t turn = 0; turn < longest; turn++)
        for (size_t i = 0; i < workloads->len; i++)
            add_sentence(sentences, workloads->len > 1 ? plots_title(workloads->pdata[i]) : "",
                         json_string_value(json_array_get(json_array_get(lists, i), turn)));
}

static void add_answers(json_t *blocks, const json_t *document)
{
    json_auto_t *answers = answers_of(document);
    size_t index;
    const json_t *answer;
    json_array_foreach (answers, index, answer) {
        json_array_extend(add_block(blocks, field_text(answer, "question"), "answer"),
                          field(answer, "here"));
        json_object_set(json_array_get(blocks, json_array_size(blocks) - 1), "published",
                        field(answer, "published"));
    }
}

static void add_advice(json_t *blocks, const json_t *advice)
{
    add_sentence(add_block(blocks, "The choice", "choice"), "", field_text(advice, "choice"));
    add_list(add_block(blocks, "Why", ""), field(advice, "reasons"));
    add_list(add_block(blocks, "What each factor is worth", ""), field(advice, "factors"));
}

/* Each factor's largest effect comes before any factor's second. */
static json_t *effects_in_turns(const struct cases *cases)
{
    json_auto_t *sentences = findings_on_effects(cases);
    json_auto_t *effects = effects_of(cases, cases->headline, cases_main_metric(cases));
    json_auto_t *factors = json_object(); /* by sentence */
    json_auto_t *seen = json_object();
    json_auto_t *later = json_array();
    json_t *ordered = json_array();
    size_t index;
    json_t *item;
    json_array_foreach (effects, index, item) {
        g_autofree char *sentence = g_strconcat(field_text(item, "text"), ".", NULL);
        json_object_set(factors, sentence, field(item, "factor"));
    }
    json_array_foreach (sentences, index, item) {
        const json_t *factor = json_object_get(factors, json_string_value(item));
        json_array_append(!factor || field_is_new(seen, factor) ? ordered : later, item);
    }
    json_array_extend(ordered, later);
    return ordered;
}

static void add_verdicts(json_t *blocks, const GPtrArray *workloads)
{
    json_t *choice = add_block(blocks, "The result", "choice");
    for (size_t i = 0; i < workloads->len; i++) {
        g_autofree char *sentence = finding_choice(workloads->pdata[i]);
        add_sentence(choice, "", sentence);
    }
    if (workloads->len == 0)
        add_sentence(choice, "", "No run has finished.");
    add_findings(add_block(blocks, "What each factor is worth", ""), workloads, effects_in_turns);
}

/* What is known of the cases that nothing speaks against. */
static json_t *findings_on_the_rest(const struct cases *cases)
{
    json_t *sentences = json_array();
    json_auto_t *counts = json_object(); /* by what there is to say */
    FOR_EACH_CASE (item, cases->headline) {
        if (!case_is_scored(item) || !case_is_acceptable(item))
            continue;
        g_autofree char *fate = g_strdup_printf(
            "%s%s%s",
            item->safety.cuts ? "survived all cuts"
                              : "showed no sign of a risk, but the power was not cut",
            *item->crash_loses ? ". By the settings, a cut loses " : "", item->crash_loses);
        json_set_count(counts, fate, json_get_count(counts, fate) + 1);
    }
    const char *fate;
    const json_t *count;
    json_object_foreach (counts, fate, count) {
        size_t these = (size_t)json_integer_value(count), all = cases->headline->count;
        g_autofree char *who = these < all ? g_strdup_printf("%zu of %zu cases", these, all)
                                           : g_strdup(all == 1 ? "This case" : "Every case");
        json_array_append_new(sentences, json_sprintf("%s %s.", who, fate));
    }
    g_autofree char *limits = finding_on_cuts(cases);
    add_sentence(sentences, "", limits);
    return sentences;
}

static void add_safety(json_t *blocks, const json_t *document, const GPtrArray *workloads)
{
    json_t *sentences = add_block(blocks, "Safety in a power cut", "");
    size_t index;
    const json_t *rejected;
    json_array_foreach (field(document, "advice.rejected"), index, rejected) {
        g_autofree char *name = g_strconcat("Ruled out, ", field_text(rejected, "label"), NULL);
        g_autofree char *sentence = g_strjoin(": ", name, field_text(rejected, "reason"), NULL);
        add_sentence(sentences, "", sentence);
    }
    add_findings(sentences, workloads, findings_on_safety);
    add_findings(sentences, workloads, findings_on_the_rest);
}

static bool tells_of_missing_runs(const char *note)
{
    static GRegex *kinds;
    if (!kinds)
        kinds = g_regex_new("^(Unfinished|Failed|Interrupted)\\b", 0, 0, NULL);
    return g_regex_match(kinds, note, 0, NULL);
}

static void sort_notes(json_t *missing, json_t *warnings, const char *prefix, json_t *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        add_sentence(note && tells_of_missing_runs(note) ? missing : warnings, prefix, note);
    }
    json_decref(notes);
}

static json_t *with_caveats(json_t *blocks, const json_t *document, const GPtrArray *workloads,
                            bool with_warnings)
{
    const json_t *advice = field(document, "advice");
    bool asks = study_asks(document);
    if (!study_question(document, "survival"))
        add_safety(blocks, document, workloads);

    json_t *open = add_block(blocks, "Not settled, or not finished", "");
    json_auto_t *warnings = json_array();
    sort_notes(open, warnings, "", notes_on_document(document));
    for (size_t i = 0; i < workloads->len; i++)
        sort_notes(open, warnings, workloads->len > 1 ? plots_title(workloads->pdata[i]) : "",
                   notes_on_cases(workloads->pdata[i]));
    if (advice)
        add_list(open, field(advice, "unsettled"));
    else if (!asks) /* an answer says what it leaves open */
        add_findings(open, workloads, findings_unsettled);
    if (json_array_size(open) == 0 && !asks && workloads->len > 0)
        add_sentence(open, "", "Nothing.");
    if (with_warnings)
        json_array_extend(add_block(blocks, "Bear in mind", "warnings"), warnings);

    for (size_t i = json_array_size(blocks); i-- > 0;)
        if (json_array_size(field(json_array_get(blocks, i), "sentences")) == 0)
            json_array_remove(blocks, i);
    return blocks;
}

json_t *digest_of(const json_t *document, const GPtrArray *workloads, bool with_warnings)
{
    json_t *blocks = json_array();
    if (field(document, "advice"))
        add_advice(blocks, field(document, "advice"));
    else if (study_asks(document))
        add_answers(blocks, document);
    else
        add_verdicts(blocks, workloads);
    return with_caveats(blocks, document, workloads, with_warnings);
}

json_t *digest_of_caveats(const json_t *document, const GPtrArray *workloads)
{
    return with_caveats(json_array(), document, workloads, true);
}

/* ---- Fitting. ---- */

char *digest_cut(const char *text, size_t width)
{
    char *plain = format_plain(text);
    size_t used = 0;
    const char *word_end = NULL, *sentence_end = NULL; /* the latest, in the second half */
    for (char *c = plain; *c; c = g_utf8_next_char(c)) {
        if (*c == ' ' && used > width / 2)
            *(c[-1] == '.' ? &sentence_end : &word_end) = c + 1;
        used += 1 + !!g_unichar_iswide(g_utf8_get_char(c));
        if (used >= width && *g_utf8_next_char(c)) {
            g_autofree char *whole = plain;
            const char *end = sentence_end ? sentence_end : word_end ? word_end : c;
            return g_strdup_printf("%.*s…", (int)(end - whole), whole);
        }
    }
    return plain;
}

/* Returns a copy that has at most `most` lines, and adds the lines that it has to `lines`. */
static json_t *fitted(const json_t *sentence, size_t width, size_t most, double *lines)
{
    g_autofree char *text =
        digest_cut(json_is_string(sentence) ? json_string_value(sentence) : "", most * width);
    size_t rows = (format_width(text) + width - 1) / width;
    *lines += (double)rows * (width == CHOICE_WIDTH ? CHOICE_LINE : 1) + SENTENCE_GAP_LINES;
    return json_text(text);
}

static bool is_answer(const json_t *block)
{
    return field_is(block, "class", "answer");
}

/* Moves a block's next sentence to those that are shown, if there is room. */
static bool show_next(json_t *block, double *room, size_t most_lines)
{
    json_t *shown = json_child_array(block, "shown");
    const json_t *next = json_array_get(field(block, "sentences"), json_array_size(shown));
    double lines = 0;
    json_auto_t *sentence =
        fitted(next, field_is(block, "class", "choice") ? CHOICE_WIDTH : DIGEST_LINE_WIDTH,
               most_lines, &lines);
    if (!next || (lines > *room && json_array_size(shown) > 0))
        return false;
    *room -= lines;
    return json_array_append(shown, sentence) == 0;
}

/* Every block gets its title and first sentence, however little room that leaves. */
static void show_openings(json_t *blocks, double *room)
{
    size_t most_lines = CLAMP((size_t)*room / MAX(json_array_size(blocks), 1), 4, 7) - 2;
    size_t index;
    json_t *block;
    json_array_foreach (blocks, index, block) {
        double lines = TITLE_LINES;
        json_object_set_new(block, "title",
                            fitted(field(block, "title"), CHOICE_WIDTH, 1, &(double){0}));
        if (field(block, "published"))
            json_object_set_new(
                block, "published",
                fitted(field(block, "published"), DIGEST_LINE_WIDTH - 6, 2, &lines));
        *room -= lines;
        show_next(block, room,
                  field_is(block, "class", "choice")     ? CHOICE_LINES_MAX
                  : field_is(block, "class", "warnings") ? 2
                                                         : most_lines);
    }
}

static void drop_later_answers(json_t *blocks)
{
    size_t dropped = 0;
    for (; is_answer(json_array_get(blocks, ANSWERS_MAX)); dropped++)
        json_array_remove(blocks, ANSWERS_MAX);
    if (dropped)
        json_set_count(json_array_get(blocks, ANSWERS_MAX - 1), "left_out", dropped);
}

/* A warning that is cut short must not spend its lines on naming cases. */
static void shorten(json_t *blocks, const json_t *short_names)
{
    g_autoptr(GRegex) many_cases =
        g_regex_new("(?<=Warning \\()(?:(?!\\): ).){60,}(?=\\): )", 0, 0, NULL);
    size_t index, place;
    const json_t *block, *sentence;
    json_array_foreach (blocks, index, block)
        json_array_foreach (field(block, "sentences"), place, sentence) {
            g_autofree char *brief = short_names_apply(short_names, json_string_value(sentence));
            g_autofree char *briefer =
                g_regex_replace_literal(many_cases, brief, -1, 0, "some cases", 0, NULL);
            json_array_set_new(field(block, "sentences"), place,
                               json_text(briefer ? briefer : brief));
        }
}

void digest_fit(json_t *blocks, const json_t *short_names, size_t lines)
{
    double room = (double)lines;
    shorten(blocks, short_names);
    drop_later_answers(blocks);
    show_openings(blocks, &room);
    size_t index;
    json_t *block;
    /* The findings take turns for the rest. Warnings get only what those leave. */
    for (int warnings = 0; warnings < 2; warnings++)
        for (bool grew = true; grew;) {
            grew = false;
            json_array_foreach (blocks, index, block)
                if (field_is(block, "class", "warnings") == warnings)
                    grew |=
                        show_next(block, &room,
                                  (size_t)CLAMP(room - SENTENCE_GAP_LINES, 2, SENTENCE_LINES_MAX));
        }
    json_array_foreach (blocks, index, block) {
        json_set_count(block, "left_out",
                       json_get_count(block, "left_out") +
                           json_array_size(field(block, "sentences")) -
                           json_array_size(field(block, "shown")));
        json_object_set(block, "sentences", field(block, "shown"));
    }
}
