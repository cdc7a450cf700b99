/* Gathers the findings into blocks. digest_fit.c shares a sheet's lines out among them. */
#include "tools/program/present/digest.h"

#include "tools/program/present/answer.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/format.h"
#include "tools/program/present/plots.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/effects.h"
#include "tools/program/results/field.h"
#include "workloads/store.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

#define NAMES_MAX 3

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
    add_list(add_block(blocks, "What each factor is worth (? marks what is not settled)", ""),
             field(advice, "factors"));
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

/* The cases that nothing speaks against. */
struct the_rest {
    json_t *survivors; /* their labels */
    size_t untested, all;
    double most_commits_lost;
    json_t *losses; /* what their settings let a cut lose, as keys */
};

static void count_the_rest(struct the_rest *rest, const struct cases *cases)
{
    rest->all += cases->headline->count;
    FOR_EACH_CASE (item, cases->headline) {
        if (!case_is_scored(item) || !case_is_acceptable(item))
            continue;
        field_number_key(rest->losses, item->crash_loses);
        rest->untested += item->safety.cuts == 0;
        rest->most_commits_lost = fmax(rest->most_commits_lost, item->safety.most_commits_lost);
        if (item->safety.cuts > 0)
            json_array_append_new(rest->survivors, json_text(item->series_label));
    }
}

static void add_the_rest(json_t *sentences, const GPtrArray *workloads)
{
    json_auto_t *survivors = json_array();
    json_auto_t *losses = json_object();
    struct the_rest rest = {.survivors = survivors, .losses = losses};
    for (size_t i = 0; i < workloads->len; i++)
        count_the_rest(&rest, workloads->pdata[i]);

    g_autofree char *names = format_names(survivors, NAMES_MAX);
    g_autoptr(GString) text = g_string_new("");
    if (*names)
        g_string_printf(text, "Survived every cut: %s. ", names);
    if (rest.most_commits_lost > 0)
        g_string_append_printf(text, "Their worst cut lost %s commits, as the settings allow. ",
                               format_brief(rest.most_commits_lost).text);
    if (rest.untested > 0 && rest.untested == rest.all)
        g_string_append(text, "The power was not cut, but nothing recorded shows a risk. ");
    else if (rest.untested > 0)
        g_string_append_printf(
            text, "For %zu of %zu cases the power was not cut, but nothing recorded shows a risk. ",
            rest.untested, rest.all);
    const char *loss = json_object_iter_key(json_object_iter(losses));
    if (json_object_size(losses) == 1 && *loss)
        g_string_append_printf(text, "With these settings, a cut should lose %s%s.",
                               strcmp(loss, STORE_LOSES_NOTHING) == 0 ? "" : "only ", loss);
    add_sentence(sentences, "", g_strchomp(text->str));
    for (size_t i = 0; i < workloads->len; i++) {
        g_autofree char *limits = finding_on_cuts(workloads->pdata[i]);
        add_sentence(sentences, "", limits);
    }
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
    if (json_array_size(sentences) == 0)
        add_findings(sentences, workloads, findings_on_safety);
    add_the_rest(sentences, workloads);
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
        if (note && !g_str_has_prefix(note, "Durability")) /* the block on safety tells that */
            add_sentence(tells_of_missing_runs(note) ? missing : warnings, prefix, note);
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
