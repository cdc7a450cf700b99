/* The options' defaults and limits. */
#include "engine/format/batch.h"
#include "engine/os/error.h"

#include <stdlib.h>

#define MIB (UINT64_C(1) << 20)
#define MAX_POOL_BLOCKS (UINT64_C(1) << 31)
#define MAX_JOURNAL_SWITCH_BYTES (UINT64_C(1) << 40)

hail_options hail_default_options(void)
{
    const char *portable = getenv("HAIL_PORTABLE");
    return (hail_options){
        .portable = portable != NULL && strcmp(portable, "1") == 0,
        .block_bytes = 4096,
        .journal = HAIL_JOURNAL_UNCHANGED,
        .journal_zeroing = true,
        .epoch_sorted = true,
        .epoch_spread = true,
        .pool_bytes = 256 * MIB,
        .journal_buffer_bytes = 8 * MIB,
        .journal_switch_bytes = 256 * MIB,
        .epoch_journal_bytes = 1024 * MIB,
        .epoch_interval_ms = 300000,
        .flush_interval_ms = 200,
        .background_delay_ms = 200,
        .background_multiplier = 2,
    };
}

static int check_range(hail_error *error, const char *what, uint64_t bytes, uint64_t least,
                       uint64_t most)
{
    if (bytes >= least && bytes <= most)
        return HAIL_OK;
    return FAIL_INTO(error, HAIL_EINVAL, "the %s must be from %llu to %llu bytes, not %llu", what,
                     (unsigned long long)least, (unsigned long long)most,
                     (unsigned long long)bytes);
}

int hail_check_options(const hail_options *options, hail_error *error)
{
    if (options == NULL)
        return HAIL_OK;
    uint64_t block = options->block_bytes;
    TRY(check_range(error, "block size", block, HAIL_MIN_BLOCK_BYTES, HAIL_MAX_BLOCK_BYTES));
    if ((block & (block - 1)) != 0)
        return FAIL_INTO(error, HAIL_EINVAL, "the block size must be a power of two, not %u",
                         options->block_bytes);
    TRY(check_range(error, "buffer pool", options->pool_bytes, HAIL_MIN_POOL_BLOCKS * block,
                    MAX_POOL_BLOCKS * block));
    TRY(check_range(error, "journal buffer", options->journal_buffer_bytes,
                    HAIL_MIN_JOURNAL_BUFFER_BLOCKS * block, MAX_JOURNAL_BUFFER_BYTES));
    TRY(check_range(error, "journal switch size", options->journal_switch_bytes,
                    HAIL_MIN_JOURNAL_SWITCH_BYTES, MAX_JOURNAL_SWITCH_BYTES));
    if ((unsigned)options->journal > HAIL_JOURNAL_UNCHANGED)
        return FAIL_INTO(error, HAIL_EINVAL, "unknown journal mode %d", (int)options->journal);
    if ((unsigned)options->journal_compression > HAIL_CODEC_LZ4)
        return FAIL_INTO(error, HAIL_EINVAL, "unknown journal compression %d",
                         (int)options->journal_compression);
    if ((unsigned)options->eviction >= HAIL_EVICTION_COUNT)
        return FAIL_INTO(error, HAIL_EINVAL, "unknown eviction policy %d", (int)options->eviction);
    if (options->epoch_journal_bytes == 0 || options->epoch_interval_ms == 0)
        return FAIL_INTO(error, HAIL_EINVAL, "the interval between epochs cannot be zero");
    if (!(options->background_multiplier >= 0))
        return FAIL_INTO(error, HAIL_EINVAL, "the background multiplier cannot be negative");
    return HAIL_OK;
}
