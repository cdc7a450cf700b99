/* The sizes and settings of crash scenarios. All are tiny, so that rare events come often. */
#include "engine/sim/scenario.h"

#include "engine/sim/support.h"

struct scenario scenario_plain(uint64_t seed)
{
    hail_options options = hail_default_options();
    options.journal = HAIL_JOURNAL_BEFORE;
    options.block_bytes = 4096;
    options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * options.block_bytes;
    options.journal_buffer_bytes = 32 * (uint64_t)options.block_bytes;
    options.journal_switch_bytes = 1 << 20;
    options.epoch_journal_bytes = 128 << 10;
    options.epoch_spread = false;
    return (struct scenario){.machine = {.seed = seed, .keep_log = true},
                             .options = options,
                             .processes = 2,
                             .updates_per_process = 60,
                             .keys_per_process = 100,
                             .transaction_percent = 5,
                             .rounds = 1,
                             .fault = SIM_POWER_CUT};
}

static void vary_options(hail_options *options, struct dice *dice)
{
    uint64_t block_bytes = HAIL_MIN_BLOCK_BYTES
                           << (dice_percent(dice, 75) ? 0 : dice_below(dice, 3));
    options->block_bytes = (uint32_t)block_bytes;
    options->pool_bytes = (HAIL_MIN_POOL_BLOCKS * block_bytes) << dice_below(dice, 3);
    options->journal_buffer_bytes = (HAIL_MIN_JOURNAL_BUFFER_BLOCKS * block_bytes)
                                    << dice_below(dice, 3);
    options->journal_switch_bytes = (uint64_t)HAIL_MIN_JOURNAL_SWITCH_BYTES << dice_below(dice, 6);
    options->epoch_journal_bytes = (16 * block_bytes) << dice_below(dice, 6);
    options->epoch_interval_ms = UINT64_C(10) << dice_below(dice, 8);
    options->flush_interval_ms = 2U << dice_below(dice, 6);
    options->background_delay_ms = 2;
    options->background_max_blocks = dice_percent(dice, 30) ? 4 : 0;
    options->epoch_sorted = dice_percent(dice, 70);
    options->epoch_spread = dice_percent(dice, 50);
    options->sync_io = dice_percent(dice, 50);
    options->full_block_writes = dice_percent(dice, 50);
    options->sync_commit = dice_percent(dice, 50);
    options->direct = dice_percent(dice, 20);
    options->portable |= dice_percent(dice, 20);
    options->journal_keep = dice_percent(dice, 10);
    options->journal_directory = dice_percent(dice, 30) ? SIM_OTHER_DIRECTORY : NULL;
    options->journal_zeroing = dice_percent(dice, 80);
    options->async_io = dice_percent(dice, 35);
    options->journal_compression = dice_percent(dice, 35) ? HAIL_CODEC_LZ4 : HAIL_CODEC_NONE;
    options->epoch_ignores_images = dice_percent(dice, 20);
}

struct scenario scenario_varied(uint64_t seed)
{
    struct dice dice = {.seed = ~seed};
    struct scenario scenario = scenario_plain(seed);
    vary_options(&scenario.options, &dice);
    bool large_sectors = !scenario.options.direct && dice_percent(&dice, 25);
    scenario.machine.direct_alignment_bytes = large_sectors ? 4096 : 0;
    scenario.machine.fs_block_bytes = scenario.options.block_bytes;
    scenario.machine.no_fallocate = dice_percent(&dice, 20);
    scenario.machine.keep_log = false;
    scenario.processes = 1 + (int)dice_below(&dice, 5);
    scenario.updates_per_process = (40 + (int)dice_below(&dice, 100)) / scenario.processes;
    scenario.keys_per_process = (60 << dice_below(&dice, 4)) / scenario.processes;
    scenario.transaction_percent = (int)dice_below(&dice, 4) * 12;
    scenario.chore_percent = 1 + (int)dice_below(&dice, 6);
    scenario.rounds = 10;
    scenario.from_creation = dice_percent(&dice, 10);
    scenario.disturb_recoveries = true;
    scenario.sequels = true;
    scenario.machine.switching = dice_percent(&dice, 90) ? SIM_AT_SOME_STEPS : SIM_AT_CALLS;
    scenario.helpers = dice_percent(&dice, 75);
    scenario.watcher = dice_percent(&dice, 25);
    scenario.machine.no_io_uring = dice_percent(&dice, 30);
    if (dice_percent(&dice, 30)) {
        scenario.large_value_percent = 5 + (int)dice_below(&dice, 30);
        scenario.options.journal_buffer_bytes = 128 * (uint64_t)scenario.options.block_bytes;
    }
    if (dice_percent(&dice, 20))
        scenario.options.eviction = (hail_eviction)dice_below(&dice, HAIL_EVICTION_COUNT);
    return scenario;
}
