/*
 * The crash scenario under each kind of fault and each setting; and, with syncs sabotaged, proof
 * that it can fail. Also runs under the sanitizers.
 */
#include "engine/sim/scenario.h"
#include "tests/engine/support/harness.h"

struct totals {
    uint64_t faults, recovery_faults, recoveries, torn_blocks_mended, refusals, deaths_outlived;
};

static struct scenario_report must_keep_promises(const struct scenario *scenario,
                                                 struct totals *totals)
{
    struct scenario_report report;
    bool kept = scenario_run(scenario, &report);
    scenario_report_free(&report);
    if (!kept)
        fail_msg("TEST_SEED=%" PRIu64 ", fault at call %" PRIu64 ": %s", scenario->machine.seed,
                 report.fault_call, report.complaint);
    totals->faults += report.faults;
    totals->recovery_faults += report.recovery_faults;
    totals->recoveries += report.recoveries;
    totals->torn_blocks_mended += report.torn_blocks_mended;
    totals->refusals += report.refusals;
    totals->deaths_outlived += report.deaths_outlived;
    return report;
}

/* Every eight seeds cover sync_io, full block writes and the commit mode in all combinations. */
static struct scenario scenario_for(uint64_t seed, hail_journal_mode mode, enum sim_fault fault)
{
    struct scenario scenario = scenario_varied(seed);
    scenario.options.sync_io = (seed & 1) != 0;
    scenario.options.full_block_writes = (seed & 2) != 0;
    scenario.options.sync_commit = (seed & 4) != 0;
    scenario.options.journal = mode;
    scenario.fault = fault;
    return scenario;
}

static void print_totals(const struct totals *totals)
{
    print_message("%" PRIu64 " faults in work, %" PRIu64 " in recovery; %" PRIu64
                  " recoveries, %" PRIu64 " torn blocks mended, %" PRIu64 " refusals, %" PRIu64
                  " deaths outlived\n",
                  totals->faults, totals->recovery_faults, totals->recoveries,
                  totals->torn_blocks_mended, totals->refusals, totals->deaths_outlived);
}

static struct totals run_seeds(uint64_t usual, hail_journal_mode mode, enum sim_fault fault)
{
    struct totals totals = {0};
    FOR_SEEDS(seed, usual)
    {
        struct scenario scenario = scenario_for(seed, mode, fault);
        must_keep_promises(&scenario, &totals);
    }
    print_totals(&totals);
    assert_true(totals.faults > 0);
    return totals;
}

static void power_cuts_lose_nothing_durable(void **state)
{
    (void)state;
    struct totals totals = run_seeds(400, HAIL_JOURNAL_BEFORE, SIM_POWER_CUT);
    assert_true(totals.recovery_faults > 0 && totals.torn_blocks_mended > 0);
}

static void nobefore_refuses_and_a_backup_rolls_forward(void **state)
{
    (void)state;
    assert_true(run_seeds(80, HAIL_JOURNAL_NOBEFORE, SIM_POWER_CUT).refusals > 0);
    run_seeds(24, HAIL_JOURNAL_NOBEFORE, SIM_KILL_ALL);
    run_seeds(24, HAIL_JOURNAL_NOBEFORE, SIM_IO_ERROR);
}

static void no_journal_refuses_or_is_whole(void **state)
{
    (void)state;
    assert_true(run_seeds(160, HAIL_JOURNAL_OFF, SIM_POWER_CUT).refusals > 0);
    run_seeds(80, HAIL_JOURNAL_OFF, SIM_KILL_ONE);
    run_seeds(80, HAIL_JOURNAL_OFF, SIM_IO_ERROR);
}

static void killed_processes_lose_nothing_durable(void **state)
{
    (void)state;
    assert_true(run_seeds(200, HAIL_JOURNAL_BEFORE, SIM_KILL_ONE).deaths_outlived > 0);
    run_seeds(32, HAIL_JOURNAL_BEFORE, SIM_KILL_ALL);
}

static void a_sync_error_that_dies_with_its_process_loses_nothing_durable(void **state)
{
    (void)state;
    assert_true(run_seeds(64, HAIL_JOURNAL_BEFORE, SIM_UNHEARD_ERROR).deaths_outlived > 0);
}

static void failed_calls_lose_nothing_durable(void **state)
{
    (void)state;
    run_seeds(64, HAIL_JOURNAL_BEFORE, SIM_IO_ERROR);
}

static void a_full_disk_loses_nothing_durable(void **state)
{
    (void)state;
    run_seeds(32, HAIL_JOURNAL_BEFORE, SIM_DISK_FULL);
}

static void short_reads_and_writes_are_no_failure(void **state)
{
    (void)state;
    run_seeds(16, HAIL_JOURNAL_BEFORE, SIM_SHORT_CALLS);
}

/* From the creation of the database to its last close. */
static void strike_every_call(uint64_t seed, enum sim_fault fault)
{
    struct scenario scenario = scenario_for(seed, HAIL_JOURNAL_BEFORE, fault);
    scenario.options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    scenario.processes = 2;
    scenario.updates_per_process = 30;
    scenario.transaction_percent = 30;
    scenario.chore_percent = 12;
    scenario.rounds = 1;
    scenario.from_creation = true;
    struct totals totals = {0};
    do
        scenario.fault_call += slowdown();
    while (must_keep_promises(&scenario, &totals).struck);
    assert_true(totals.faults * slowdown() > 100);
}

static void every_call_can_meet_every_fault(void **state)
{
    (void)state;
    static const enum sim_fault faults[] = {SIM_POWER_CUT, SIM_KILL_ONE, SIM_IO_ERROR,
                                            SIM_DISK_FULL};
    FOR_SEEDS(seed, 2)
    {
        for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
            strike_every_call(seed, faults[i]);
    }
}

static void a_seed_replays_exactly(void **state)
{
    (void)state;
    struct scenario scenario = scenario_varied(7);
    scenario.machine.keep_log = true;
    struct scenario_report first, second;
    assert_true(scenario_run(&scenario, &first));
    assert_true(scenario_run(&scenario, &second));
    assert_true(first.event_count > 0);
    assert_int_equal(first.event_count, second.event_count);
    for (size_t i = 0; i < first.event_count; i++) {
        const struct sim_event *a = &first.events[i], *b = &second.events[i];
        assert_string_equal(a->path, b->path);
        assert_true(a->call == b->call && a->process == b->process && a->offset == b->offset &&
                    a->length == b->length && a->fate == b->fate);
    }
    scenario_report_free(&first);
    scenario_report_free(&second);
}

/* A bit for each verdict that some seed gave. */
static unsigned verdicts_under(unsigned sabotage, bool sync_io, bool promises_durability)
{
    const int cuts = 40;
    unsigned verdicts = 0;
    int caught = 0;
    for (uint64_t seed = 0; seed < (uint64_t)cuts; seed++) {
        struct scenario scenario = scenario_plain(seed);
        scenario.machine.sabotage = sabotage;
        scenario.options.sync_io = sync_io;
        scenario.options.sync_commit = promises_durability;
        scenario.transaction_percent = 0;
        scenario.keys_per_process = 200;
        scenario.updates_per_process = 120;
        struct scenario_report report;
        caught += !scenario_run(&scenario, &report);
        verdicts |= 1U << report.verdict;
        scenario_report_free(&report);
    }
    print_message("sabotage %u: caught in %d of %d cuts\n", sabotage, caught, cuts);
    return verdicts;
}

static void the_checker_catches_missing_syncs(void **state)
{
    (void)state;
    const unsigned fine = 1U << SCENARIO_KEPT_PROMISES;
    const unsigned lost = 1U << SCENARIO_LOST_DURABLE;
    const unsigned broken = 1U << SCENARIO_INCONSISTENT | 1U << SCENARIO_DAMAGED;
    assert_int_equal(verdicts_under(0, false, true), fine);
    assert_int_equal(verdicts_under(0, false, false), fine);
    assert_true(verdicts_under(SIM_SKIP_JOURNAL_SYNCS, false, true) & (lost | broken));
    assert_true(verdicts_under(SIM_SKIP_JOURNAL_SYNCS, true, true) & (lost | broken));
    assert_true(verdicts_under(SIM_SKIP_COMMIT_SYNCS, false, true) & lost);
    assert_true(verdicts_under(SIM_SKIP_WRITE_AHEAD_SYNCS, false, false) & broken);
    assert_true(verdicts_under(SIM_SKIP_DATABASE_SYNCS, false, false) & (lost | broken));
    assert_true(verdicts_under(SIM_SKIP_DIRECTORY_SYNCS, false, false) & (lost | broken));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(power_cuts_lose_nothing_durable),
        cmocka_unit_test(nobefore_refuses_and_a_backup_rolls_forward),
        cmocka_unit_test(no_journal_refuses_or_is_whole),
        cmocka_unit_test(killed_processes_lose_nothing_durable),
        cmocka_unit_test(a_sync_error_that_dies_with_its_process_loses_nothing_durable),
        cmocka_unit_test(failed_calls_lose_nothing_durable),
        cmocka_unit_test(a_full_disk_loses_nothing_durable),
        cmocka_unit_test(short_reads_and_writes_are_no_failure),
        cmocka_unit_test(every_call_can_meet_every_fault),
        cmocka_unit_test(a_seed_replays_exactly),
        cmocka_unit_test(the_checker_catches_missing_syncs),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
