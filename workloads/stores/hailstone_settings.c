/* hailstone's options. A row of ENGINE_SETTING sets a field of hail_options, and has the default
 * that hail_default_options() gives that field. */
#include "workloads/stores/hailstone_store.h"
#include "workloads/stores/settings.h"

#include <math.h>

#define ENGINE_SETTING(option, kind, result_key, field)                                            \
    FOREIGN_SETTING(option, SETTING_##kind, result_key, struct hailstone_settings, options.field)

static const char *const epoch_orders[] = {[false] = "unsorted", [true] = "sorted", NULL};
static const char *const epoch_paces[] = {[false] = "at-once", [true] = "spread", NULL};
static const char *const epoch_images[] = {[false] = "counted", [true] = "ignored", NULL};
static const char *const codecs[] = {[HAIL_CODEC_NONE] = "none", [HAIL_CODEC_LZ4] = "lz4", NULL};

#define EVICTION_NAME(constant, name) [constant] = #name,
static const char *const evictions[] = {HAIL_EVICTIONS(EVICTION_NAME) NULL};

static bool takes_images(const struct setting *setting, const void *settings)
{
    (void)setting;
    return ((const struct store_settings *)settings)->journal == STORE_JOURNAL_BEFORE;
}

static bool writes_in_background(const struct setting *setting, const void *settings)
{
    (void)setting;
    return hailstone_settings(settings)->background_writer;
}

const struct setting hailstone_table[] = {
    {SHARED_SETTING("journal")},
    {SHARED_SETTING("sync-io")},
    {SHARED_SETTING("full-block-writes")},
    {SHARED_SETTING("commit")},
    {SHARED_SETTING("buffers")},
    {ENGINE_SETTING("eviction", CHOICE, "eviction", eviction), .choices = evictions,
     .help = "Which block leaves a full pool"},
    {SHARED_SETTING("direct")},
    {SHARED_SETTING("async-io")},
    {SHARED_SETTING("block-size")},
    {SHARED_SETTING("journal-buffer")},
    {ENGINE_SETTING("journal-switch", SIZE, "journal_switch_bytes", journal_switch_bytes),
     .min = MIB, .applies = store_is_journaled,
     .help = "Size at which the journal switches to a new generation"},
    {ENGINE_SETTING("journal-keep", SWITCH, "journal_keep", journal_keep),
     .applies = store_is_journaled,
     .help = "Keep the journal generations that recovery no longer needs"},
    {ENGINE_SETTING("journal-zeroing", SWITCH, "journal_zeroing", journal_zeroing),
     .applies = store_is_journaled,
     .help = "Write zeros ahead of small commits, so that their syncs carry only data"},
    {ENGINE_SETTING("journal-compression", CHOICE, "journal_compression", journal_compression),
     .choices = codecs, .applies = store_is_journaled,
     .help = "Compress each write to the journal"},
    {SHARED_SETTING("epoch")},
    {ENGINE_SETTING("epoch-size", SIZE, "epoch_journal_bytes", epoch_journal_bytes), .min = MIB,
     .help = "Most journal between epochs"},
    {ENGINE_SETTING("epoch-images", CHOICE, "epoch_images", epoch_ignores_images),
     .choices = epoch_images, .applies = takes_images,
     .help = "Whether before-images count towards --epoch-size. Counted, they bring on epochs, "
             "which bring more of them"},
    {ENGINE_SETTING("epoch-order", CHOICE, "epoch_order", epoch_sorted), .choices = epoch_orders,
     .help = "Whether an epoch writes its blocks in file order"},
    {ENGINE_SETTING("epoch-writes", CHOICE, "epoch_writes", epoch_spread), .choices = epoch_paces,
     .help = "Whether an epoch spreads its writes over the interval"},
    {SWITCH_SETTING("background-writer", struct hailstone_settings, background_writer),
     .help = "Write dirty blocks ahead of the need for buffers"},
    {ENGINE_SETTING("background-delay", SECONDS, "background_delay_s", background_delay_ms),
     .min = 0.001, .max = 60, .applies = writes_in_background,
     .help = "Pause between rounds of background writing"},
    /* The engine's default of 0 is --background-writer off. */
    {ENGINE_SETTING("background-pages", COUNT, "background_pages", background_max_blocks),
     .preset = "100", .min = 1, .max = 1e9, .applies = writes_in_background,
     .help = "Most blocks that one round writes"},
    {ENGINE_SETTING("background-multiplier", REAL, "background_multiplier", background_multiplier),
     .min = 0.01, .max = 100, .applies = writes_in_background,
     .help = "Buffers that a round cleans, as a multiple of recent demand"},
    {0},
};

struct hailstone_settings *hailstone_settings(const struct store_settings *settings)
{
    return store_own_settings(settings, &hailstone_engine);
}

void hailstone_preset(void *own_settings)
{
    ((struct hailstone_settings *)own_settings)->options = hail_default_options();
}

hail_options hailstone_options(const struct store_settings *settings)
{
    static const hail_journal_mode journal_modes[] = {
        [STORE_JOURNAL_BEFORE] = HAIL_JOURNAL_BEFORE,
        [STORE_JOURNAL_NOBEFORE] = HAIL_JOURNAL_NOBEFORE,
        [STORE_JOURNAL_OFF] = HAIL_JOURNAL_OFF,
    };
    hail_options options = hailstone_settings(settings)->options;
    options.journal = journal_modes[settings->journal];
    options.sync_commit = settings->commit == STORE_COMMIT_SYNC;
    options.sync_io = settings->sync_io;
    options.full_block_writes = settings->full_block_writes;
    options.direct = settings->direct;
    options.async_io = settings->async_io;
    options.pool_bytes = settings->buffers_bytes;
    options.block_bytes = (uint32_t)settings->block_size_bytes;
    options.journal_buffer_bytes = settings->journal_buffer_bytes;
    options.epoch_interval_ms = (uint64_t)llround(1000 * settings->epoch_s);
    if (!hailstone_settings(settings)->background_writer)
        options.background_max_blocks = 0;
    return options;
}
