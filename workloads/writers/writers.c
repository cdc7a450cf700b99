/* The writers workload: do parallel writers help? A total size is divided among processes, each
 * of which opens a file, writes it in small chunks, syncs it and closes it. */
#include "workloads/raw/spread.h"
#include "workloads/support/clock.h"
#include "workloads/support/score.h"
#include "workloads/writers/dynamic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

struct writers_settings {
    uint64_t total_bytes;
    uint64_t record_bytes;
    enum spread spread;
};

static const char *const spread_names[] = {"alone", "even", "dynamic", NULL};

static const struct setting writers_table[] = {
    {SIZE_SETTING("total-size", struct writers_settings, total_bytes), .preset = "1G", .min = 16,
     .max = 0x1p50, .help = "What all the processes write together"},
    {SIZE_SETTING("record-size", struct writers_settings, record_bytes), .preset = "8k", .min = 16,
     .max = (double)GIB, .help = "Size of each write"},
    {CHOICE_SETTING("spread", struct writers_settings, spread), .choices = spread_names,
     .preset = "alone",
     .help = "Use each target alone, or all at once: in even shares, or by their speeds"},
    {0},
};

enum step {
    STEP_OPEN,
    STEP_WRITE,
    STEP_FSYNC,
    STEP_CLOSE,
    STEPS,
};

static const struct {
    const char *field;
    const char *score;
} step_names[STEPS] = {
    {"open_s", "longest open"},
    {"write_s", "longest write"},
    {"fsync_s", "longest fsync"},
    {"close_s", "longest close"},
};

/* Each writer has one, on cache lines of its own. */
struct file_history {
    _Alignas(64) uint64_t records;
    uint64_t moments_ns[STEPS + 1]; /* when each step began, and when the last ended */
};

struct writers_shared {
    _Atomic uint64_t records_claimed;
    struct file_history files[WORKLOAD_WORKERS_MAX];
};

static uint64_t total_records(const struct writers_settings *settings)
{
    return settings->total_bytes / settings->record_bytes;
}

static uint64_t nth_share(uint64_t total, uint64_t shares, uint64_t nth)
{
    return total / shares + (nth < total % shares);
}

/* Every target gets the same, however many processes it has. */
static uint64_t even_share(const struct trial *trial, uint32_t process)
{
    size_t target = spread_target_index(trial, process);
    uint64_t on_target = nth_share(total_records(trial->settings), trial->target_count, target);
    return nth_share(on_target, spread_processes_on(trial, target), process / trial->target_count);
}

static struct file_history *history_of(const struct worker *worker)
{
    return &((struct writers_shared *)worker->trial->shared)->files[worker->index];
}

static struct raw_file file_of(const struct worker *worker)
{
    const struct trial *trial = worker->trial;
    const struct writers_settings *settings = trial->settings;
    return raw_file_new(spread_target(trial, worker->index)->directory, "writer", worker->index,
                        settings->record_bytes, trial->seed);
}

static bool append_records(struct worker *worker, struct raw_file *file, uint64_t count,
                           struct failure *why)
{
    struct file_history *history = history_of(worker);
    uint64_t last_ns = clock_now_ns();
    for (; count > 0 && !worker_should_stop(worker); count--) {
        if (!raw_file_write(file, history->records, RAW_FIRST_VERSION, why))
            return false;
        history->records++;

        uint64_t now_ns = clock_now_ns();
        histogram_record(&worker->latencies[0], now_ns - last_ns);
        last_ns = now_ns;
        worker_count(worker, 0, file->records.record_bytes);
    }
    return true;
}

static bool write_share(struct worker *worker, struct raw_file *file, struct failure *why)
{
    const struct writers_settings *settings = worker->trial->settings;
    if (settings->spread != SPREAD_DYNAMIC)
        return append_records(worker, file, even_share(worker->trial, worker->index), why);

    struct writers_shared *shared = worker->trial->shared;
    struct dynamic_share share = {0};
    while (!worker_should_stop(worker)) {
        uint64_t batch = dynamic_claim(&share, &shared->records_claimed, total_records(settings),
                                       settings->record_bytes);
        if (batch == 0)
            break;
        if (!append_records(worker, file, batch, why) ||
            !dynamic_keep_pace(&share, file, history_of(worker)->records, why))
            return false;
    }
    return true;
}

static bool take_step(struct worker *worker, struct raw_file *file, enum step step,
                      struct failure *why)
{
    switch (step) {
    case STEP_OPEN:
        return raw_file_open(file, O_CREAT | O_EXCL, why);
    case STEP_WRITE:
        return write_share(worker, file, why);
    case STEP_FSYNC:
        return raw_file_fsync(file, why);
    default:
        return raw_file_close(file, why);
    }
}

static bool write_file(struct worker *worker, struct failure *why)
{
    uint64_t *moments_ns = history_of(worker)->moments_ns;
    struct raw_file file = file_of(worker);
    bool succeeded = true;
    for (enum step step = STEP_OPEN; succeeded && step < STEPS; step++) {
        moments_ns[step] = clock_now_ns();
        succeeded = take_step(worker, &file, step, why);
    }
    moments_ns[STEPS] = clock_now_ns();
    raw_file_free(&file);
    return succeeded;
}

static bool check_file(struct worker *worker, struct failure *why)
{
    struct raw_file file = file_of(worker);
    bool right = raw_file_open(&file, 0, why) &&
                 raw_file_check_sample(&file, history_of(worker)->records, NULL, why) &&
                 raw_file_close(&file, why);
    raw_file_free(&file);
    return right;
}

static double step_seconds(const struct file_history *history, enum step step)
{
    return seconds_from_ns(history->moments_ns[step + 1] - history->moments_ns[step]);
}

static void add_timeline(const struct trial *trial, uint64_t start_ns, json_t *result)
{
    const struct writers_settings *settings = trial->settings;
    const struct writers_shared *shared = trial->shared;
    for (uint32_t process = 0; process < trial->workers; process++) {
        const struct file_history *history = &shared->files[process];
        const uint64_t *moments_ns = history->moments_ns;
        json_t *entry = json_object();
        json_set_text(entry, "target", spread_target(trial, process)->label);
        json_set_count(entry, "bytes", history->records * settings->record_bytes);
        json_set_real(entry, "start_s", seconds_from_ns(moments_ns[STEP_OPEN] - start_ns));
        for (enum step step = STEP_OPEN; step < STEPS; step++)
            json_set_real(entry, step_names[step].field, step_seconds(history, step));
        json_set_real(entry, "total_s", seconds_from_ns(moments_ns[STEPS] - moments_ns[STEP_OPEN]));
        json_array_append_new(json_child_array(result, "timeline"), entry);
    }
}

static void add_scores(const struct trial *trial, const struct phase_outcome *outcome,
                       json_t *result)
{
    const struct writers_shared *shared = trial->shared;
    const char *title = "parallel writers";
    score_add(result, title, "throughput", "B/s", (double)outcome->counts[0] / outcome->elapsed_s,
              SCORE_RANKS_HIGHER);
    score_add(result, title, "total time", "s", outcome->elapsed_s, SCORE_LOWER);
    for (enum step step = STEP_OPEN; step < STEPS; step++) {
        double longest_s = 0;
        for (uint32_t process = 0; process < trial->workers; process++)
            longest_s = fmax(longest_s, step_seconds(&shared->files[process], step));
        score_add(result, title, step_names[step].score, "s", longest_s, SCORE_EXPLAINS);
    }
    json_set_count(result, "payload_bytes", outcome->counts[0]);
}

static bool writers_run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct writers_settings *settings = trial->settings;
    const struct phase writing = {
        .name = "writing",
        .work = write_file,
        .goal = total_records(settings) * settings->record_bytes,
    };
    const struct phase checking = {.name = "checking", .work = check_file, .untimed = true};

    struct phase_outcome outcome;
    if (!trial_run_phase(trial, &writing, &outcome, why))
        return false;
    if (outcome.counts[0] != writing.goal && !outcome.time_limited)
        return failed(why, "the writers wrote %" PRIu64 " bytes, not %" PRIu64, outcome.counts[0],
                      writing.goal);
    add_scores(trial, &outcome, result);
    add_timeline(trial, outcome.start_ns, result);
    return trial_run_phase(trial, &checking, NULL, why);
}

static bool writers_spans_targets(const void *settings)
{
    return ((const struct writers_settings *)settings)->spread != SPREAD_ALONE;
}

static bool writers_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct writers_settings *settings = trial->settings;
    if (total_records(settings) < trial->workers)
        return failed(why, "--total-size %s is less than a record of %s for each process",
                      format_size(settings->total_bytes).text,
                      format_size(settings->record_bytes).text);
    if (!spread_plan(trial, settings->spread, needs, why))
        return false;
    needs->shared_bytes = sizeof(struct writers_shared);
    needs->memory_bytes = 2 * settings->record_bytes * trial->workers;
    /* Divided by speed, nearly all of it may go to one target. */
    needs->data_bytes =
        settings->total_bytes / (settings->spread == SPREAD_EVEN ? trial->target_count : 1);
    return true;
}

const struct workload writers_workload = {
    .name = "writers",
    .summary = "Parallel processes that each write and sync a file",
    .settings = writers_table,
    .settings_bytes = sizeof(struct writers_settings),
    .preset_workers = "4",
    .counts = {"bytes"},
    .latencies = {"write"},
    .spans_targets = writers_spans_targets,
    .plan = writers_plan,
    .run = writers_run,
};
