/* The course of the crash scenario: work, fault, recovery and check, round after round. */
#include "engine/sim/trial.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    CALLS_OF_A_CREATION = 80,
    CALLS_OF_A_RECOVERY = 64, /* of a short one: the draw doubles this a few times */
    DISTURBED_PERCENT = 35,
    SEQUEL_PERCENT = 50,
};

bool trial_complain(struct crash_trial *trial, enum scenario_verdict verdict, const char *format,
                    ...)
{
    struct scenario_report *report = trial->report;
    if (report->verdict != SCENARIO_KEPT_PROMISES)
        return false;
    report->verdict = verdict;
    int used = snprintf(report->complaint, sizeof report->complaint, "round %d: ", trial->round);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->complaint + used, sizeof report->complaint - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_going_well(const struct crash_trial *trial)
{
    return trial->report->verdict == SCENARIO_KEPT_PROMISES;
}

static uint64_t total_of(const struct progress *progress)
{
    uint64_t total = 0;
    for (int process = 0; process < SIM_MAX_PROCESSES; process++)
        total += progress->of[process];
    return total;
}

static bool file_exists(const struct crash_trial *trial, const char *path)
{
    const char *name = NULL;
    for (size_t i = 0; (name = sim_file_path(trial->sim, i)) != NULL; i++) {
        if (strcmp(name, path) == 0)
            break;
    }
    return name != NULL;
}

/* As an operator would: removes a file, puts another in its place if asked, and syncs. */
static void replace_file(struct crash_trial *trial, const char *path, const char *replacement)
{
    const struct hail_system *system = sim_system(trial->sim);
    if (!file_exists(trial, path))
        return;
    if (system->remove(system->context, path) != 0 ||
        (replacement != NULL && system->rename(system->context, replacement, path) != 0) ||
        system->sync_directory(system->context, SIM_DIRECTORY, HAIL_FOR_BACKUP) != 0)
        trial_complain(trial, SCENARIO_MISBEHAVED, "cannot replace %s", path);
}

static void close_checked(struct crash_trial *trial, hail_db *db)
{
    hail_error error;
    if (hail_close(db, NULL, &error) != HAIL_OK)
        trial_complain(trial, SCENARIO_DAMAGED, "%s", error.message);
}

/* ---- The work ---- */

static void make_early_backup(struct crash_trial *trial)
{
    hail_db *db = NULL;
    hail_error error;
    if (hail_open(SCENARIO_DATABASE, &trial->options, &db, &error) != HAIL_OK) {
        trial_complain(trial, SCENARIO_DAMAGED, "%s", error.message);
        return;
    }
    if (hail_backup(db, TRIAL_EARLY_BACKUP) != HAIL_OK)
        trial_complain(trial, SCENARIO_DAMAGED, "%s", hail_message(db));
    close_checked(trial, db);
}

static void prepare_round(struct crash_trial *trial, bool faulty)
{
    static const int delete_percents[] = {5, 30, 95};
    replace_file(trial, TRIAL_EARLY_BACKUP, NULL);
    replace_file(trial, TRIAL_LIVE_BACKUP, NULL);
    if (faulty && trial->options.journal == HAIL_JOURNAL_NOBEFORE)
        make_early_backup(trial);
    trial->faulty = faulty;
    trial->finished = trial->finished_after_fault = 0;
    memset(trial->may_be_changing, 0, sizeof trial->may_be_changing);
    trial->backup_begun = trial->backup_done = false;
    trial->delete_percent = delete_percents[dice_below(&trial->dice, 3)];
}

static void tally_promises(struct crash_trial *trial)
{
    struct scenario_report *report = trial->report;
    struct progress acknowledged = ledger_acknowledged(&trial->ledger);
    if (trial->finished == trial->scenario->processes)
        ledger_promise(&trial->ledger, &acknowledged); /* with no journal too */
    report->issued = 0;
    for (int process = 0; process < trial->scenario->processes; process++)
        report->issued += trial->ledger.histories[process].updates.count;
    report->acknowledged = total_of(&acknowledged);
    report->durable = total_of(&trial->ledger.durable);
}

/* After any other fault the power sometimes fails too, which shows what had really been synced. */
static void restart(struct crash_trial *trial, enum sim_fault fault)
{
    if (fault == SIM_POWER_CUT || dice_percent(&trial->dice, 30))
        sim_crash(trial->sim, SIM_POWER_CUT);
    sim_restart(trial->sim);
}

static void work_until_fault(struct crash_trial *trial)
{
    const struct scenario *scenario = trial->scenario;
    struct scenario_report *report = trial->report;
    enum sim_fault fault = trial->faulty ? scenario->fault : SIM_NO_FAULT;
    uint64_t calls = report->calls_per_round > 0 ? report->calls_per_round : CALLS_OF_A_CREATION;
    uint64_t drawn_call = 1 + dice_below(&trial->dice, calls);
    uint64_t calls_before = sim_calls(trial->sim);

    report->fault_call = scenario->fault_call > 0 ? scenario->fault_call : drawn_call;
    sim_arm(trial->sim, fault, report->fault_call);
    bool kills_one = fault == SIM_KILL_ONE || fault == SIM_UNHEARD_ERROR;
    if (kills_one && scenario->sequels && dice_percent(&trial->dice, SEQUEL_PERCENT))
        sim_arm_sequel(
            trial->sim, dice_percent(&trial->dice, 70) ? SIM_POWER_CUT : SIM_KILL_ONE,
            1 + dice_below(&trial->dice, CALLS_OF_A_RECOVERY << dice_below(&trial->dice, 4)));
    uint64_t began_ns = sim_now_ns(trial->sim);
    sim_sabotage(trial->sim,
                 scenario->machine.sabotage | (trial->faulty ? scenario->broken_rules : 0));
    if (!sim_run(trial->sim, scenario->processes + scenario->watcher, trial_work, trial))
        trial_complain(trial, SCENARIO_MISBEHAVED, "the processes hung");
    sim_sabotage(trial->sim, scenario->machine.sabotage);
    report->work_ns = sim_now_ns(trial->sim) - began_ns;
    if (sim_region_count(trial->sim) != 0)
        trial_complain(trial, SCENARIO_MISBEHAVED, "shared memory outlived its last user");
    if (!trial->faulty)
        report->calls_per_round = sim_calls(trial->sim) - calls_before;
    report->struck = sim_fault_has_struck(trial->sim);
    report->faults += report->struck;
    report->deaths_outlived += kills_one && trial->finished_after_fault > 0;
    tally_promises(trial);
    restart(trial, fault);
}

/* ---- The recovery ---- */

/* Opens the database; or, given a backup, rolls that forward. */
static int attempt_recovery(struct crash_trial *trial, const char *backup, hail_db **db,
                            hail_error *error)
{
    if (backup == NULL)
        return hail_open(SCENARIO_DATABASE, &trial->options, db, error);
    return hail_roll_forward(backup, SCENARIO_DATABASE, NULL, &trial->options,
                             &trial->report->recovery, error);
}

static void disturb_recovery(struct crash_trial *trial, const char *backup)
{
    while (trial->scenario->disturb_recoveries && dice_percent(&trial->dice, DISTURBED_PERCENT)) {
        enum sim_fault fault =
            dice_percent(&trial->dice, 50) ? trial->scenario->fault : SIM_POWER_CUT;
        uint64_t calls =
            (uint64_t)CALLS_OF_A_RECOVERY
            << dice_below(&trial->dice, 3 + (trial->scenario->machine.switching != SIM_AT_CALLS));
        hail_db *db = NULL;
        sim_arm(trial->sim, fault, 1 + dice_below(&trial->dice, calls));
        if (attempt_recovery(trial, backup, &db, NULL) == HAIL_OK && db != NULL)
            (void)hail_close(db, NULL, NULL);
        trial->report->recovery_faults += sim_fault_has_struck(trial->sim);
        restart(trial, fault);
    }
}

static hail_db *restore_from_backup(struct crash_trial *trial)
{
    const char *backup =
        file_exists(trial, TRIAL_LIVE_BACKUP) ? TRIAL_LIVE_BACKUP : TRIAL_EARLY_BACKUP;
    hail_db *db = NULL;
    hail_error error;
    disturb_recovery(trial, backup);
    int result = attempt_recovery(trial, backup, &db, &error);
    if (result == HAIL_OK) {
        trial->report->rolled_forward = true;
        replace_file(trial, SCENARIO_DATABASE, backup);
        result = attempt_recovery(trial, NULL, &db, &error);
    }
    if (result != HAIL_OK)
        trial_complain(trial, SCENARIO_DAMAGED, "rolling %s forward: %s", backup, error.message);
    return db;
}

/* NULL if there is no database to be had, which with no journal is as promised. */
static hail_db *recover(struct crash_trial *trial)
{
    struct scenario_report *report = trial->report;
    hail_journal_mode mode = trial->options.journal;
    hail_db *db = NULL;
    if (mode == HAIL_JOURNAL_BEFORE)
        disturb_recovery(trial, NULL);
    int result = attempt_recovery(trial, NULL, &db, &report->open);
    if (result == HAIL_OK) {
        report->open = (hail_error){0};
        report->recovery = hail_last_recovery(db);
        return db;
    }
    report->refusals++;
    if (result != HAIL_ERECOVER || mode == HAIL_JOURNAL_BEFORE ||
        (trial->finished == trial->scenario->processes && !report->struck))
        trial_complain(trial, SCENARIO_DAMAGED, "%s", report->open.message);
    else if (mode == HAIL_JOURNAL_NOBEFORE)
        return restore_from_backup(trial);
    return NULL;
}

/* ---- The check ---- */

static bool check(struct crash_trial *trial, hail_db *db, const char *what,
                  const struct progress *promised, struct progress *reached)
{
    hail_error complaint;
    if (hail_integ(db, NULL) != HAIL_OK)
        return trial_complain(trial, SCENARIO_DAMAGED, "%s: %s", what, hail_message(db));
    enum scenario_verdict verdict = ledger_check(&trial->ledger, db, promised, reached, &complaint);
    if (verdict != SCENARIO_KEPT_PROMISES)
        trial_complain(trial, verdict, "%s: %s", what, complaint.message);
    return true;
}

/* A backup that was cut short may be missing; one that is there must be whole. */
static void check_live_backup(struct crash_trial *trial)
{
    if (!trial->backup_done && !file_exists(trial, TRIAL_LIVE_BACKUP))
        return;
    hail_options options = trial->options;
    options.create = false;
    options.read_only = true;
    hail_db *db = NULL;
    hail_error error;
    struct progress reached;
    if (hail_open(TRIAL_LIVE_BACKUP, &options, &db, &error) != HAIL_OK) {
        trial_complain(trial, SCENARIO_DAMAGED, "the backup: %s", error.message);
        return;
    }
    check(trial, db, "the backup", &trial->before_backup, &reached);
    close_checked(trial, db);
}

static size_t events_so_far(const struct crash_trial *trial)
{
    size_t count = 0;
    sim_log(trial->sim, &count);
    return count;
}

static void keep_events(struct crash_trial *trial, size_t first_event, uint64_t calls_before)
{
    struct scenario_report *report = trial->report;
    size_t count = 0;
    const struct sim_event *events = sim_log(trial->sim, &count);
    free(report->events);
    report->event_count = count - first_event;
    report->events = must_have(calloc(report->event_count + 1, sizeof *events));
    for (size_t i = 0; i < report->event_count; i++) {
        report->events[i] = events[first_event + i];
        report->events[i].call -= calls_before;
    }
}

/* False if there can be no further round. */
static bool run_round(struct crash_trial *trial, bool faulty)
{
    struct scenario_report *report = trial->report;
    prepare_round(trial, faulty);
    size_t first_event = events_so_far(trial);
    uint64_t calls_before = sim_calls(trial->sim);
    work_until_fault(trial);
    report->first_recovery_event = events_so_far(trial) - first_event;
    report->survived = 0;
    report->rolled_forward = report->integ_clean = false;
    report->recovery = (hail_recovery_report){0};

    check_live_backup(trial);
    hail_db *db = recover(trial);
    keep_events(trial, first_event, calls_before);
    if (db == NULL)
        return false;
    report->recoveries += report->recovery.recovered;
    report->torn_blocks_mended += report->recovery.torn_blocks_mended;

    struct progress reached = {0};
    report->integ_clean = check(trial, db, "the database", &trial->ledger.durable, &reached);
    report->survived = total_of(&reached);
    ledger_settle(&trial->ledger, &reached);
    close_checked(trial, db);
    return is_going_well(trial);
}

bool scenario_run(const struct scenario *scenario, struct scenario_report *report)
{
    *report = (struct scenario_report){0};
    struct crash_trial trial = {.scenario = scenario,
                                .report = report,
                                .sim = sim_new(&scenario->machine),
                                .options = scenario->options,
                                .dice = {.seed = scenario->machine.seed, .throws = UINT32_MAX}};
    trial.options.create = true;
    trial.options.manual_tick = !scenario->helpers;
    trial.options.system = sim_system(trial.sim);
    ledger_init(&trial.ledger, scenario);

    bool going = scenario->from_creation || run_round(&trial, false);
    for (trial.round = 1; going && trial.round <= scenario->rounds; trial.round++)
        going = run_round(&trial, true);

    ledger_free(&trial.ledger);
    sim_free(trial.sim);
    return is_going_well(&trial);
}

void scenario_report_free(struct scenario_report *report)
{
    free(report->events);
    report->events = NULL;
}
