/* Asks each judge about every pair of values, and counts the pairs on which two judges agree. */
#include "tools/program/present/agreement.h"

#include "tools/program/present/answer.h"
#include "tools/program/present/format.h"
#include "tools/program/present/plots.h"
#include "tools/program/present/scatter.h"
#include "tools/program/results/field.h"

#include <math.h>

#define NAMES_MAX 4
#define NAME_CHARACTERS_MAX 24
#define PANELS_MAX 3

struct judge {
    const struct selection *selection;
    const char *key;
};

static struct judge judge_at(const GPtrArray *judges, size_t index, const json_t *question)
{
    const struct selection *selection = judges->pdata[index];
    return (struct judge){selection, selection_key(selection->cases, field(question, "of"))};
}

static struct matching ask(struct judge judge, const json_t *level, const json_t *base)
{
    return selection_match(judge.selection, judge.key, level, base);
}

static double merit(struct judge judge, const json_t *level)
{
    double score = ask(judge, level, level).score;
    return judge.selection->metric.lower_is_better ? 1 / score : score;
}

static json_t *levels_best_first(struct judge judge)
{
    json_auto_t *levels = selection_levels(judge.selection, judge.key);
    json_t *ordered = json_array();
    size_t index;
    json_t *level;
    json_array_foreach (levels, index, level) {
        size_t place = 0;
        while (place < index && merit(judge, json_array_get(ordered, place)) >= merit(judge, level))
            place++;
        json_array_insert(ordered, place, level);
    }
    return ordered;
}

/* "xfs, ext4 (0.93×), btrfs (0.41×)" */
static void tell_order(json_t *sentences, struct judge judge)
{
    json_auto_t *levels = levels_best_first(judge);
    g_autoptr(GString) text = g_string_new("");
    size_t index;
    const json_t *level;
    json_array_foreach (levels, index, level) {
        g_autofree char *name = selection_spell(judge.key, level);
        double share = merit(judge, level) / merit(judge, json_array_get(levels, 0));
        g_string_append_printf(text, "%s%s (%s%s)", index ? ", " : "", name,
                               format_quantity(share, "x").text,
                               ask(judge, level, level).unsafe ? ", not safe" : "");
    }
    json_array_append_new(sentences, json_sprintf("By speed alone, %s puts them in this order: %s.",
                                                  judge.selection->name, text->str));
}

static bool is_clear(struct matching matching)
{
    return matching.verdict.kind == VERDICT_FASTER || matching.verdict.kind == VERDICT_SLOWER;
}

struct tally {
    size_t pairs;
    size_t same_order;   /* by the figures, settled or not */
    size_t clearly_same; /* both judges settled it, and the same way */
    size_t clearly_opposite;
};

static void count_pair(struct tally *tally, json_t *quarrels, struct judge one, struct judge other,
                       const json_t *level, const json_t *base)
{
    struct matching by_one = ask(one, level, base), by_other = ask(other, level, base);
    if (by_one.pairs == 0 || by_other.pairs == 0)
        return;
    bool one_prefers = merit(one, level) > merit(one, base);
    bool clear = is_clear(by_one) && is_clear(by_other);
    tally->pairs++;
    tally->same_order += one_prefers == (merit(other, level) > merit(other, base));
    tally->clearly_same += clear && by_one.verdict.kind == by_other.verdict.kind;
    if (clear && by_one.verdict.kind != by_other.verdict.kind) {
        bool level_wins = by_one.verdict.kind == VERDICT_FASTER;
        g_autofree char *winner = selection_spell(one.key, level_wins ? level : base);
        g_autofree char *loser = selection_spell(one.key, level_wins ? base : level);
        tally->clearly_opposite++;
        json_array_append_new(quarrels, json_sprintf("%s against %s", winner, loser));
    }
}

static void compare_judges(json_t *sentences, struct tally *total, struct judge one,
                           struct judge other)
{
    json_auto_t *levels = selection_levels(one.selection, one.key);
    json_auto_t *quarrels = json_array();
    struct tally tally = {0};
    for (size_t i = 0; i < json_array_size(levels); i++)
        for (size_t j = 0; j < i; j++)
            count_pair(&tally, quarrels, one, other, json_array_get(levels, i),
                       json_array_get(levels, j));
    if (tally.pairs == 0)
        return;
    g_autofree char *names = format_names(quarrels, NAMES_MAX);
    size_t settled = tally.clearly_same + tally.clearly_opposite;
    g_autofree char *on_settled =
        settled == 0 ? g_strdup("None is settled by both")
        : *names
            ? g_strdup_printf("Of the %zu that both settle, they disagree on %s", settled, names)
            : g_strdup_printf("They agree on the %zu that both settle", settled);
    json_array_append_new(sentences,
                          json_sprintf("%s and %s put %zu of %zu pairs in the same order. %s.",
                                       one.selection->name, other.selection->name, tally.same_order,
                                       tally.pairs, on_settled));
    total->pairs += tally.pairs;
    total->same_order += tally.same_order;
    total->clearly_same += tally.clearly_same;
    total->clearly_opposite += tally.clearly_opposite;
}

static const char *conclusion(struct tally total)
{
    if (total.clearly_opposite > 0)
        return total.clearly_same > total.clearly_opposite
                   ? "In part: on some pairs they clearly disagree."
                   : "No: where two of them both settle a pair, they disagree at least half the "
                     "time.";
    if (total.clearly_same == 0)
        return "These runs cannot tell: no pair was settled by two of them.";
    return total.clearly_same == total.pairs
               ? "Yes: they settle every pair the same way."
               : "Yes, as far as these runs tell: no two of them settle a pair in opposite ways.";
}

void agreement_answer(json_t *sentences, const GPtrArray *judges, const json_t *question)
{
    json_auto_t *comparisons = json_array();
    struct tally total = {0};
    for (size_t i = 0; i < judges->len; i++)
        for (size_t j = i + 1; j < judges->len; j++)
            compare_judges(comparisons, &total, judge_at(judges, i, question),
                           judge_at(judges, j, question));
    if (total.pairs == 0) {
        json_array_append_new(
            sentences, json_sprintf("These runs cannot tell: that takes two engines, each with the "
                                    "same two values of %s.",
                                    field_text(question, "of.option")));
        return;
    }
    json_array_append_new(sentences, json_string(conclusion(total)));
    for (size_t i = 0; i < judges->len; i++)
        tell_order(sentences, judge_at(judges, i, question));
    json_array_extend(sentences, comparisons);
}

/* ---- The picture. ---- */

/* Against the judge's best value that is safe, if it has one. */
static struct estimate share_of_best(struct judge judge, const json_t *level)
{
    json_auto_t *levels = levels_best_first(judge);
    const json_t *best = json_array_get(levels, 0);
    for (size_t i = json_array_size(levels); i-- > 0;)
        if (!ask(judge, json_array_get(levels, i), json_array_get(levels, i)).unsafe)
            best = json_array_get(levels, i);
    struct estimate interval = ask(judge, level, best).verdict.ratio;
    bool shown = !json_equal(level, best) && !stats_is_vague(interval);
    return (struct estimate){merit(judge, level) / merit(judge, best), shown ? interval.low : NAN,
                             shown ? interval.high : NAN};
}

/* Returns whether the two judges have a value in common. With no chart, it only tells that. */
static bool add_panel(struct scatter *scatter, struct judge up, struct judge across)
{
    json_auto_t *levels = selection_levels(across.selection, across.key);
    double most = 0;
    size_t index;
    const json_t *level;
    json_array_foreach (levels, index, level)
        if (isfinite(share_of_best(up, level).value * share_of_best(across, level).value))
            most = fmax(most,
                        fmax(share_of_best(up, level).value, share_of_best(across, level).value));
    if (!scatter || most == 0)
        return most > 0;

    struct scale scale = axis_scale(&(struct axis){"", "", false}, 0, 1.1 * most);
    g_autofree char *x_label = g_strconcat(across.selection->name, ", against its best", NULL);
    g_autofree char *y_label = g_strconcat(up.selection->name, ", against its best", NULL);
    scatter_panel(scatter, &(struct scatter_panel){"On the dashed line, the two agree", x_label,
                                                   y_label, scale, scale, .diagonal = true});
    json_array_foreach (levels, index, level) {
        struct estimate x = share_of_best(across, level), y = share_of_best(up, level);
        bool unsafe = ask(up, level, level).unsafe || ask(across, level, level).unsafe;
        g_autofree char *spelled = selection_spell(across.key, level);
        g_autofree char *shortened = format_shortened(spelled, NAME_CHARACTERS_MAX, index + 1);
        g_autofree char *name = g_strconcat(shortened, unsafe ? " (not safe)" : "", NULL);
        if (isfinite(x.value * y.value))
            scatter_point(scatter, name, x, y, unsafe ? COLOUR_RED : COLOUR_BLUE);
    }
    return true;
}

void plot_agreement(struct canvas *canvas, const json_t *document)
{
    const json_t *question = study_question(document, "agreement");
    g_autoptr(GPtrArray) judges = question ? selections_for(document, question) : NULL;
    if (!judges || judges->len < 2)
        return;
    struct judge last = judge_at(judges, judges->len - 1, question);
    size_t others = MIN(judges->len - 1, PANELS_MAX);
    struct scatter *scatter = NULL;
    for (size_t i = 0; i < others; i++) {
        if (!scatter && add_panel(NULL, judge_at(judges, i, question), last))
            scatter = scatter_new(canvas->directory, AGREEMENT_PLOT, "One engine against another",
                                  canvas->caveats, others > 1 ? 560 : 800);
        add_panel(scatter, judge_at(judges, i, question), last);
    }
    struct failure why;
    canvas_note(canvas, !scatter || scatter_draw(scatter, &why), &why);
}
