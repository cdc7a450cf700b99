/* Our options, and the settings of PostgreSQL that they stand for. The defaults and the limits are
 * PostgreSQL's. */
#include "workloads/pgbench/settings.h"

#include "workloads/bank/bank.h"

#include <inttypes.h>
#include <math.h>

#define SHORTEST_TIMED_EPOCH_S 30.0

static const char *const script_names[] = {"tpcb", "read-under-write", NULL};
static const char *const commit_names[] = {
    [STORE_COMMIT_ASYNC] = "async", [STORE_COMMIT_SYNC] = "sync", NULL};
static const char *const epoch_paces[] = {[false] = "at-once", [true] = "spread", NULL};

bool pgbench_epochs_are_timed(const struct pgbench_settings *settings)
{
    return settings->epoch_s >= SHORTEST_TIMED_EPOCH_S;
}

static bool has_writer(const struct setting *setting, const void *settings)
{
    (void)setting;
    return ((const struct pgbench_settings *)settings)->script == SCRIPT_READ_UNDER_WRITE;
}

static bool can_spread(const struct setting *setting, const void *settings)
{
    (void)setting;
    return pgbench_epochs_are_timed(settings);
}

static bool writes_in_background(const struct setting *setting, const void *settings)
{
    (void)setting;
    return ((const struct pgbench_settings *)settings)->background_writer;
}

#define FIELD(name) struct pgbench_settings, name

const struct setting pgbench_table[] = {
    {COUNT_SETTING("scale", FIELD(scale)), .preset = "10", .min = 1, .max = BANK_SCALE_MAX,
     .help = "Branches, each with 10 tellers and 100,000 accounts (15 MB)"},
    {SECONDS_SETTING("duration", FIELD(duration_s)), .preset = "30s", .min = 0.01, .max = 1e6,
     .help = "How long the clients work; pgbench rounds it up to whole seconds"},
    {REAL_SETTING("rate", FIELD(rate_per_s)), .preset = "0", .max = 1e6,
     .help =
         "Transactions or requests a second, of all clients together; 0 is as many as they can"},
    {CHOICE_SETTING("script", FIELD(script)), .choices = script_names, .preset = "tpcb",
     .help =
         "Whether the clients make pgbench's own transaction, or read beside a writer who does"},
    {COUNT_SETTING("write-rate", FIELD(write_rate_per_s)), .preset = "500", .max = 1e6,
     .applies = has_writer,
     .help = "Transactions a second by that writer; 0 leaves the readers alone"},
    {SWITCH_SETTING("maintenance", FIELD(maintenance)), .preset = "on",
     .help = "Afterwards, time VACUUM"},
    {CHOICE_SETTING("commit", FIELD(commit)), .choices = commit_names, .preset = "sync",
     .help = "Whether each transaction waits for the disk: synchronous_commit"},
    {SIZE_SETTING("buffers", FIELD(buffers_bytes)), .preset = "128M", .min = MIB, .max = 1024 * GIB,
     .help = "Buffer pool: shared_buffers; unless given, half of --memory under a cap"},
    {SWITCH_SETTING("sync-io", FIELD(sync_io)), .preset = "off",
     .help = "Write the WAL with O_DSYNC: wal_sync_method open_datasync, not fdatasync"},
    {SECONDS_SETTING("epoch", FIELD(epoch_s)), .preset = "5m", .min = 0.01, .max = 86400,
     .help = "Longest time between checkpoints: checkpoint_timeout, or under 30 s a CHECKPOINT "
             "command that often"},
    {SIZE_SETTING("epoch-size", FIELD(epoch_journal_bytes)), .preset = "1G", .min = 32 * MIB,
     .max = 1024 * GIB, .help = "WAL that brings on a checkpoint: max_wal_size"},
    {CHOICE_SETTING("epoch-writes", FIELD(epoch_writes)), .choices = epoch_paces,
     .preset = "spread", .applies = can_spread,
     .help = "With an --epoch of 30 s or more: checkpoint_completion_target 0 or 0.9"},
    {SWITCH_SETTING("background-writer", FIELD(background_writer)), .preset = "on",
     .help = "Write dirty blocks ahead of the need for buffers"},
    {SECONDS_SETTING("background-delay", FIELD(background_delay_s)), .preset = "200ms", .min = 0.01,
     .max = 10, .applies = writes_in_background,
     .help = "Pause between its rounds: bgwriter_delay"},
    {COUNT_SETTING("background-pages", FIELD(background_pages)), .preset = "100", .min = 1,
     .max = 1e9, .applies = writes_in_background,
     .help = "Most blocks that one round writes: bgwriter_lru_maxpages"},
    {REAL_SETTING("background-multiplier", FIELD(background_multiplier)), .preset = "2",
     .min = 0.01, .max = 10, .applies = writes_in_background,
     .help =
         "Buffers that a round cleans, as a multiple of recent demand: bgwriter_lru_multiplier"},
    {0},
};

#define ADD(text, format, ...) g_string_append_printf(text, format "\n", __VA_ARGS__)

char *pgbench_configuration(const struct pgbench_settings *settings, uint32_t clients)
{
    const uint32_t spare_connections = 10;
    uint64_t buffers_kib = settings->buffers_bytes / KIB;
    GString *text = g_string_new("");
    ADD(text, "max_connections = %" PRIu32, clients + spare_connections);
    ADD(text, "synchronous_commit = %s", settings->commit == STORE_COMMIT_SYNC ? "on" : "off");
    ADD(text, "shared_buffers = %" PRIu64 "kB", buffers_kib);
    /* The usual 64 MB for building an index would not fit under a small --memory. */
    ADD(text, "maintenance_work_mem = %" PRIu64 "kB", CLAMP(buffers_kib / 4, KIB, 64 * KIB));
    ADD(text, "wal_sync_method = %s", settings->sync_io ? "open_datasync" : "fdatasync");
    ADD(text, "checkpoint_timeout = %.0fs", fmax(settings->epoch_s, SHORTEST_TIMED_EPOCH_S));
    ADD(text, "max_wal_size = %" PRIu64 "MB", settings->epoch_journal_bytes / MIB);
    ADD(text, "checkpoint_completion_target = %s", settings->epoch_writes ? "0.9" : "0");
    ADD(text, "bgwriter_lru_maxpages = %" PRIu64,
        settings->background_writer ? settings->background_pages : 0);
    ADD(text, "bgwriter_delay = %.0fms", 1000 * settings->background_delay_s);
    ADD(text, "bgwriter_lru_multiplier = %g", settings->background_multiplier);
    return g_string_free(text, false);
}

/* fsync and full_page_writes stay on. The 0.6 s are three times wal_writer_delay. */
struct store_guarantee pgbench_guarantee(const void *settings)
{
    if (((const struct pgbench_settings *)settings)->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){
            true, STORE_LOSES_NOTHING,
            "Each commit waits until the WAL is synced. A power cut loses nothing."};
    return (struct store_guarantee){
        true, STORE_LOSES_RECENT,
        "Commits do not wait for the WAL. A power cut loses those of the last 0.6 s, or more if "
        "the disk falls behind, and the database recovers to a consistent state."};
}
