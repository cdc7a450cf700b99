/* Each act is a trial (workloads/workload.h) of a workload that no user can choose. */
#include "tools/program/cut/writer.h"

#include "tools/program/cut/history.h"
#include "workloads/stores/settings.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"
#include "workloads/trial/trial.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALM_PACE_NS (2 * NS_PER_MS)
#define STORMY_PACE_NS (500 * NS_PER_US)
#define WRITE_BACK_EVERY_NS (20 * NS_PER_MS)

enum {
    CALM_COMMITS = 300,
    SYNC_EVERY = 25,
    CHECKPOINT_EVERY = 130,
    LEAST_POOL_BLOCKS = 64,
};

struct act {
    bool stormy;
    uint64_t last_commit;
    const struct record *record;
    struct timeline *timeline;
};

static bool checkpoint(struct store *store, const struct act *act, struct failure *why)
{
    uint64_t from = record_position(act->record);
    bool done = store_succeeded(store, store_checkpoint(store), why);
    timeline_add_landmark(act->timeline, LANDMARK_EPOCH, from, record_position(act->record));
    return done;
}

/* The position is read after the call returns, so whatever the call waited for lies before it. */
static bool follow_commit(struct store *store, const struct act *act, uint64_t number,
                          struct failure *why)
{
    struct acknowledgement *commit = &act->timeline->commits[number];
    commit->returned_at = record_position(act->record);
    commit->time_ns = clock_now_ns();
    if (store->config.settings.commit == STORE_COMMIT_SYNC) {
        commit->promised_at = commit->returned_at;
    } else if (act->stormy && number % SYNC_EVERY == 0) {
        if (!store_succeeded(store, store_sync(store), why))
            return false;
        commit->promised_at = record_position(act->record);
    }
    return !act->stormy || number % CHECKPOINT_EVERY != 0 || checkpoint(store, act, why);
}

static bool make_commits(struct worker *worker, struct failure *why)
{
    const struct trial *trial = worker->trial;
    const struct act *act = trial->settings;
    uint64_t pace_ns = trial->workers * (act->stormy ? STORMY_PACE_NS : CALM_PACE_NS);
    for (uint64_t made = 1; !worker_should_stop(worker); made++) {
        uint64_t number;
        enum store_status status =
            history_commit(worker->store, trial->seed, act->last_commit, &number);
        if (status == STORE_ABORTED)
            break;
        if (!store_succeeded(worker->store, status, why) ||
            !follow_commit(worker->store, act, number, why))
            return false;
        clock_sleep_until_ns(worker->phase_start_ns + made * pace_ns);
    }
    return true;
}

static bool sync_filesystem(const char *directory, struct failure *why)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (descriptor >= 0 && syncfs(descriptor) == 0) ||
                  failed_errno(why, "cannot sync the filesystem of %s", directory);
    if (descriptor >= 0)
        close(descriptor);
    return synced;
}

bool writer_settle(const struct store_config *config, struct failure *why)
{
    return sync_filesystem(config->directory, why) &&
           (!*config->journal_directory || sync_filesystem(config->journal_directory, why));
}

static bool play(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    const struct act *act = trial->settings;
    struct timeline *timeline = act->timeline;
    if (act->stormy) {
        timeline_add_landmark(timeline, LANDMARK_EPOCH, timeline->last,
                              record_position(act->record));
    } else {
        if (!writer_settle(trial->store_config, why))
            return false;
        timeline->first = record_position(act->record);
        timeline->commits[0].time_ns = clock_now_ns();
    }
    struct phase phase = {.name = "commit", .work = make_commits, .untimed = true};
    bool done = trial_run_phase(trial, &phase, NULL, why);
    timeline->last = record_position(act->record);
    return done;
}

/* An engine that reports its I/O also shows the switches and epochs that it begins by itself. */
static void note_landmark(void *context, const struct store_io *io)
{
    const struct act *act = context;
    bool switches = strcmp(io->reason, "switch") == 0;
    bool ends_epoch = strcmp(io->reason, "epoch") == 0 || strcmp(io->reason, "header") == 0;
    uint64_t position = record_position(act->record);
    if (act->timeline->first && (switches || (ends_epoch && io->kind == STORE_IO_SYNC)))
        timeline_add_landmark(act->timeline, switches ? LANDMARK_SWITCH : LANDMARK_EPOCH, position,
                              position);
}

static bool perform(struct act *act, const struct store_config *config, uint64_t seed,
                    struct failure *why)
{
    static const struct workload workload = {.name = "history", .uses_store = true, .run = play};
    struct trial trial = {.workload = &workload,
                          .settings = act,
                          .workers = config->workers,
                          .seed = seed,
                          .store_config = config,
                          .resumed = act->stormy};
    struct trial_status status = {0};
    struct store_observer observer = {note_landmark, act};
    struct trial_host host = {.status = &status, .observer = &observer};
    json_auto_t *measurements = json_object();
    if (!trial_execute(&trial, &(struct trial_needs){0}, &host, measurements, why))
        return false;

    struct timeline *timeline = act->timeline;
    uint64_t closed_at = record_position(act->record);
    struct acknowledgement *last = &timeline->commits[act->last_commit];
    timeline_add_landmark(timeline, LANDMARK_EPOCH, timeline->last, closed_at);
    timeline->last = closed_at;
    if (!last->promised_at)
        last->promised_at = closed_at;
    return true;
}

/* ---- The storm. ---- */

static void lower_size(struct store_settings *settings, const char *option, uint64_t bytes)
{
    const struct setting *row = setting_find(store_settings_table(), option);
    g_autofree char *given = setting_format(row, settings);
    g_autofree char *lower = g_strdup_printf("%" G_GUINT64_FORMAT, bytes);
    struct failure why;
    uint64_t given_bytes;
    if (!parse_size(given, &given_bytes, &why) ||
        (given_bytes > bytes && !setting_parse(row, lower, settings, &why)))
        g_error("%s", why.text);
}

static struct store_config shrunk(const struct store_config *config)
{
    struct store_config small = *config;
    struct store_settings *settings = &small.settings;
    lower_size(settings, "buffers", MAX(MIB, LEAST_POOL_BLOCKS * settings->block_size_bytes));
    lower_size(settings, "journal-switch", MIB);
    lower_size(settings, "epoch-size", 2 * MIB);
    return small;
}

/* The kernel may write a dirty page back at any moment, but seldom does within a second. A file
 * may be gone since it was listed, and a write that fails is the engine's to hear of. */
static void write_some_back(const char *directory, struct random *random)
{
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    directory_list(directory, &names, &ignored);
    for (size_t i = 0; names[i]; i++) {
        g_autofree char *path = g_build_filename(directory, names[i], NULL);
        int file = random_below(random, 3) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (file >= 0) {
            (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
            close(file);
        }
    }
}

/* In a process of its own, since closing a file drops the locks that the process has on it. */
static _Noreturn void keep_writing_back(const struct store_config *config, uint64_t seed)
{
    for (struct random random = random_seeded(seed, 0);;) {
        clock_sleep_until_ns(clock_now_ns() + WRITE_BACK_EVERY_NS);
        write_some_back(config->directory, &random);
        if (*config->journal_directory)
            write_some_back(config->journal_directory, &random);
    }
}

bool writer_run(const struct store_config *config, uint64_t seed, const struct record *record,
                struct timeline *timeline, struct failure *why)
{
    struct act calm = {false, CALM_COMMITS, record, timeline};
    struct act stormy = {true, TIMELINE_COMMITS, record, timeline};
    struct store_config small = shrunk(config);
    if (!perform(&calm, config, seed, why))
        return false;
    pid_t flusher = child_fork();
    if (flusher < 0)
        return failed_errno(why, "cannot start a process");
    if (flusher == 0)
        keep_writing_back(config, seed);
    bool done = perform(&stormy, &small, seed, why);
    kill(flusher, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(flusher, NULL, 0));
    return done;
}
