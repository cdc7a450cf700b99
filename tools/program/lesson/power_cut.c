/* Runs the crash scenario, and tells what its report and its log of I/O say. */
#include "tools/program/lesson/power_cut.h"

#include "engine/format/header.h"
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

PRINTF_LIKE(2) static void tell(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("  %-*s", LABEL_COLUMNS - 2, label);
    terminal_wrap(stdout, text, LABEL_COLUMNS, LABEL_COLUMNS, lesson_width());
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
        tell(label,
             "writes synced: %u; not synced: %u, of which the disk kept %u, dropped %u and tore %u",
             fates[SIM_DONE], unsynced, fates[SIM_KEPT], fates[SIM_DROPPED], fates[SIM_TORN]);
    else
        tell(label, "writes synced: %u; not synced: 0", fates[SIM_DONE]);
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
    tell("torn", "%s", count ? text->str : "nothing");
}

static void tell_recovery(const struct scenario_report *report)
{
    const hail_recovery_report *recovery = &report->recovery;
    if (report->rolled_forward)
        tell("recovery",
             "the database refused to open, having no before-images. A backup was "
             "rolled forward instead, redoing %" PRIu64 " updates",
             recovery->transactions_redone);
    else if (report->open.code != HAIL_OK)
        tell("recovery", "none is possible: the database refused to open, and has no journal");
    else if (!recovery->recovered)
        tell("recovery", "none was needed: the database was not open for writing at that moment");
    else
        tell("recovery",
             "on opening. It undid %" PRIu64 " blocks to the last epoch (%" PRIu64
             " had a bad checksum), and redid %" PRIu64 " updates",
             recovery->blocks_restored, recovery->torn_blocks_mended,
             recovery->transactions_redone);
}

static void tell_loss(const struct scenario_report *report)
{
    if (!report->integ_clean)
        tell("lost", "everything, the data from before these updates too");
    else if (power_cut_lost(report) == 0)
        tell("lost", "nothing that was acknowledged. %" PRIu64 " survived, and integ is clean",
             report->survived);
    else
        tell("lost",
             "%" PRIu64
             " of the acknowledged updates: the latest, and none that was promised to be "
             "durable. %" PRIu64 " survived, and integ is clean",
             power_cut_lost(report), report->survived);
}

void power_cut_narrate(const struct scenario *scenario, const struct scenario_report *report)
{
    tell("power cut", "%s call %" PRIu64 " to the disk (--seed %" PRIu64 " --cut %" PRIu64 ")",
         report->struck ? "at" : "after the work, which never came to", report->fault_call,
         scenario->machine.seed, report->fault_call);
    tell("acknowledged", "%" PRIu64 " of %" PRIu64 " updates begun, %" PRIu64 " of them as durable",
         report->acknowledged, report->issued, report->durable);
    if (scenario->options.journal != HAIL_JOURNAL_OFF)
        tell_writes(report, HAIL_FILE_JOURNAL, "journal");
    tell_writes(report, HAIL_FILE_DATABASE, "database");
    tell_torn(scenario, report);
    tell_recovery(report);
    tell_loss(report);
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
