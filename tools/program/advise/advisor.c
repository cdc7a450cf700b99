/* The course of advise: the cost of syncs, the races, the power cuts, and the advice. Each step has
 * a share of the budget, and what it does not need goes to the later ones. */
#include "tools/program/advise/heat.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/lab/twin.h"
#include "tools/program/results/field.h"
#include "tools/program/results/risk.h"
#include "workloads/support/clock.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define SYNCS_SHARE 0.04
#define LONGEST_SYNCS_S 10.0
#define CUTS_SHARE 0.1
#define LONGEST_CUTS_S 60.0
#define COMMITS_SHARE 0.55 /* of the time for racing with hailstone */
#define POSTGRES_SHARE 0.4 /* of all the time for racing */
#define PLOTS_S 3.0

enum {
    MOST_CUTS = 40
};

double advisor_elapsed_s(const struct advisor *advisor)
{
    return clock_seconds_since(advisor->start_ns);
}

void advisor_tell(const struct advisor *advisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!advisor->base->quiet)
        fprintf(stderr, "[%s of %s] %s\n", format_seconds(ceil(advisor_elapsed_s(advisor))).text,
                format_seconds(advisor->budget_s).text, text);
}

void advisor_note(struct advisor *advisor, const char *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_child_array(advisor->advice, list), json_text(text));
}

char *advisor_journal_name(const struct advisor *advisor, const char *path)
{
    const struct plan *plan = advisor->base->plan;
    for (size_t i = 0; plan->options->journal_fs[i]; i++) {
        if (g_strcmp0(plan->journals[i].path, path) != 0)
            continue;
        json_auto_t *fs = filesystem_to_json(&plan->journals[i].filesystem);
        if (field(fs, "label"))
            return g_strdup(field_text(fs, "label"));
    }
    return g_strdup(path);
}

/* NULL if nothing is known against it. */
static char *risk_of(const struct target *target)
{
    json_auto_t *fs = filesystem_to_json(&target->filesystem);
    struct risk risk = risk_of_target(fs);
    return risk.kind == RISK_NONE ? NULL : g_strdup(risk.reason);
}

static void list_candidates(struct advisor *advisor)
{
    const struct plan *plan = advisor->base->plan;
    advisor->count = g_strv_length(plan->options->fs);
    for (size_t i = 0; i < advisor->count; i++)
        advisor->candidates[i] =
            (struct candidate){&plan->targets[i], .rejection = risk_of(&plan->targets[i])};

    struct factor *journals = &advisor->journals;
    *journals = (struct factor){FACTOR_JOURNAL, {JOURNAL_BESIDE}, 1};
    for (size_t i = 0; plan->options->journal_fs[i]; i++) {
        const struct target *journal = &plan->journals[i];
        if (!journal->path)
            continue;
        g_autofree char *risk = risk_of(journal),
                        *name = advisor_journal_name(advisor, journal->path);
        if (risk)
            json_array_append_new(json_child_array(advisor->advice, "rejected"),
                                  json_pack("{soss}", "label",
                                            json_sprintf("a journal on %s", name), "reason", risk));
        else
            journals->levels[journals->level_count++] = journal->path;
    }
}

/* The first run of the target's best case at durable commits carries the outcome of its cuts. */
static json_t *witness_run(const struct advisor *advisor, size_t target)
{
    int wanted = race_best_case(&advisor->races[TEST_COMMITS], target);
    size_t index;
    json_t *run;
    json_array_foreach (json_object_get(advisor->base->document, "runs"), index, run)
        if (field_number(run, "case") == wanted)
            return run;
    return NULL;
}

static void cut_twin_of(struct advisor *advisor, size_t target, double seconds)
{
    struct candidate *candidate = &advisor->candidates[target];
    advisor_tell(advisor, "Cutting the power under a twin of %s", target_name(candidate->target));
    struct heat heat = heat_new(advisor);
    heat_add(&heat, "--workload=commit");
    heat_add(&heat, "--commit=sync");
    heat_add(&heat, "--duration=0.1");
    heat_add(&heat, "--buffers=16M");
    choice_add_words(advisor, target, &heat.words);
    json_t *run = witness_run(advisor, target);
    struct failure why = {"it has no run"};
    if (run && heat_plan_alone(&heat, target, &why) &&
        twin_cut(&heat.plan.cases[0], MOST_CUTS, seconds, run, &why)) {
        struct safety safety = safety_of(run);
        candidate->cuts = g_strdup_printf("On a lab twin: %s", safety.reason);
        if (!safety_is_acceptable(safety.verdict))
            candidate->rejection = g_strdup(candidate->cuts);
    } else {
        candidate->cuts = g_strdup_printf("The power was not cut: %s.", why.text);
    }
    heat_free(&heat);
}

/* If a finalist fails, those that it had beaten are finalists again, and have their turn. */
static void cut_finalists(struct advisor *advisor, double end_s)
{
    while (!interrupt_count()) {
        size_t waiting = 0, next = 0;
        for (size_t target = advisor->count; target-- > 0;) {
            if (choice_is_finalist(advisor, target) && !advisor->candidates[target].cuts) {
                next = target;
                waiting++;
            }
        }
        if (!waiting)
            return;
        cut_twin_of(advisor, next, fmax(0, end_s - advisor_elapsed_s(advisor)) / (double)waiting);
    }
}

static bool goes_on(const struct advisor *advisor)
{
    return !interrupt_count() && choice_target(advisor) >= 0;
}

static void measure(struct advisor *advisor)
{
    double budget_s = advisor->budget_s;
    double end_s = budget_s - (advisor->base->plan->options->no_plot ? 0 : PLOTS_S);
    double cuts_s = geteuid() == 0 ? fmin(CUTS_SHARE * budget_s, LONGEST_CUTS_S) : 0;
    syncs_survey(advisor, fmin(SYNCS_SHARE * budget_s, LONGEST_SYNCS_S));

    double now_s = advisor_elapsed_s(advisor);
    double postgres_s = advisor->confirm ? POSTGRES_SHARE * (end_s - cuts_s - now_s) : 0;
    double races_end_s = end_s - postgres_s - cuts_s;
    if (!interrupt_count())
        test_commits(advisor, now_s + COMMITS_SHARE * (races_end_s - now_s));
    if (goes_on(advisor))
        test_memory(advisor, races_end_s);
    if (cuts_s > 0)
        cut_finalists(advisor, fmin(advisor_elapsed_s(advisor) + cuts_s, end_s - postgres_s));
    if (advisor->confirm && goes_on(advisor))
        test_postgres(advisor, end_s);
}

enum exit_code advisor_conduct(void *context, const struct sweep *base)
{
    struct advisor *advisor = context;
    const struct run_options *options = base->plan->options;
    if (base->ranks->count > 1)
        return command_error(EXIT_USAGE, "advise does not work under MPI");
    advisor->base = base;
    advisor->advice = json_object();
    advisor->page = (struct page){!options->json   ? stdout
                                  : options->quiet ? NULL
                                                   : stderr,
                                  TABLE_TEXT};
    json_object_del(base->document, "advice"); /* until there is some */
    list_candidates(advisor);
    measure(advisor);

    enum exit_code code = interrupt_count()            ? EXIT_INTERRUPTED
                          : advisor->failed            ? EXIT_FAILED
                          : choice_target(advisor) < 0 ? EXIT_INCONCLUSIVE
                                                       : EXIT_OK;
    if (code != EXIT_INTERRUPTED) {
        advice_write(advisor);
        json_object_set(base->document, "advice", advisor->advice);
        if (!options->json)
            advice_print(advisor->page, advisor->advice);
    }
    json_decref(advisor->advice);
    for (size_t i = 0; i < advisor->count; i++) {
        g_free(advisor->candidates[i].rejection);
        g_free(advisor->candidates[i].cuts);
    }
    for (enum test test = 0; test < TESTS; test++)
        race_free(&advisor->races[test]);
    return code;
}
