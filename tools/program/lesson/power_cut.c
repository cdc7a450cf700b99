/* Runs the crash scenario, and tells what its report and its log of I/O say. */
#include "tools/program/lesson/power_cut.h"

#include "engine/format/header.h"
#include "tools/program/cli/interrupt.h"
#include "tools/program/lesson/blackboard.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLS_TOLD = 20,
    SHORT_SEEDS = 100000, /* easy to type again */
    TORN_WRITES_NAMED = 3,
};

const char *const rule_names[] = {
    "none", "write-ahead", "before-image", "commit-sync", "epoch-sync", "directory-sync", NULL};

struct scenario power_cut_scenario(enum store_journal journal, enum store_commit commit,
                                   enum rule broken, uint64_t seed)
{
    static const unsigned sabotage[RULES] = {[RULE_WRITE_AHEAD] = SIM_SKIP_WRITE_AHEAD_SYNCS,
                                             [RULE_BEFORE_IMAGE] = SIM_SKIP_IMAGES,
                                             [RULE_COMMIT_SYNC] = SIM_SKIP_COMMIT_SYNCS,
                                             [RULE_EPOCH_SYNC] = SIM_SKIP_EPOCH_SYNCS,
                                             [RULE_DIRECTORY_SYNC] = SIM_SKIP_DIRECTORY_SYNCS};
    static const hail_journal_mode modes[] = {[STORE_JOURNAL_BEFORE] = HAIL_JOURNAL_BEFORE,
                                              [STORE_JOURNAL_NOBEFORE] = HAIL_JOURNAL_NOBEFORE,
                                              [STORE_JOURNAL_OFF] = HAIL_JOURNAL_OFF};
    struct scenario scenario = scenario_plain(seed);
    scenario.options.journal = modes[journal];
    scenario.options.sync_commit = commit == STORE_COMMIT_SYNC;
    scenario.broken_rules = sabotage[broken];
    return scenario;
}

/* The block that a write went to; 0 for the header, and for any other file. */
static uint64_t block_of(const struct scenario *scenario, const struct sim_event *write)
{
    uint64_t first = block_offset(scenario->options.block_bytes, HAIL_ROOT_BLOCK);
    if (write->file != HAIL_FILE_DATABASE || write->offset < first)
        return 0;
    return HAIL_ROOT_BLOCK + (write->offset - first) / scenario->options.block_bytes;
}

uint64_t power_cut_torn_blocks(const struct scenario *scenario,
                               const struct scenario_report *report)
{
    uint64_t count = 0;
    for (size_t i = 0; i < report->first_recovery_event; i++)
        count += report->events[i].fate == SIM_TORN && block_of(scenario, &report->events[i]) > 0;
    return count;
}

uint64_t power_cut_lost(const struct scenario_report *report)
{
    return report->acknowledged > report->survived ? report->acknowledged - report->survived : 0;
}

static void tell_writes(const struct scenario_report *report, hail_file_kind file,
                        const char *label)
{
    unsigned fates[SIM_TORN + 1] = {0};
    for (size_t i = 0; i < report->first_recovery_event; i++)
        if (report->events[i].action == SIM_WRITE && report->events[i].file == file)
            fates[report->events[i].fate]++;
    unsigned unsynced = fates[SIM_KEPT] + fates[SIM_DROPPED] + fates[SIM_TORN];
    if (unsynced > 0)
        story_tell(
            label,
            "writes synced: %u; not synced: %u, of which the disk kept %u, dropped %u and tore %u",
            fates[SIM_DONE], unsynced, fates[SIM_KEPT], fates[SIM_DROPPED], fates[SIM_TORN]);
    else
        story_tell(label, "writes synced: %u; not synced: 0", fates[SIM_DONE]);
}

static void tell_torn(const struct scenario *scenario, const struct scenario_report *report)
{
    g_autoptr(GString) text = g_string_new("");
    unsigned count = 0;
    for (size_t i = 0; i < report->first_recovery_event; i++) {
        const struct sim_event *write = &report->events[i];
        if (write->fate != SIM_TORN || ++count > TORN_WRITES_NAMED)
            continue;
        g_string_append_printf(text, "%s", count > 1 ? "; " : "");
        if (block_of(scenario, write) > 0)
            g_string_append_printf(text, "block %" PRIu64, block_of(scenario, write));
        else
            g_string_append_printf(text, "the %s",
                                   write->file == HAIL_FILE_JOURNAL ? "journal" : "header");
        g_string_append_printf(text, " (%u of %u sectors arrived)", write->sectors_kept,
                               write->sectors);
    }
    if (count > TORN_WRITES_NAMED)
        g_string_append_printf(text, "; and %u more", count - TORN_WRITES_NAMED);
    story_tell("torn", "%s", count ? text->str : "nothing");
}

static void tell_recovery(const struct scenario_report *report)
{
    const hail_recovery_report *recovery = &report->recovery;
    if (report->rolled_forward)
        story_tell("recovery",
                   "the header says that it was open without before-images, so it refused to open. "
                   "A backup was "
                   "rolled forward instead, redoing %" PRIu64 " updates",
                   recovery->transactions_redone);
    else if (report->open.code != HAIL_OK && report->verdict != SCENARIO_KEPT_PROMISES)
        story_tell("recovery", "it failed");
    else if (report->open.code != HAIL_OK)
        story_tell("recovery",
                   "none is possible: the database refused to open, and has no journal");
    else if (!recovery->recovered)
        story_tell("recovery",
                   "none was needed: the database was not open for writing at that moment");
    else
        story_tell("recovery",
                   "on opening. Blocks undone to the last epoch: %" PRIu64
                   ", of which torn: %" PRIu64 ". Updates redone: %" PRIu64,
                   recovery->blocks_restored, recovery->torn_blocks_mended,
                   recovery->transactions_redone);
}

static void tell_loss(const struct scenario_report *report)
{
    if (report->verdict != SCENARIO_KEPT_PROMISES)
        story_tell("BROKEN", "%s", strchr(report->complaint, ':') + strlen(": "));
    else if (!report->integ_clean)
        story_tell("lost", "everything, the data from before these updates too");
    else if (power_cut_lost(report) == 0)
        story_tell("lost",
                   "nothing that was acknowledged. %" PRIu64 " survived, and integ is clean",
                   report->survived);
    else
        story_tell("lost",
                   "%" PRIu64
                   " of the acknowledged updates: the latest, and none that was promised to be "
                   "durable. %" PRIu64 " survived, and integ is clean",
                   power_cut_lost(report), report->survived);
}

static void tell_cut(const struct scenario *scenario, const struct scenario_report *report)
{
    story_tell("power cut",
               "%s call %" PRIu64 " to the disk (--seed %" PRIu64 " --cut %" PRIu64 ")",
               report->struck ? "at" : "after the work, which never came to", report->fault_call,
               scenario->machine.seed, report->fault_call);
    story_tell("acknowledged",
               "%" PRIu64 " of %" PRIu64 " updates begun, %" PRIu64 " of them as durable",
               report->acknowledged, report->issued, report->durable);
}

void power_cut_narrate(const struct scenario *scenario, const struct scenario_report *report)
{
    tell_cut(scenario, report);
    if (scenario->options.journal != HAIL_JOURNAL_OFF)
        tell_writes(report, HAIL_FILE_JOURNAL, "journal");
    tell_writes(report, HAIL_FILE_DATABASE, "database");
    tell_torn(scenario, report);
    tell_recovery(report);
    tell_loss(report);
}

static bool is_told(const struct sim_event *event)
{
    return event->action != SIM_READ && event->action != SIM_RESIZE;
}

/* Until the first change that the cut found unsynced, all was safe. */
static size_t first_event_at_risk(const struct scenario_report *report)
{
    size_t first = 0;
    while (first < report->first_recovery_event &&
           (!is_told(&report->events[first]) || report->events[first].fate == SIM_DONE))
        first++;
    return first;
}

static size_t count_told(const struct scenario_report *report, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < report->first_recovery_event; i++)
        count += is_told(&report->events[i]);
    return count;
}

static void tell_event(const struct scenario *scenario, const struct scenario_report *report,
                       const struct sim_event *event)
{
    static const char *const fates[] = {[SIM_DONE] = "synced in time",
                                        [SIM_UNSYNCED] = "not synced",
                                        [SIM_KEPT] = "not synced, but kept",
                                        [SIM_DROPPED] = "not synced, and LOST",
                                        [SIM_TORN] = "not synced, and TORN"};
    static const char *const files[] = {[HAIL_FILE_DATABASE] = "the database file",
                                        [HAIL_FILE_JOURNAL] = "the journal",
                                        [HAIL_FILE_DIRECTORY] = "the directory"};
    g_autofree char *label = g_strdup_printf("call %" PRIu64, event->call);
    const char *reason = hail_reason_name(event->reason);
    if (event->action == SIM_SYNC || event->action == SIM_SYNC_DIRECTORY)
        story_tell(label, "sync %s (%s)%s", files[event->file], reason,
                   event->fate == SIM_DONE             ? ""
                   : event->call == report->fault_call ? ": cut short"
                                                       : ": SKIPPED");
    else if (event->action != SIM_WRITE)
        story_tell(label, "%s a file of %s: %s", event->action == SIM_REMOVE ? "remove" : "create",
                   files[event->file], fates[event->fate]);
    else if (block_of(scenario, event) > 0)
        story_tell(label, "write block %" PRIu64 " (%s): %s", block_of(scenario, event), reason,
                   fates[event->fate]);
    else
        story_tell(label, "write %s (%s): %s",
                   event->file == HAIL_FILE_JOURNAL ? "to the journal" : "the header", reason,
                   fates[event->fate]);
}

void power_cut_narrate_writes(const struct scenario *scenario, const struct scenario_report *report)
{
    size_t first = first_event_at_risk(report), count = count_told(report, first);
    for (size_t i = first, told = 0; i < report->first_recovery_event; i++) {
        if (!is_told(&report->events[i]))
            continue;
        if (++told <= CALLS_TOLD / 2 || count - told < CALLS_TOLD / 2)
            tell_event(scenario, report, &report->events[i]);
        else if (told == CALLS_TOLD / 2 + 1)
            story_tell("...", "%zu more", count - CALLS_TOLD);
    }
    tell_cut(scenario, report);
    tell_recovery(report);
    tell_loss(report);
}

bool power_cuts_tally(struct scenario scenario, uint64_t count, struct power_cuts *tally,
                      struct failure *why)
{
    *tally = (struct power_cuts){0};
    struct random random = random_seeded(scenario.machine.seed, 0);
    for (size_t shortest = SIZE_MAX; tally->cuts < count; tally->cuts++) {
        if (interrupt_count() > 0)
            return failed(why, "interrupted");
        scenario.machine.seed = random_below(&random, SHORT_SEEDS);
        struct scenario_report report;
        bool has_failed = !scenario_run(&scenario, &report);
        size_t length = count_told(&report, first_event_at_risk(&report));
        if (has_failed && length < shortest) {
            shortest = length;
            tally->failure = scenario;
        }
        tally->failures += has_failed;
        tally->torn_blocks += power_cut_torn_blocks(&scenario, &report);
        tally->mended_blocks += report.recovery.torn_blocks_mended;
        tally->refusals += report.open.code != HAIL_OK;
        tally->lost += power_cut_lost(&report);
        tally->most_lost = MAX(tally->most_lost, power_cut_lost(&report));
        scenario_report_free(&report);
    }
    return true;
}

bool power_cuts_all_kept_promises(const struct power_cuts *tally, struct failure *why)
{
    if (tally->failures == 0)
        return true;
    const struct scenario *scenario = &tally->failure;
    struct scenario_report report;
    scenario_run(scenario, &report);
    story_begin("A cut that broke a promise, with %s commit",
                scenario->options.sync_commit ? "sync" : "async");
    power_cut_narrate(scenario, &report);
    story_end();
    failure_set(why, 0,
                "the engine broke a promise; `lesson crash --seed %" PRIu64 " --cut %" PRIu64
                "` makes that cut again, with any --break as before",
                scenario->machine.seed, report.fault_call);
    scenario_report_free(&report);
    return false;
}
