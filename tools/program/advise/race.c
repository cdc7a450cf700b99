/* The rules of a race. docs/advise.md gives the reasons for them. */
#include "tools/program/advise/race.h"

#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"

#include <math.h>
#include <string.h>

enum {
    /* Where its files happen to lie can favour a case for a whole run. */
    FEWEST_ROUNDS = 2,
    ONLOOKER_ROUNDS = 3,
    /* A target can be named the winner in either of advise's two races. */
    RACES = 2,
};

static const struct verdict unmet = {VERDICT_UNSETTLED, {NAN, NAN, NAN}, NAN};

/* ---- Combinations are numbers, with one digit for each factor. ---- */

static size_t stride(const struct race *race, size_t factor)
{
    size_t product = 1;
    for (size_t i = 0; i < factor; i++)
        product *= race->factors[i].level_count;
    return product;
}

static size_t level_in(const struct race *race, size_t combination, size_t factor)
{
    return combination / stride(race, factor) % race->factors[factor].level_count;
}

static int *case_at(const struct race *race, size_t target, size_t combination)
{
    return &race->cases[target * race->combinations + combination];
}

static size_t combination_of(const struct race *race, const struct run_case *one)
{
    size_t combination = 0;
    for (size_t i = 0; i < race->factor_count; i++) {
        const struct factor *factor = &race->factors[i];
        const char *value = json_get_text(one->identity, factor->name);
        if (one->journal && strcmp(factor->name, FACTOR_JOURNAL) == 0)
            value = one->journal->path;
        for (size_t level = 1; level < factor->level_count; level++)
            if (strcmp(value, factor->levels[level]) == 0)
                combination += level * stride(race, i);
    }
    return combination;
}

static size_t target_of(const struct plan *plan, size_t place)
{
    return (size_t)(plan->cases[place].targets - plan->targets);
}

void race_trim(const struct race *race, struct plan *plan)
{
    for (size_t i = plan->case_count; i-- > 0;) {
        enum standing standing = race->runners[target_of(plan, i)].standing;
        if (standing == STANDING_ABSENT ||
            (standing == STANDING_ONLOOKER && combination_of(race, &plan->cases[i]) != 0))
            plan_drop_case(plan, i);
    }
}

void race_begin(struct race *race, const struct plan *plan, size_t first_case)
{
    race->first_case = first_case;
    race->combinations = stride(race, race->factor_count);
    race->cases = g_new(int, race->runner_count * race->combinations);
    for (size_t i = 0; i < race->runner_count * race->combinations; i++)
        race->cases[i] = NO_CASE;
    for (size_t i = 0; i < plan->case_count; i++)
        *case_at(race, target_of(plan, i), combination_of(race, &plan->cases[i])) = (int)i;
    for (size_t target = 0; target < race->runner_count; target++) {
        struct runner *runner = &race->runners[target];
        if (*case_at(race, target, 0) == NO_CASE)
            runner->standing = STANDING_ABSENT;
        for (size_t i = 0; i < TARGETS_MAX; i++)
            runner->against[i] = unmet;
        for (size_t i = 0; i < (size_t)FACTORS_MAX * LEVELS_MAX; i++)
            runner->levels[i / LEVELS_MAX][i % LEVELS_MAX] = unmet;
    }
}

void race_free(struct race *race)
{
    for (size_t target = 0; target < race->runner_count; target++)
        g_free(race->runners[target].trouble);
    g_free(race->cases);
}

/* ---- What is still in the running. ---- */

size_t race_best_level(const struct race *race, size_t target, size_t factor)
{
    const struct verdict *levels = race->runners[target].levels[factor];
    size_t best = 0;
    for (size_t level = 1; level < race->factors[factor].level_count; level++)
        if (levels[level].kind == VERDICT_FASTER &&
            (!best || levels[level].ratio.value > levels[best].ratio.value))
            best = level;
    return best;
}

static size_t best_combination(const struct race *race, size_t target)
{
    size_t combination = 0;
    for (size_t factor = 0; factor < race->factor_count; factor++)
        combination += race_best_level(race, target, factor) * stride(race, factor);
    return *case_at(race, target, combination) == NO_CASE ? 0 : combination;
}

int race_best_case(const struct race *race, size_t target)
{
    int place = race->cases ? *case_at(race, target, best_combination(race, target)) : NO_CASE;
    return place == NO_CASE ? NO_CASE : (int)race->first_case + place;
}

/* A level that is only equal to the default leaves the race: there is no reason to set it. */
static bool is_live(const struct race *race, size_t target, size_t combination)
{
    for (size_t factor = 0; factor < race->factor_count; factor++) {
        size_t level = level_in(race, combination, factor);
        size_t best = race_best_level(race, target, factor);
        bool open = !best && race->runners[target].levels[factor][level].kind == VERDICT_UNSETTLED;
        if (level != best && !open)
            return false;
    }
    return *case_at(race, target, combination) != NO_CASE;
}

static size_t live_count(const struct race *race, size_t target)
{
    size_t count = 0;
    for (size_t combination = 0; combination < race->combinations; combination++)
        count += is_live(race, target, combination);
    return count;
}

/* ---- Judging. ---- */

struct judge {
    struct race *race;
    const struct metric *metric;
    const struct result_case **results; /* by place in the plan */
    struct standard of_targets, of_levels;
};

static const struct result_case *result_at(const struct judge *judge, size_t target,
                                           size_t combination)
{
    int place = *case_at(judge->race, target, combination);
    const struct result_case *result = place == NO_CASE ? NULL : judge->results[place];
    return result && case_is_scored(result) ? result : NULL;
}

static void add_contrast(const struct judge *judge, GArray *contrasts,
                         const struct result_case *ours, const struct result_case *theirs)
{
    if (!ours || !theirs)
        return;
    struct contrast contrast = case_contrast(ours, theirs, judge->metric);
    g_array_append_val(contrasts, contrast);
}

/* Empties the array. */
static struct verdict verdict_on(const struct judge *judge, GArray *contrasts,
                                 struct standard standard)
{
    struct verdict verdict = unmet;
    if (contrasts->len)
        verdict =
            verdict_of_contrast(contrast_mean((void *)contrasts->data, contrasts->len), standard);
    if (judge->race->rounds < FEWEST_ROUNDS)
        verdict = (struct verdict){VERDICT_UNSETTLED, {verdict.ratio.value, NAN, NAN}, NAN};
    g_array_set_size(contrasts, 0);
    return verdict;
}

/* A level's verdict is final, since the loser stops running. */
static void judge_levels(const struct judge *judge, size_t target, size_t factor)
{
    struct race *race = judge->race;
    g_autoptr(GArray) contrasts = g_array_new(false, false, sizeof(struct contrast));
    for (size_t level = 1; level < race->factors[factor].level_count; level++) {
        for (size_t combination = 0; combination < race->combinations; combination++)
            if (level_in(race, combination, factor) == level && is_live(race, target, combination))
                add_contrast(judge, contrasts, result_at(judge, target, combination),
                             result_at(judge, target, combination - level * stride(race, factor)));
        struct verdict *verdict = &race->runners[target].levels[factor][level];
        if (verdict->kind == VERDICT_UNSETTLED && contrasts->len)
            *verdict = verdict_on(judge, contrasts, judge->of_levels);
        g_array_set_size(contrasts, 0);
    }
}

/* The live combination with the highest median. */
static const struct result_case *front_runner(const struct judge *judge, size_t target)
{
    const struct result_case *best = NULL;
    for (size_t combination = 0; combination < judge->race->combinations; combination++) {
        const struct result_case *next = result_at(judge, target, combination);
        if (next && is_live(judge->race, target, combination) &&
            (!best ||
             case_median(next, judge->metric).value > case_median(best, judge->metric).value))
            best = next;
    }
    return best;
}

static struct verdict inverted(struct verdict verdict)
{
    struct estimate ratio = verdict.ratio;
    verdict.ratio = (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
    if (verdict.kind == VERDICT_FASTER || verdict.kind == VERDICT_SLOWER)
        verdict.kind = verdict.kind == VERDICT_FASTER ? VERDICT_SLOWER : VERDICT_FASTER;
    return verdict;
}

/* Over the combinations that are live on `ours`. */
static struct verdict like_for_like(const struct judge *judge, size_t ours, size_t theirs)
{
    g_autoptr(GArray) contrasts = g_array_new(false, false, sizeof(struct contrast));
    for (size_t combination = 0; combination < judge->race->combinations; combination++)
        if (is_live(judge->race, ours, combination))
            add_contrast(judge, contrasts, result_at(judge, ours, combination),
                         result_at(judge, theirs, combination));
    return verdict_on(judge, contrasts, judge->of_targets);
}

/* An average can hide that a target is good at one combination, so the best of each must differ in
 * the same way. Where two targets have kept different settings, only their best can be compared.
 * Then one wins only if it also does with its own settings on both, or a twin would lose for having
 * settled them later. */
static struct verdict compare_targets(const struct judge *judge, size_t ours, size_t theirs)
{
    const struct race *race = judge->race;
    g_autoptr(GArray) contrasts = g_array_new(false, false, sizeof(struct contrast));
    add_contrast(judge, contrasts, front_runner(judge, ours), front_runner(judge, theirs));
    struct verdict best = verdict_on(judge, contrasts, judge->of_targets);
    bool alike = true;
    for (size_t combination = 0; combination < race->combinations; combination++)
        alike &= is_live(race, ours, combination) == is_live(race, theirs, combination);
    if (alike) {
        struct verdict all = like_for_like(judge, ours, theirs);
        bool misleads = (all.kind == VERDICT_FASTER && best.ratio.value < 1 + VERDICT_MARGIN) ||
                        (all.kind == VERDICT_SLOWER && 1 / best.ratio.value < 1 + VERDICT_MARGIN);
        return misleads ? (struct verdict){VERDICT_UNSETTLED, all.ratio, NAN} : all;
    }
    if (best.kind != VERDICT_FASTER && best.kind != VERDICT_SLOWER)
        return best;
    struct verdict same = best.kind == VERDICT_FASTER
                              ? like_for_like(judge, ours, theirs)
                              : inverted(like_for_like(judge, theirs, ours));
    if (same.kind == best.kind || isnan(same.ratio.value))
        return best;
    return same.kind == VERDICT_EQUAL ? same : (struct verdict){VERDICT_UNSETTLED, same.ratio, NAN};
}

/* Even twins differ a little, by where they lie on their disk. Less than the margin wins nothing.
 */
static struct verdict beyond_margin(struct verdict verdict)
{
    double limit = log1p(VERDICT_MARGIN);
    if (verdict.kind == VERDICT_UNSETTLED || fabs(log(verdict.ratio.value)) > limit)
        return verdict;
    if (fmax(log(verdict.ratio.high), -log(verdict.ratio.low)) <= limit)
        return (struct verdict){VERDICT_EQUAL, verdict.ratio, 0};
    return (struct verdict){VERDICT_UNSETTLED, verdict.ratio, NAN};
}

static void judge_targets(const struct judge *judge)
{
    struct runner *runners = judge->race->runners;
    size_t count = judge->race->runner_count;
    for (size_t ours = 0; ours < count; ours++) {
        for (size_t theirs = 0; runners[ours].standing == STANDING_RIVAL && theirs < count;
             theirs++) {
            struct verdict verdict;
            if (runners[theirs].standing == STANDING_RIVAL && theirs > ours)
                verdict = compare_targets(judge, ours, theirs);
            else if (runners[theirs].standing == STANDING_ONLOOKER)
                verdict = inverted(like_for_like(judge, theirs, ours));
            else
                continue;
            runners[ours].against[theirs] = beyond_margin(verdict);
            runners[theirs].against[ours] = inverted(runners[ours].against[theirs]);
        }
    }
    for (size_t ours = 0; ours < count; ours++)
        for (size_t theirs = 0; theirs < count; theirs++)
            if (runners[ours].standing == STANDING_RIVAL &&
                runners[theirs].standing >= STANDING_BEATEN &&
                runners[ours].against[theirs].kind == VERDICT_SLOWER)
                runners[ours].standing = STANDING_BEATEN;
}

/* Why a case may not be recommended; or NULL. */
static char *trouble_with(const struct result_case *result)
{
    const json_t *last = json_array_get(result->runs, json_array_size(result->runs) - 1);
    if (field_is(last, "status", "failed"))
        return g_strdup_printf("A run on it failed: %s.", field_text(last, "error"));
    return case_is_acceptable(result) ? NULL : g_strdup(result->safety.reason);
}

/* Trouble with the defaults rules the target out; with other levels, only that combination. */
static void rule_out_troubled(const struct judge *judge, size_t target)
{
    struct runner *runner = &judge->race->runners[target];
    for (size_t combination = 0; combination < judge->race->combinations; combination++) {
        int *place = case_at(judge->race, target, combination);
        g_autofree char *trouble = *place != NO_CASE && judge->results[*place]
                                       ? trouble_with(judge->results[*place])
                                       : NULL;
        if (trouble && combination == 0 && !runner->trouble) {
            runner->trouble = g_steal_pointer(&trouble);
            runner->standing = STANDING_ONLOOKER;
        } else if (combination != 0 && (trouble || runner->trouble)) {
            *place = NO_CASE;
        }
    }
}

void race_judge(struct race *race, const struct cases *cases)
{
    size_t count = race->runner_count, levels = 0;
    const struct result_case **results = g_malloc0_n(count * race->combinations, sizeof(void *));
    FOR_EACH_CASE (item, cases)
        results[json_get_count(item->run, "case") - race->first_case] = item;
    for (size_t factor = 0; factor < race->factor_count; factor++)
        levels += race->factors[factor].level_count - 1;
    struct judge judge = {
        race, cases_main_metric(cases), results,
        .of_targets = {MAX(1, RACES * count * (count - 1) / 2), VERDICT_MARGIN, .sequential = true},
        .of_levels = {MAX(1, levels), VERDICT_MARGIN, .sequential = true}};

    race->rounds++;
    for (size_t target = 0; target < count; target++)
        rule_out_troubled(&judge, target);
    for (size_t target = 0; target < count; target++)
        for (size_t factor = 0; factor < race->factor_count; factor++)
            if (race->runners[target].standing == STANDING_RIVAL)
                judge_levels(&judge, target, factor);
    judge_targets(&judge);
    g_free(results);
}

/* ---- The next round. ---- */

static bool is_close_call(const struct race *race, size_t ours, size_t theirs)
{
    return ours != theirs && race->runners[theirs].standing == STANDING_RIVAL &&
           race->runners[ours].against[theirs].kind == VERDICT_UNSETTLED;
}

/* A rival runs its own live combinations while it has a choice among them, and those of every
 * rival that it has not been told from. */
static bool rival_runs(const struct race *race, size_t target, size_t combination)
{
    bool own = is_live(race, target, combination);
    if (own && (live_count(race, target) > 1 || race->rounds < FEWEST_ROUNDS))
        return true;
    for (size_t other = 0; other < race->runner_count; other++)
        if (is_close_call(race, target, other) && (own || is_live(race, other, combination)))
            return true;
    return false;
}

bool race_wants(const struct race *race, bool *wanted)
{
    bool onlookers = false, any = false;
    for (size_t target = 0; target < race->runner_count; target++)
        onlookers |=
            race->runners[target].standing == STANDING_ONLOOKER && race->rounds < ONLOOKER_ROUNDS;
    for (size_t target = 0; target < race->runner_count; target++) {
        enum standing standing = race->runners[target].standing;
        for (size_t combination = 0; combination < race->combinations; combination++) {
            int place = *case_at(race, target, combination);
            if (place == NO_CASE)
                continue;
            bool is_shown = onlookers && combination == 0 && standing != STANDING_BEATEN;
            wanted[place] =
                is_shown || (standing == STANDING_RIVAL && rival_runs(race, target, combination));
            any |= wanted[place];
        }
    }
    return any;
}
