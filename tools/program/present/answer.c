/* Puts a study's answers into words, claiming no more than the verdicts do. */
#include "tools/program/present/answer.h"

#include "tools/program/present/agreement.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/format.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>

#define NAMES_MAX 6

/* "152k starts/s", "7.7 ms" */
static char *amount(double value, const struct metric *metric)
{
    bool is_count = !*metric->unit && !metric->field;
    const char *unit = is_count                          ? metric->name
                       : format_shows_unit(metric->unit) ? ""
                                                         : metric->unit;
    return g_strdup_printf("%s%s%s", format_quantity(value, metric->unit).text, *unit ? " " : "",
                           unit);
}

/* "On xfs, ", "At 1:1M, ", "With workers=4, " or "". */
static GString *begin_sentence(const struct selection *selection, const json_t *question)
{
    const char *key = selection_key(selection->cases, field(question, "each"));
    const char *range = field_text(selection->cases->headline->items->identity, "range");
    GString *text = g_string_new("");
    if (*selection->name)
        g_string_printf(text, "%s %s, ",
                        strcmp(key, "fs") == 0      ? "On"
                        : strcmp(key, "range") == 0 ? "At"
                                                    : "With",
                        selection->name);
    else if (*range)
        g_string_printf(text, "At %s, ", range);
    return text;
}

static void end_sentence(json_t *sentences, GString *text)
{
    json_array_append_new(sentences, json_text(g_string_append_c(text, '.')->str));
    g_string_free(text, true);
}

static void add_time_to_settle(GString *text, const struct cases *cases, struct verdict verdict)
{
    double rounds = cases_rounds_to_settle(cases, verdict);
    if (isnan(rounds))
        g_string_append(text, ". One run each cannot tell, but --repeat 5 may");
    else if (isfinite(rounds))
        g_string_append_printf(text, ". About %s more repeat%s (%s) should settle it",
                               format_brief(rounds).text, rounds == 1 ? "" : "s",
                               format_roughly(cases_seconds_to_settle(cases, verdict)).text);
}

/* ---- Which is best. ---- */

/* The contenders on which the verdict is `kind`, each with how many times as good it is. */
static json_t *rivals_that_are(const struct ranking *ranking, enum verdict_kind kind)
{
    json_t *names = json_array();
    for (size_t i = 1; i < ranking_contenders(ranking); i++) {
        const struct place *place = &ranking->places[i];
        if (place->verdict.kind == kind)
            json_array_append_new(
                names, kind == VERDICT_EQUAL
                           ? json_text(place->item->series_label)
                           : json_sprintf("%s at %s", place->item->series_label,
                                          format_estimate(place->against_best, "x").text));
    }
    return names;
}

static void add_rivals(GString *text, const struct ranking *ranking, enum verdict_kind kind,
                       const char *heading)
{
    json_auto_t *rivals = rivals_that_are(ranking, kind);
    g_autofree char *names = format_names(rivals, NAMES_MAX);
    if (*names)
        g_string_append_printf(text, ". %s: %s", heading, names);
}

/* The time is for the rival that would take longest. */
static void add_open_contest(GString *text, const struct cases *cases,
                             const struct ranking *ranking)
{
    add_rivals(text, ranking, VERDICT_UNSETTLED, "Not told from it");
    double most = 0;
    for (size_t i = 1; i < ranking_contenders(ranking); i++)
        if (ranking->places[i].verdict.kind == VERDICT_UNSETTLED) {
            most = isnan(ranking->places[i].verdict.more) || isnan(most)
                       ? NAN
                       : fmax(most, ranking->places[i].verdict.more);
        }
    if (ranking_first_unsettled(ranking))
        add_time_to_settle(text, cases, (struct verdict){.more = most});
}

/* Speed bought with a weaker promise is no like-for-like win. */
static void add_promise(GString *text, const struct ranking *ranking)
{
    const char *loses = ranking->places[0].item->crash_loses;
    bool differ = false;
    for (size_t i = 1; i < ranking->safe; i++)
        differ |= strcmp(ranking->places[i].item->crash_loses, loses) != 0;
    if (differ && *loses)
        g_string_append_printf(
            text, ". They are not equally safe: with the leader a power cut loses %s", loses);
}

static void tell_best(json_t *sentences, const struct selection *selection, const json_t *question,
                      const struct ranking *ranking)
{
    bool speed = metric_is_speed(ranking->metric);
    const char *leader = ranking->places[0].item->series_label;
    g_autofree char *score = amount(ranking->places[0].score.value, ranking->metric);
    GString *text = begin_sentence(selection, question);
    if (ranking->safe == 0)
        g_string_append_printf(text,
                               "%so case is safe, so none wins. By the figures alone, %s leads",
                               text->len ? "n" : "N", leader);
    else if (ranking_contenders(ranking) == 1)
        g_string_append_printf(text, "%s is the only case %s", leader,
                               ranking->count > 1 ? "that is not unsafe" : "with a score");
    else if (ranking_first_unbeaten(ranking))
        g_string_append_printf(text, "%shere is no single winner. %s leads", text->len ? "t" : "T",
                               leader);
    else
        g_string_append_printf(text, "%s is the %s", leader, speed ? "fastest" : "best");
    g_string_append_printf(text, ", with %s", score);

    g_autofree char *equal =
        g_strdup_printf("Equal to it within %.3g%%", 100 * selection->cases->standard.margin);
    add_rivals(text, ranking, VERDICT_EQUAL, equal);
    add_rivals(text, ranking, VERDICT_SLOWER, speed ? "Slower" : "Worse");
    add_open_contest(text, selection->cases, ranking);
    add_promise(text, ranking);
    end_sentence(sentences, text);
}

/* What the cases that are not safe would have gained. */
static void tell_unsafe(json_t *sentences, const struct ranking *ranking)
{
    for (size_t i = ranking->safe; ranking->safe > 0 && i < ranking->count; i++) {
        const struct place *place = &ranking->places[i];
        g_autofree char *safety = format_safety(place->item);
        json_array_append_new(sentences,
                              json_sprintf("Not safe: %s (%s). It is %s as %s as %s.",
                                           place->item->series_label, safety,
                                           format_estimate(place->against_best, "x").text,
                                           metric_is_speed(ranking->metric) ? "fast" : "good",
                                           ranking->places[0].item->series_label));
    }
}

static void answer_best(json_t *sentences, const struct selection *selection,
                        const json_t *question)
{
    g_autofree struct ranking *ranking =
        ranking_new(selection->cases, selection->cases->headline, &selection->metric);
    tell_best(sentences, selection, question, ranking);
    tell_unsafe(sentences, ranking);
}

/* ---- Which survive. ---- */

static void answer_survival(json_t *sentences, const struct selection *selection,
                            const json_t *question)
{
    json_auto_t *survivors = json_array();
    json_auto_t *others = json_object(); /* labels, by what became of them */
    uint64_t cuts = 0;
    double most_lost = 0;
    FOR_EACH_CASE (item, selection->cases->headline) {
        g_autofree char *fate = format_safety(item);
        bool survived = item->safety.verdict == SAFETY_SURVIVED;
        json_array_append_new(survived ? survivors : json_child_array(others, fate),
                              json_text(item->series_label));
        cuts += item->safety.cuts;
        most_lost = fmax(most_lost, survived ? item->safety.most_commits_lost : 0);
    }
    GString *text = begin_sentence(selection, question);
    g_autofree char *names = format_names(survivors, SIZE_MAX);
    if (cuts == 0)
        g_string_append_printf(text,
                               "%she power was not cut, so these runs cannot tell; that takes "
                               "the lab and --power-cuts",
                               text->len ? "t" : "T");
    else
        g_string_append_printf(text, "%zu of %zu survived%s%s", json_array_size(survivors),
                               selection->cases->headline->count, *names ? ": " : "", names);
    if (most_lost > 0)
        g_string_append_printf(text, ". Their worst cut lost %s commits, as the settings allow",
                               format_count((uint64_t)most_lost).text);
    end_sentence(sentences, text);

    const char *fate;
    const json_t *labels;
    json_object_foreach (others, fate, labels) {
        g_autofree char *those = format_names(labels, NAMES_MAX);
        json_array_append_new(sentences, json_sprintf("%s: %s.", those, fate));
    }
    g_autofree char *limits = finding_on_cuts(selection->cases);
    if (*limits)
        json_array_append_new(sentences, json_string(limits));
}

/* ---- What an option is worth. ---- */

static void tell_effect(json_t *sentences, const struct selection *selection,
                        const json_t *question, const char *names[2], struct matching matching)
{
    const struct metric *metric = &selection->metric;
    bool speed = metric_is_speed(metric);
    enum verdict_kind kind = matching.verdict.kind;
    GString *text = begin_sentence(selection, question);
    g_string_append_printf(text, "%s ", names[0]);
    if (kind == VERDICT_EQUAL)
        g_string_append_printf(text, "equals %s within %.3g%%", names[1],
                               100 * selection->cases->standard.margin);
    else if (kind == VERDICT_UNSETTLED)
        g_string_append_printf(text, "cannot be told from %s", names[1]);
    else
        g_string_append_printf(text, "is %s than %s",
                               kind == VERDICT_FASTER ? (speed ? "faster" : "better")
                                                      : (speed ? "slower" : "worse"),
                               names[1]);
    g_autofree char *base = amount(matching.base_score, metric);
    g_string_append_printf(text, ": %s against %s",
                           format_quantity(matching.score, metric->unit).text, base);
    if (kind != VERDICT_EQUAL && isfinite(matching.verdict.ratio.value))
        g_string_append_printf(text, ", %s as %s",
                               format_estimate(matching.verdict.ratio, "x").text,
                               speed ? "fast" : "good");
    if (kind == VERDICT_UNSETTLED)
        add_time_to_settle(text, selection->cases, matching.verdict);
    if (matching.mixed)
        g_string_append(
            text,
            ". That is an average: it clearly gains in some cases, and clearly loses in others");
    if (!matching.unsafe && !matching.base_unsafe && *matching.loses && *matching.base_loses &&
        strcmp(matching.loses, matching.base_loses) != 0)
        g_string_append_printf(text, ". A power cut loses %s with %s, and %s with %s",
                               matching.loses, names[0], matching.base_loses, names[1]);
    if (matching.unsafe != matching.base_unsafe)
        g_string_append_printf(text, ". But %s is not safe in a power cut",
                               names[matching.base_unsafe]);
    end_sentence(sentences, text);
}

static void answer_effect(json_t *sentences, const struct selection *selection,
                          const json_t *question)
{
    const char *key = selection_key(selection->cases, field(question, "of"));
    json_auto_t *levels = selection_levels(selection, key);
    const json_t *base = json_array_get(levels, 0);
    for (size_t i = 1; i < json_array_size(levels); i++) {
        struct matching matching = selection_match(selection, key, json_array_get(levels, i), base);
        g_autofree char *name = selection_spell(key, json_array_get(levels, i));
        g_autofree char *base_name = selection_spell(key, base);
        if (matching.pairs > 0)
            tell_effect(sentences, selection, question, (const char *[]){name, base_name},
                        matching);
    }
}

/* ---- All the questions. ---- */

static json_t *why_unanswered(const json_t *question)
{
    GString *text = g_string_new("These runs cannot tell. That takes ");
    if (field(question, "of"))
        g_string_append_printf(text, "two values of %s, in ", field_text(question, "of.option"));
    g_string_append(text, "finished runs");
    if (field(question, "metric"))
        g_string_append_printf(text, " that measure '%s'", field_text(question, "metric"));
    size_t index;
    const json_t *condition;
    json_array_foreach (field(question, "where"), index, condition)
        g_string_append_printf(text, "%s%s=%s", index ? ", " : " with ",
                               field_text(condition, "option"), field_text(condition, "value"));
    json_t *sentences = json_array();
    end_sentence(sentences, text);
    return sentences;
}

static json_t *answer_to(const json_t *document, const json_t *question)
{
    g_autoptr(GPtrArray) selections = selections_for(document, question);
    json_auto_t *sentences = json_array();
    if (field_is(question, "ask", "agreement"))
        agreement_answer(sentences, selections, question);
    for (size_t i = 0; i < selections->len; i++)
        if (field_is(question, "ask", "best"))
            answer_best(sentences, selections->pdata[i], question);
        else if (field_is(question, "ask", "effect"))
            answer_effect(sentences, selections->pdata[i], question);
        else if (field_is(question, "ask", "survival"))
            answer_survival(sentences, selections->pdata[i], question);
    return json_array_size(sentences) ? json_incref(sentences) : why_unanswered(question);
}

json_t *answers_of(const json_t *document)
{
    json_t *answers = json_array();
    size_t index;
    const json_t *question;
    json_array_foreach (field(document, "study.questions"), index, question)
        json_array_append_new(answers, json_pack("{s:s, s:o, s:O*}", "question",
                                                 field_text(question, "question"), "here",
                                                 answer_to(document, question), "published",
                                                 field(question, "published")));
    return answers;
}

bool study_asks(const json_t *document)
{
    return json_array_size(field(document, "study.questions")) > 0;
}

const json_t *study_question(const json_t *document, const char *ask)
{
    size_t index;
    const json_t *question;
    json_array_foreach (field(document, "study.questions"), index, question)
        if (field_is(question, "ask", ask))
            return question;
    return NULL;
}
