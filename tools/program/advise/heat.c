/* Joins a race to a sweep: the race says which cases run, and the clock says for how long. */
#include "tools/program/advise/heat.h"

#include "tools/program/machine/machine.h"
#include "tools/program/results/results.h"
#include "tools/program/run/turns.h"

#include <inttypes.h>
#include <string.h>

struct heat heat_new(const struct advisor *advisor)
{
    const struct run_options *given = advisor->base->plan->options;
    struct heat heat = {.words = strv_new()};
    for (size_t i = 0; given->fs[i]; i++)
        heat_add(&heat, "--fs=%s", given->fs[i]);
    for (size_t i = 0; given->fs_labels[i]; i++)
        heat_add(&heat, "--fs-label=%s", given->fs_labels[i]);
    heat_add(&heat, "--seed=%" PRIu64, given->seed);
    return heat;
}

void heat_add(struct heat *heat, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strv_take(&heat->words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void heat_free(struct heat *heat)
{
    plan_free(&heat->plan);
    run_options_free(&heat->options);
    g_strfreev(heat->words);
}

static bool build(struct heat *heat, struct failure *why)
{
    return run_options_parse((const char *const *)heat->words, &heat->options, why) &&
           plan_build(&heat->options, machine_cpus(), &heat->plan, why);
}

bool heat_plan_alone(struct heat *heat, size_t target, struct failure *why)
{
    struct plan *plan = &heat->plan;
    if (!build(heat, why))
        return false;
    for (size_t i = plan->case_count; i-- > 0;)
        if (plan->cases[i].targets != &plan->targets[target])
            plan_drop_case(plan, i);
    return plan_preflight(plan, 1, false, why);
}

json_t *heat_probe(const struct advisor *advisor, struct heat *heat)
{
    json_auto_t *document = results_new();
    struct logbook nowhere = {.saved = advisor->base->logbook->saved};
    heat->plan.cases[0].guessed_s = 1;
    sweep_run(
        &(struct sweep){&heat->plan, &nowhere, advisor->base->ranks, document, .quiet = true});
    return json_incref(json_array_get(json_object_get(document, "runs"), 0));
}

/* A workload that has to guess its speed asks for far more space than a slow target needs. */
static void temper_guesses(const struct advisor *advisor, struct plan *plan)
{
    double fastest_per_s = 0;
    for (size_t i = 0; i < advisor->count; i++)
        if (!advisor->candidates[i].rejection)
            fastest_per_s = MAX(fastest_per_s, advisor->candidates[i].syncs_per_s);
    for (struct run_case *one = plan->cases; one < plan->cases + plan->case_count; one++)
        if (one->needs.speed_guessed && !one->journal && fastest_per_s > 0)
            one->needs.commits =
                MIN(one->needs.commits, (uint64_t)(2 * fastest_per_s * one->needs.timed_s));
}

bool heat_plan_race(struct advisor *advisor, struct heat *heat, enum test test, struct failure *why)
{
    struct race *race = &advisor->races[test];
    heat_add(heat, "--repeat=auto");
    for (const struct factor *each = race->factors; each < race->factors + race->factor_count;
         each++)
        for (size_t level = 0; level < each->level_count; level++)
            heat_add(heat, "--%s=%s", each->name, each->levels[level]);
    if (!build(heat, why))
        return false;
    race_trim(race, &heat->plan);
    if (heat->plan.case_count == 0)
        return failed(why, "no target can run it");
    temper_guesses(advisor, &heat->plan);
    heat->plan.lenient = true;
    if (!plan_preflight(&heat->plan, 1, false, why))
        return false;
    const json_t *earlier = json_object_get(advisor->base->document, "plan");
    race_begin(race, &heat->plan, json_array_size(json_object_get(earlier, "cases")));
    turns_choose(&heat->plan);
    for (char **note = heat->plan.notes; *note; note++)
        if (g_str_has_prefix(*note, "skipped: "))
            advisor_note(advisor, "unsettled", "Left out at %s: %s.", test_names[test],
                         *note + strlen("skipped: "));
    return true;
}

struct steward {
    struct advisor *advisor;
    const struct plan *plan;
    enum test test;
    double end_s;
};

static void note_losers(const struct steward *steward, const enum standing *before)
{
    struct advisor *advisor = steward->advisor;
    const struct race *race = &advisor->races[steward->test];
    size_t rivals = 0, newly_beaten = 0;
    for (size_t i = 0; i < race->runner_count; i++) {
        const struct runner *runner = &race->runners[i];
        /* A run that outgrew our own cap says nothing against its target. */
        if (runner->trouble && !advisor->candidates[i].rejection &&
            steward->test != TEST_POSTGRES && !strstr(runner->trouble, "more than --memory"))
            advisor->candidates[i].rejection = g_strdup(runner->trouble);
        rivals += runner->standing == STANDING_RIVAL;
        if (runner->standing != STANDING_BEATEN || before[i] == STANDING_BEATEN)
            continue;
        newly_beaten++;
        advisor_tell(advisor, "%s is clearly slower, and runs no more",
                     target_name(advisor->candidates[i].target));
    }
    if (newly_beaten && rivals == 1 && steward->test != TEST_POSTGRES)
        json_set_real(advisor->advice, "settled_s", advisor_elapsed_s(advisor));
}

static void judge_round(const struct steward *steward)
{
    struct race *race = &steward->advisor->races[steward->test];
    enum standing before[TARGETS_MAX] = {0};
    for (size_t i = 0; i < race->runner_count; i++)
        before[i] = race->runners[i].standing;
    g_autoptr(GPtrArray) all = cases_by_workload(steward->advisor->base->document);
    for (size_t i = 0; i < all->len; i++) {
        const struct cases *cases = all->pdata[i];
        if (strcmp(cases->workload, steward->plan->cases[0].workload->name) == 0)
            race_judge(race, cases);
    }
    note_losers(steward, before);
}

static bool choose_round(void *context, const struct forecast *forecast, bool *wanted)
{
    const struct steward *steward = context;
    if (forecast->all.trials)
        judge_round(steward);
    memset(wanted, 0, steward->plan->case_count * sizeof *wanted);
    if (!race_wants(&steward->advisor->races[steward->test], wanted))
        return false;
    double round_s = 0;
    for (size_t i = 0; i < steward->plan->case_count; i++)
        round_s += wanted[i] ? forecast_trial_s(forecast, i) : 0;
    return !forecast->all.trials || advisor_elapsed_s(steward->advisor) + round_s <= steward->end_s;
}

void heat_race(struct advisor *advisor, struct heat *heat, enum test test, double trial_s,
               double end_s)
{
    for (size_t i = 0; i < heat->plan.case_count; i++)
        heat->plan.cases[i].guessed_s = trial_s;
    struct steward steward = {advisor, &heat->plan, test, end_s};
    struct sweep sweep = *advisor->base;
    sweep.plan = &heat->plan;
    sweep.quiet = true;
    sweep.steering = &(struct steering){choose_round, &steward};
    sweep.first_case = advisor->races[test].first_case;
    double start_s = advisor_elapsed_s(advisor);
    advisor->failed |= sweep_run(&sweep) == EXIT_FAILED;
    advisor->measured_s[test] = advisor_elapsed_s(advisor) - start_s;
}
