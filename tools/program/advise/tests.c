/* The three tests: what each runs, which settings it tries, and how it fits its work to its time.
 */
#include "tools/program/advise/heat.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/memory_cap.h"
#include "tools/program/results/field.h"
#include "workloads/stores/settings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TURN_S 0.095
#define OPENING_S 0.08 /* to create, close, check and remove a small database */
#define SHORTEST_DIRECT_RUN_S 0.8
#define SHORTEST_CAPPED_RUN_S 1.8 /* to outgrow the least cap */
#define POSTGRES_START_S 2.5

enum {
    PLANNED_ROUNDS = 6,
    FEWEST_ROUNDS = 2,
    LEAST_CAP_MIB = 16,
    POOL_UNDER_CAP_MIB = 6,
    DISK_BYTES_PER_START = 800, /* of 3n+1, with its journal; on the high side */
};

const char *const test_names[TESTS] = {"durable commits", "3n+1 beyond memory", "pgbench"};

/* The settings that each test tries, besides the journal's place. Where time is short, the later
 * are left out. */
static const struct {
    enum test test;
    const char *name, *one, *other;
} tried[] = {
    {TEST_COMMITS, "sync-io", "off", "on"},  {TEST_COMMITS, "full-block-writes", "off", "on"},
    {TEST_MEMORY, "async-io", "off", "on"},  {TEST_MEMORY, "journal-compression", "none", "lz4"},
    {TEST_POSTGRES, "sync-io", "off", "on"},
};

static size_t case_count(const struct race *race)
{
    size_t combinations = 1, count = 0;
    for (size_t i = 0; i < race->factor_count; i++)
        combinations *= race->factors[i].level_count;
    for (size_t i = 0; i < race->runner_count; i++)
        count += race->runners[i].standing == STANDING_RIVAL
                     ? combinations
                     : race->runners[i].standing == STANDING_ONLOOKER;
    return count;
}

/* Lines up the targets, and as many factors as leave time for a verdict. A target that has lost a
 * race still looks on at the next, in case it is the better there. */
static struct race *line_up(struct advisor *advisor, enum test test, double shortest_s,
                            double end_s)
{
    struct race *race = &advisor->races[test];
    race->runner_count = advisor->count;
    for (size_t i = 0; i < advisor->count; i++)
        race->runners[i].standing = choice_is_finalist(advisor, i) ? STANDING_RIVAL
                                    : test == TEST_COMMITS || !advisor->candidates[i].rejection
                                        ? STANDING_ONLOOKER
                                        : STANDING_ABSENT;
    if (advisor->journals.level_count > 1)
        race->factors[race->factor_count++] = advisor->journals;
    for (size_t i = 0; i < G_N_ELEMENTS(tried); i++) {
        if (tried[i].test != test)
            continue;
        const struct setting *setting = setting_find(store_settings_table(), tried[i].name);
        bool swapped = strcmp(setting->preset, tried[i].other) == 0;
        struct factor *factor = &race->factors[race->factor_count++];
        *factor = (struct factor){tried[i].name, .level_count = 2};
        factor->levels[swapped] = tried[i].one;
        factor->levels[!swapped] = tried[i].other;
    }
    double cases_max = (end_s - advisor_elapsed_s(advisor)) / (FEWEST_ROUNDS * shortest_s);
    g_autoptr(GString) untried = g_string_new("");
    while (race->factor_count && (double)case_count(race) > cases_max)
        g_string_append_printf(untried, "%s--%s", untried->len ? ", " : "",
                               race->factors[--race->factor_count].name);
    if (untried->len)
        advisor_note(advisor, "unsettled", "The budget was too short to try %s at %s.",
                     untried->str, test_names[test]);
    return race;
}

/* For each trial, if the race is to have its planned rounds. */
static double share_s(const struct advisor *advisor, const struct race *race, double end_s)
{
    return (end_s - advisor_elapsed_s(advisor)) /
           (double)(PLANNED_ROUNDS * MAX(1, case_count(race)));
}

static bool has_time(struct advisor *advisor, enum test test, double trial_s, double end_s)
{
    double round_s = trial_s * (double)case_count(&advisor->races[test]);
    if (advisor_elapsed_s(advisor) + round_s <= end_s)
        return true;
    advisor_note(advisor, "unsettled", "The budget was too short for %s.", test_names[test]);
    return false;
}

static void leave_out(struct advisor *advisor, enum test test, const struct failure *why)
{
    if (!interrupt_count())
        advisor_note(advisor, "unsettled", "There was no test of %s: %s.", test_names[test],
                     why->text);
}

/* One client, so that every commit waits for a sync of its own. */
void test_commits(struct advisor *advisor, double end_s)
{
    const struct race *race = line_up(advisor, TEST_COMMITS, 3 * TURN_S + OPENING_S, end_s);
    double turns = floor((share_s(advisor, race, end_s) - OPENING_S) / TURN_S);
    double duration_s = TURN_S * CLAMP(turns, 3, 6);
    struct heat heat = heat_new(advisor);
    heat_add(&heat, "--workload=commit");
    heat_add(&heat, "--commit=sync");
    heat_add(&heat, "--buffers=16M");
    heat_add(&heat, "--duration=%g", duration_s);
    struct failure why;
    if (heat_plan_race(advisor, &heat, TEST_COMMITS, &why)) {
        advisor_tell(advisor, "Durable commits: %zu case%s%s", heat.plan.case_count,
                     heat.plan.case_count > 1 ? "s" : "",
                     heat.plan.turn_takers ? ", taking short turns" : "");
        heat_race(advisor, &heat, TEST_COMMITS, duration_s + OPENING_S, end_s);
    } else {
        leave_out(advisor, TEST_COMMITS, &why);
    }
    heat_free(&heat);
}

/* ---- 3n+1 beyond its memory. ---- */

struct confinement {
    uint64_t cap_mib; /* 0: the database is read and written with direct I/O instead */
    uint64_t pool_mib;
};

static bool may_cap(void)
{
    struct failure ignored;
    struct memory_cap *cap = memory_cap_create(LEAST_CAP_MIB * MIB, &ignored);
    bool possible = cap != NULL;
    memory_cap_remove(cap);
    return possible;
}

static struct heat confined_heat(const struct advisor *advisor, struct confinement confinement,
                                 uint64_t starts, double limit_s)
{
    struct heat heat = heat_new(advisor);
    heat_add(&heat, "--range=1:%" PRIu64, starts);
    heat_add(&heat, "--workers=2");
    heat_add(&heat, "--time-limit=%.1f", limit_s);
    heat_add(&heat, "--buffers=%" PRIu64 "M", confinement.pool_mib);
    heat_add(&heat, "--journal-buffer=1M");
    if (confinement.cap_mib)
        heat_add(&heat, "--memory=%" PRIu64 "M", confinement.cap_mib);
    else
        heat_add(&heat, "--direct=on");
    return heat;
}

/* How far 3n+1 gets in `run_s` on the target that leads; 0 if it cannot run. */
static double probe_starts(const struct advisor *advisor, struct confinement confinement,
                           double run_s, bool *outgrew, struct failure *why)
{
    double room = INFINITY;
    for (size_t i = 0; i < advisor->count; i++)
        if (!advisor->candidates[i].rejection)
            room = fmin(room, (double)advisor->candidates[i].target->filesystem.free_bytes /
                                  DISK_BYTES_PER_START);
    struct heat heat = confined_heat(advisor, confinement, (uint64_t)CLAMP(room, 1, 1e9), run_s);
    json_auto_t *run = NULL;
    if (heat_plan_alone(&heat, (size_t)choice_target(advisor), why)) {
        run = heat_probe(advisor, &heat);
        failure_set(why, 0, "%s", field_text(run, "error"));
    }
    heat_free(&heat);
    *outgrew = field_number(run, "system.own_read_bytes") > field_number(run, "database_bytes");
    if (!field_is(run, "status", "ok"))
        return 0;
    double took_s = field_number(run, "elapsed_s") + field_number(run, "close_s");
    return field_number(run, "last") * fmin(1, 1.2 * run_s / took_s);
}

static uint64_t to_two_digits(double number)
{
    double unit = pow(10, fmax(0, floor(log10(number)) - 1));
    return (uint64_t)fmax(1, floor(number / unit) * unit);
}

/* A cap is the truer test, since it leaves the page cache in play. But a short run on a slow target
 * may never fill even the smallest, and direct I/O leaves the cache out from the first block. */
void test_memory(struct advisor *advisor, double end_s)
{
    bool can_cap = may_cap();
    double shortest_s = can_cap ? SHORTEST_CAPPED_RUN_S : SHORTEST_DIRECT_RUN_S;
    const struct race *race = line_up(advisor, TEST_MEMORY, shortest_s, end_s - shortest_s);
    double run_s = CLAMP(0.9 * share_s(advisor, race, end_s), shortest_s, 20);
    if (!has_time(advisor, TEST_MEMORY, shortest_s, end_s - shortest_s))
        return;
    uint64_t scale = (uint64_t)ceil(run_s / 5);
    struct confinement capped = {LEAST_CAP_MIB * scale, POOL_UNDER_CAP_MIB * scale},
                       direct = {0, scale};
    struct confinement confinement = can_cap ? capped : direct;
    struct failure why;
    bool outgrew = false;
    double starts = probe_starts(advisor, confinement, run_s, &outgrew, &why);
    const struct target *leader = advisor->candidates[choice_target(advisor)].target;
    if (!outgrew && confinement.cap_mib && leader->filesystem.direct_io && !interrupt_count()) {
        confinement = direct;
        starts = probe_starts(advisor, confinement, run_s, &outgrew, &why);
    }

    struct heat heat =
        confined_heat(advisor, confinement, to_two_digits(fmax(1, starts)), 2 * run_s);
    if (starts > 0 && heat_plan_race(advisor, &heat, TEST_MEMORY, &why)) {
        advisor_tell(advisor, "3n+1 beyond memory: %zu case%s, 1:%s %s %" PRIu64 " MiB",
                     heat.plan.case_count, heat.plan.case_count > 1 ? "s" : "",
                     format_brief((double)to_two_digits(starts)).text,
                     confinement.cap_mib ? "under a cap of" : "by direct I/O, with a pool of",
                     confinement.cap_mib ? confinement.cap_mib : confinement.pool_mib);
        heat_race(advisor, &heat, TEST_MEMORY, run_s + OPENING_S, end_s);
    } else {
        leave_out(advisor, TEST_MEMORY, &why);
    }
    heat_free(&heat);
}

/* ---- PostgreSQL as a witness. ---- */

void test_postgres(struct advisor *advisor, double end_s)
{
    const struct race *race = line_up(advisor, TEST_POSTGRES, 2 * (1 + POSTGRES_START_S), end_s);
    double duration_s = CLAMP(floor(share_s(advisor, race, end_s) - POSTGRES_START_S), 1, 30);
    if (!has_time(advisor, TEST_POSTGRES, duration_s + POSTGRES_START_S, end_s))
        return;
    struct heat heat = heat_new(advisor);
    heat_add(&heat, "--workload=pgbench");
    heat_add(&heat, "--scale=1");
    heat_add(&heat, "--clients=1");
    heat_add(&heat, "--maintenance=off");
    heat_add(&heat, "--duration=%g", duration_s);
    struct failure why;
    if (heat_plan_race(advisor, &heat, TEST_POSTGRES, &why)) {
        advisor_tell(advisor, "PostgreSQL's pgbench: %zu case%s", heat.plan.case_count,
                     heat.plan.case_count > 1 ? "s" : "");
        heat_race(advisor, &heat, TEST_POSTGRES, duration_s + POSTGRES_START_S, end_s);
    } else {
        leave_out(advisor, TEST_POSTGRES, &why);
    }
    heat_free(&heat);
}
