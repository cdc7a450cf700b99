/* The io workload: what a filesystem makes of a database's access patterns, with no database in
 * the way. This file plans a run, leads the processes through its phases, and scores them. */
#include "workloads/io/process.h"
#include "workloads/support/cpu_times.h"
#include "workloads/support/score.h"

#include <fcntl.h>

static const char *const spread_names[] = {"alone", "even", NULL};

static const struct setting io_table[] = {
    {TEXT_SETTING("phases", struct io_settings, phases), .preset = "all", .value_name = "LIST",
     .help =
         "Phases of each run: all, append, or some of write, rewrite, read, reread, random-read, "
         "random-write, mixed, append-fsync, append-fdatasync, append-dsync, append-direct"},
    {SIZE_SETTING("record-size", struct io_settings, record_bytes), .preset = "8k", .min = 16,
     .max = (double)GIB, .help = "Size of each read and write"},
    {SIZE_SETTING("file-size", struct io_settings, file_bytes), .preset = "256M", .min = 16,
     .max = 0x1p50, .help = "Size of each process's file"},
    {COUNT_SETTING("appends", struct io_settings, appends), .preset = "2000", .min = 1, .max = 1e9,
     .help = "Records that each process adds in an append phase"},
    {SECONDS_SETTING("phase-time", struct io_settings, phase_time_s), .preset_help = "no limit",
     .max = 1e6, .help = "End each phase after this time, and then flush"},
    {REAL_SETTING("compressibility", struct io_settings, compressibility_percent), .preset = "0",
     .max = 100, .help = "Percentage of the data that compression can take away"},
    {SWITCH_SETTING("direct", struct io_settings, direct), .preset = "off",
     .help = "Bypass the page cache in all phases but the appends"},
    {SWITCH_SETTING("preallocate", struct io_settings, preallocate), .preset = "off",
     .help = "Reserve a new file's space before timing the writes to it"},
    {CHOICE_SETTING("spread", struct io_settings, spread), .choices = spread_names,
     .preset = "alone", .help = "Use each target alone, or deal the processes over all at once"},
    {0},
};

static bool io_spans_targets(const void *settings)
{
    return ((const struct io_settings *)settings)->spread != SPREAD_ALONE;
}

static bool is_direct(const struct io_settings *settings, const struct io_pattern *pattern)
{
    return pattern->appends ? (pattern->open_flags & O_DIRECT) != 0 : settings->direct;
}

static bool direct_io_works(const struct trial *trial, struct failure *why)
{
    const struct io_settings *settings = trial->settings;
    for (size_t i = 0; i < trial->target_count; i++)
        if (!raw_direct_io_works(trial->targets[i].directory, settings->record_bytes, why))
            return failed_while(why, "%s", trial->targets[i].label);
    return true;
}

static bool io_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct io_settings *settings = trial->settings;
    unsigned chosen = 0;
    if (!io_patterns_parse(settings->phases, &chosen, why))
        return false;
    if (settings->file_bytes < settings->record_bytes)
        return failed(why, "--file-size %s is less than one record of %s",
                      format_size(settings->file_bytes).text,
                      format_size(settings->record_bytes).text);
    if (io_file_records(settings) > (UINT64_C(1) << 36) / trial->workers)
        return failed(why, "--file-size holds too many records: raise --record-size");
    if (!spread_plan(trial, settings->spread, needs, why))
        return false;

    /* Direct I/O that the user asked for must work. Where it only comes along with other phases,
     * run_pattern() leaves its phase out, and says so. */
    uint64_t file_bytes = 0;
    uint64_t append_bytes = 0;
    for (unsigned i = 0; i < IO_PATTERNS; i++) {
        const struct io_pattern *pattern = &io_patterns[i];
        if (!(chosen >> i & 1))
            continue;
        if (pattern->appends)
            append_bytes = settings->appends * settings->record_bytes;
        else
            file_bytes = settings->file_bytes;
        needs->syncs += pattern->appends ? settings->appends * trial->workers : 0;
        needs->moved_bytes += pattern->appends ? 0 : settings->file_bytes * trial->workers;
        if (is_direct(settings, pattern) && (!pattern->appends || chosen == 1U << i))
            needs->direct_io = true;
    }
    uint64_t records = io_file_records(settings) * trial->workers;
    needs->shared_bytes = sizeof(struct io_shared) + records;
    needs->memory_bytes = records * sizeof(size_t) + 2 * settings->record_bytes * trial->workers;
    if (__builtin_mul_overflow(file_bytes + append_bytes, spread_processes_on(trial, 0),
                               &needs->data_bytes))
        return failed(why, "--appends of this --record-size would fill any disk");
    return !needs->direct_io || direct_io_works(trial, why);
}

static void add_scores(json_t *result, const char *title, const struct phase_outcome *outcome,
                       double iowait_percent)
{
    struct histogram latency = {0};
    for (int operation = IO_LATENCY_READ; operation < IO_LATENCY_FLUSH; operation++)
        histogram_merge(&latency, &outcome->latencies[operation]);

    score_add(result, title, "throughput", "B/s",
              (double)outcome->counts[IO_COUNT_BYTES] / outcome->elapsed_s, SCORE_RANKS_HIGHER);
    score_add(result, title, "rate", "op/s",
              (double)outcome->counts[IO_COUNT_OPERATIONS] / outcome->elapsed_s, SCORE_HIGHER);
    score_latency(result, title, "median latency", &latency, 50, SCORE_LOWER);
    score_latency(result, title, "p99 latency", &latency, 99, SCORE_LOWER);
    score_latency(result, title, "worst latency", &latency, 100, SCORE_LOWER);
    score_latency(result, title, "flush", &outcome->latencies[IO_LATENCY_FLUSH], 100,
                  SCORE_EXPLAINS);
    score_add(result, title, "CPU", "%", 100 * outcome->cpu_s / outcome->elapsed_s, SCORE_EXPLAINS);
    score_add(result, title, "I/O wait", "%", iowait_percent, SCORE_EXPLAINS);
}

/* Adds an entry to "phases", with what each process did, and warns of what they met. */
static void add_reports(const struct trial *trial, json_t *result, const struct io_pattern *pattern,
                        const struct phase_outcome *outcome)
{
    const struct io_settings *settings = trial->settings;
    const struct io_shared *shared = trial->shared;
    json_t *phase = json_object();
    json_set_text(phase, "name", pattern->title);
    json_set_count(phase, "bytes", outcome->counts[IO_COUNT_BYTES]);
    json_set_real(phase, "elapsed_s", outcome->elapsed_s);

    uint64_t written_bytes = json_get_count(result, "payload_bytes");
    for (uint32_t i = 0; i < trial->workers; i++) {
        const struct io_report *report = &shared->reports[i];
        const char *target = spread_target(trial, i)->label;
        json_t *process = json_object();
        json_set_text(process, "target", target);
        json_set_count(process, "bytes", report->records_done * settings->record_bytes);
        json_set_count(process, "cached_bytes", report->cached_bytes);
        json_set_real(process, "elapsed_s", report->elapsed_s);
        json_array_append_new(json_child_array(phase, "processes"), process);

        written_bytes +=
            (report->records_prepared + report->records_written) * settings->record_bytes;
        if (report->cannot_preallocate)
            score_warn(result, "no-fallocate",
                       "%s cannot preallocate, so its files grew as they were written.", target);
        if (pattern->read_percent > 0 && !pattern->warm && !settings->direct &&
            report->cached_bytes > settings->file_bytes / 10)
            score_warn(result, "reads-not-cold",
                       "%s kept its files in memory, so the reads were not cold.", target);
        if (pattern->warm && !settings->direct && report->cached_bytes > 0 &&
            report->cached_bytes < settings->file_bytes / 2)
            score_warn(result, "reread-not-warm",
                       "Less than half of a file on %s was in memory, so the reread was not from "
                       "the cache.",
                       target);
    }
    json_set_count(result, "payload_bytes", written_bytes);
    json_array_append_new(json_child_array(result, "phases"), phase);
}

static bool run_pattern(struct trial *trial, const struct io_pattern *pattern, json_t *result,
                        struct phase_outcome *outcome, struct failure *why)
{
    const struct io_settings *settings = trial->settings;
    if (is_direct(settings, pattern) && !direct_io_works(trial, why)) {
        score_warn(result, "no-direct-io", "The phase %s was left out: %s.", pattern->name,
                   why->text);
        return true;
    }

    const struct phase prepare = {.name = "preparing", .work = io_prepare, .untimed = true};
    const struct phase check = {.name = "checking", .work = io_check, .untimed = true};
    const struct phase measure = {
        .name = pattern->title,
        .work = io_measure,
        .duration_s = settings->phase_time_s,
        .goal = io_pattern_records(settings, pattern) * settings->record_bytes * trial->workers,
    };
    if (!trial_run_phase(trial, &prepare, NULL, why))
        return false;
    struct cpu_times before = cpu_times_now();
    if (!trial_run_phase(trial, &measure, outcome, why))
        return false;
    add_scores(result, pattern->title, outcome, cpu_times_iowait_percent(before, cpu_times_now()));
    add_reports(trial, result, pattern, outcome);
    return trial_run_phase(trial, &check, NULL, why);
}

static bool io_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct io_settings *settings = trial->settings;
    struct io_shared *shared = trial->shared;
    unsigned chosen = 0;
    if (!io_patterns_parse(settings->phases, &chosen, why))
        return false;

    struct phase_outcome outcome = {0};
    for (unsigned i = 0; i < IO_PATTERNS; i++) {
        shared->pattern = i;
        if (!(chosen >> i & 1))
            continue;
        if (outcome.time_limited)
            score_warn(result, "phases-left-out",
                       "--time-limit ended a phase, so %s and any later phases were "
                       "left out; --phase-time would limit each and go on.",
                       io_patterns[i].name);
        else if (!run_pattern(trial, &io_patterns[i], result, &outcome, why))
            return false;
    }
    return true;
}

const struct workload io_workload = {
    .name = "io",
    .summary = "Sequential, random and synced reads and writes of plain files",
    .settings = io_table,
    .settings_bytes = sizeof(struct io_settings),
    .preset_workers = "1",
    .counts = {[IO_COUNT_BYTES] = "bytes", [IO_COUNT_OPERATIONS] = "operations"},
    .latencies = {[IO_LATENCY_READ] = "read",
                  [IO_LATENCY_WRITE] = "write",
                  [IO_LATENCY_APPEND] = "append",
                  [IO_LATENCY_FLUSH] = "flush"},
    .spans_targets = io_spans_targets,
    .plan = io_plan,
    .run = io_run,
};
