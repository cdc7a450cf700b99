/* The engines' options. One applies only where it changes what the chosen engine does. */
#include "workloads/stores/settings.h"

static const char *const engine_names[] = {
    [STORE_HAILSTONE] = "hailstone", [STORE_LMDB] = "lmdb", [STORE_SQLITE] = "sqlite",
    [STORE_ROCKSDB] = "rocksdb",     [STORE_GTM] = "gtm",   NULL,
};
static const char *const journal_names[] = {"before", "nobefore", "off", NULL};
static const char *const commit_names[] = {"async", "sync", NULL};
static const char *const epoch_order_names[] = {"sorted", "unsorted", NULL};
static const char *const epoch_writes_names[] = {"spread", "at-once", NULL};

static bool has(const struct store_settings *settings, enum store_capability capability)
{
    return (store_engine(settings->engine)->capabilities & capability) != 0;
}

static bool journals_with(const struct store_settings *settings, enum store_capability capability)
{
    return has(settings, capability) && settings->journal != STORE_JOURNAL_OFF;
}

static bool batch_applies(const void *values)
{
    return has(values, STORE_HAS_BATCH);
}

static bool buffers_apply(const void *values)
{
    return has(values, STORE_HAS_BUFFERS);
}

static bool block_size_applies(const void *values)
{
    return has(values, STORE_HAS_BLOCK_SIZE);
}

static bool direct_applies(const void *values)
{
    return has(values, STORE_HAS_DIRECT);
}

static bool full_block_writes_apply(const void *values)
{
    return has(values, STORE_HAS_FULL_BLOCK_WRITES);
}

static bool journal_applies(const void *values)
{
    return has(values, STORE_HAS_JOURNAL_MODES);
}

static bool sync_io_applies(const void *values)
{
    return journals_with(values, STORE_HAS_SYNC_IO);
}

static bool journal_tuning_applies(const void *values)
{
    return journals_with(values, STORE_HAS_JOURNAL_TUNING);
}

static bool generations_apply(const void *values)
{
    return journals_with(values, STORE_HAS_GENERATIONS);
}

static bool write_policy_applies(const void *values)
{
    return has(values, STORE_HAS_WRITE_POLICY);
}

static bool background_tuning_applies(const void *values)
{
    const struct store_settings *settings = values;
    return write_policy_applies(values) && settings->background_writer;
}

const struct setting store_settings_table[] = {
    {CHOICE_SETTING("engine", struct store_settings, engine), .choices = engine_names,
     .preset = "hailstone", .help = "Storage engine"},
    {CHOICE_SETTING("journal", struct store_settings, journal), .choices = journal_names,
     .preset = "before", .applies = journal_applies,
     .help = "Journal before-images and updates, updates only, or nothing"},
    {SWITCH_SETTING("sync-io", struct store_settings, sync_io), .preset = "off",
     .applies = sync_io_applies,
     .help = "Write the journal with O_DIRECT and O_DSYNC, not through the page cache"},
    {SWITCH_SETTING("full-block-writes", struct store_settings, full_block_writes), .preset = "off",
     .applies = full_block_writes_apply,
     .help = "Write whole filesystem blocks, not only the bytes in use"},
    {CHOICE_SETTING("commit", struct store_settings, commit), .choices = commit_names,
     .preset = "async", .help = "Whether each update outside a transaction waits for the disk"},
    {SIZE_SETTING("buffers", struct store_settings, buffers_bytes), .preset = "256M", .min = MIB,
     .max = 1024 * GIB, .applies = buffers_apply,
     .help = "Shared buffer pool, or a peer's cache; half of --memory under a cap"},
    {SWITCH_SETTING("direct", struct store_settings, direct), .preset = "off",
     .applies = direct_applies, .help = "Direct I/O for the database file"},
    {SIZE_SETTING("block-size", struct store_settings, block_size_bytes), .preset = "4k",
     .min = 4 * KIB, .max = 32 * KIB, .applies = block_size_applies,
     .help = "Database block, a power of two"},
    {SIZE_SETTING("journal-buffer", struct store_settings, journal_buffer_bytes), .preset = "8M",
     .min = 64 * KIB, .max = GIB, .applies = journal_tuning_applies,
     .help = "Shared buffer through which the journal is written"},
    {SIZE_SETTING("journal-switch", struct store_settings, journal_switch_bytes), .preset = "256M",
     .min = MIB, .applies = generations_apply,
     .help = "Size at which the journal switches to a new generation"},
    {SWITCH_SETTING("journal-keep", struct store_settings, journal_keep), .preset = "off",
     .applies = generations_apply,
     .help = "Keep the journal generations that recovery no longer needs"},
    {SWITCH_SETTING("journal-zeroing", struct store_settings, journal_zeroing), .preset = "on",
     .applies = generations_apply,
     .help = "Write zeros ahead of small commits, so that their syncs carry only data"},
    {SECONDS_SETTING("epoch", struct store_settings, epoch_s), .preset = "300s", .min = 0.01,
     .max = 32767, .applies = journal_tuning_applies,
     .help = "Longest time between epochs (checkpoints)"},
    {SIZE_SETTING("epoch-size", struct store_settings, epoch_journal_bytes), .preset = "1G",
     .min = MIB, .applies = write_policy_applies, .help = "Most journal between epochs"},
    {CHOICE_SETTING("epoch-order", struct store_settings, epoch_order),
     .choices = epoch_order_names, .preset = "sorted", .applies = write_policy_applies,
     .help = "Whether an epoch writes its blocks in file order"},
    {CHOICE_SETTING("epoch-writes", struct store_settings, epoch_writes),
     .choices = epoch_writes_names, .preset = "spread", .applies = write_policy_applies,
     .help = "Whether an epoch spreads its writes over the interval"},
    {SWITCH_SETTING("background-writer", struct store_settings, background_writer), .preset = "off",
     .applies = write_policy_applies, .help = "Write dirty blocks ahead of the need for buffers"},
    {SECONDS_SETTING("background-delay", struct store_settings, background_delay_s),
     .preset = "200ms", .min = 0.001, .max = 60, .applies = background_tuning_applies,
     .help = "Pause between rounds of background writing"},
    {COUNT_SETTING("background-pages", struct store_settings, background_pages), .preset = "100",
     .min = 1, .max = 1e9, .applies = background_tuning_applies,
     .help = "Most blocks that one round writes"},
    {REAL_SETTING("background-multiplier", struct store_settings, background_multiplier),
     .preset = "2", .min = 0.01, .max = 100, .applies = background_tuning_applies,
     .help = "Buffers that a round cleans, as a multiple of recent demand"},
    {COUNT_SETTING("batch", struct store_settings, batch), .preset = "1", .min = 1,
     .applies = batch_applies,
     .help = "Starts or operations in each transaction of LMDB and SQLite"},
    {0},
};

struct store_settings store_default_settings(enum store_kind engine)
{
    struct store_settings settings = {0};
    settings_preset(store_settings_table, &settings);
    settings.engine = engine;
    return settings;
}
