/* Runs the crash scenario, and tells what its report and its log of I/O say. */
#include "tools/program/lesson/power_cut.h"

#include "engine/session/header.h"
#include "tools/program/cli/interrupt.h"
#include "tools/program/cli/terminal.h"
#include "tools/program/lesson/lesson.h"
#include "workloads/stores/hailstone_store.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LABEL_COLUMNS = 16,
    TORN_WRITES_NAMED = 3,
};

struct scenario power_cut_scenario(const struct store_settings *settings, uint64_t seed)
{
    struct scenario scenario = scenario_plain(seed);
    hail_options options = hailstone_options(settings);
    scenario.options.journal = options.journal;
    scenario.options.sync_commit = options.sync_commit;
    return scenario;
}

bool power_cut_run(const struct scenario *scenario, struct scenario_report *report,
                   struct failure *why)
{
    return scenario_run(scenario, report) ||
           failed(why, "the engine broke a promise, with seed %" PRIu64 " and call %" PRIu64 ": %s",
                  scenario->machine.seed, report->fault_call, report->complaint);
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

/* Prints and frees the text. */
static void tell(const char *label, char *text)
{
    printf("  %-*s", LABEL_COLUMNS - 2, label);
    terminal_wrap(stdout, text, LABEL_COLUMNS, LABEL_COLUMNS, lesson_width());
    free(text);
}

static void tell_writes(const struct scenario_report *report, hail_file_kind file,
                        const char *label)
{
    unsigned fates[SIM_TORN + 1] = {0};
    for (size_t i = 0; i < report->first_recovery_event; i++)
        if (report->events[i].action == SIM_WRITE && report->events[i].file == file)
            fates[report->events[i].fate]++;
    unsigned unsynced = fates[SIM_KEPT] + fates[SIM_DROPPED] + fates[SIM_TORN];
    char *text = text_format("writes synced: %u; not synced: %u", fates[SIM_DONE], unsynced);
    if (unsynced > 0)
        text_append(&text, ", of which the disk kept %u, dropped %u and tore %u", fates[SIM_KEPT],
                    fates[SIM_DROPPED], fates[SIM_TORN]);
    tell(label, text);
}

static void tell_torn(const struct scenario *scenario, const struct scenario_report *report)
{
    char *text = NULL;
    unsigned count = 0;
    for (size_t i = 0; i < report->first_recovery_event; i++) {
        const struct sim_event *write = &report->events[i];
        if (write->fate != SIM_TORN || ++count > TORN_WRITES_NAMED)
            continue;
        text_append(&text, "%s", count > 1 ? "; " : "");
        if (block_of(scenario, write) > 0)
            text_append(&text, "block %" PRIu64, block_of(scenario, write));
        else
            text_append(&text, "the %s", write->file == HAIL_FILE_JOURNAL ? "journal" : "header");
        text_append(&text, " (%u of %u sectors arrived)", write->sectors_kept, write->sectors);
    }
    if (count > TORN_WRITES_NAMED)
        text_append(&text, "; and %u more", count - TORN_WRITES_NAMED);
    tell("torn", text ? text : text_copy("nothing"));
}

static char *describe_recovery(const struct scenario_report *report)
{
    const hail_recovery_report *recovery = &report->recovery;
    if (report->rolled_forward)
        return text_format("the database refused to open, having no before-images. A backup was "
                           "rolled forward instead, redoing %" PRIu64 " updates",
                           recovery->transactions_redone);
    if (report->open.code != HAIL_OK)
        return text_copy("none is possible: the database refused to open, and has no journal");
    if (!recovery->recovered)
        return text_copy("none was needed: the database was not open for writing at that moment");
    return text_format("on opening. It undid %" PRIu64 " blocks to the last epoch (%" PRIu64
                       " had a bad checksum), and redid %" PRIu64 " updates",
                       recovery->blocks_restored, recovery->torn_blocks_mended,
                       recovery->transactions_redone);
}

static char *describe_loss(const struct scenario_report *report)
{
    if (!report->integ_clean)
        return text_copy("everything, the data from before these updates too");
    char *text = power_cut_lost(report) == 0
                     ? text_copy("nothing that was acknowledged")
                     : text_format("%" PRIu64 " of the acknowledged updates: the latest, and none "
                                   "that was promised to be durable",
                                   power_cut_lost(report));
    text_append(&text, ". %" PRIu64 " survived, and integ is clean", report->survived);
    return text;
}

void power_cut_narrate(const struct scenario *scenario, const struct scenario_report *report)
{
    tell("power cut",
         text_format("%s call %" PRIu64 " to the disk (--seed %" PRIu64 " --cut %" PRIu64 ")",
                     report->struck ? "at" : "after the work, which never came to",
                     report->fault_call, scenario->machine.seed, report->fault_call));
    tell("acknowledged",
         text_format("%" PRIu64 " of %" PRIu64 " updates begun, %" PRIu64 " of them as durable",
                     report->acknowledged, report->issued, report->durable));
    if (scenario->options.journal != HAIL_JOURNAL_OFF)
        tell_writes(report, HAIL_FILE_JOURNAL, "journal");
    tell_writes(report, HAIL_FILE_DATABASE, "database");
    tell_torn(scenario, report);
    tell("recovery", describe_recovery(report));
    tell("lost", describe_loss(report));
    putchar('\n');
}

bool power_cuts_tally(const struct store_settings *settings, uint64_t seed, uint64_t count,
                      struct power_cuts *tally, struct failure *why)
{
    *tally = (struct power_cuts){0};
    struct random random = random_seeded(seed, 0);
    bool ok = true;
    for (; ok && tally->cuts < count; tally->cuts++) {
        if (interrupt_count() > 0)
            return failed(why, "interrupted");
        struct scenario scenario = power_cut_scenario(settings, random_next(&random));
        struct scenario_report report;
        ok = power_cut_run(&scenario, &report, why);
        tally->torn_blocks += power_cut_torn_blocks(&scenario, &report);
        tally->mended_blocks += report.recovery.torn_blocks_mended;
        tally->refusals += report.open.code != HAIL_OK;
        tally->lost += power_cut_lost(&report);
        if (power_cut_lost(&report) > tally->most_lost)
            tally->most_lost = power_cut_lost(&report);
        scenario_report_free(&report);
    }
    return ok;
}
