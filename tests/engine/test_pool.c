/* The pool alone: views, eviction, the write-ahead rule and deaths. Also runs under the sanitizers.
 */
#include "engine/format/edit.h"
#include "engine/pool/flush.h"
#include "tests/engine/support/rig.h"

enum {
    BLOCKS = 3 * POOL_WAYS,
    TURNS = 60
};

/* Each block is a free node, whose link counts its changes. */
static uint32_t *counter_in(const struct view *view)
{
    return &((struct node *)view->block)->link;
}

static void log_and_release(struct rig *rig, const struct view *view, uint32_t counter)
{
    uint64_t position = 0;
    assert_done(rig, change_log(&rig->pool, view, 1, &step_record, &position));
    node_format_free((struct node *)view->block, counter);
    view_release(&rig->pool, view);
}

static void add_blocks(struct rig *rig, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct view view;
        assert_done(rig, change_add_block(&rig->pool, CAN_FAIL, &view));
        log_and_release(rig, &view, 0);
    }
}

static struct view latch_block(struct rig *rig, uint32_t number)
{
    struct view view;
    do
        assert_done(rig, pool_view(&rig->pool, number, HEAT_LEAF, &view));
    while (!view_try_latch(&rig->pool, &view));
    return view;
}

static void increment(struct rig *rig, uint32_t number)
{
    assert_done(rig, gate_enter(&rig->gate));
    struct view view = latch_block(rig, number);
    log_and_release(rig, &view, *counter_in(&view) + 1);
    gate_leave(&rig->gate);
}

static uint32_t counter_of(struct rig *rig, uint32_t number)
{
    for (;;) {
        struct view view;
        assert_done(rig, pool_view(&rig->pool, number, HEAT_SCAN, &view));
        uint32_t counter = *counter_in(&view), found = view.block->number;
        if (view_is_valid(&view)) {
            assert_int_equal(found, number);
            return counter;
        }
    }
}

struct story {
    struct bench bench;
    uint64_t seed;
    uint32_t finished[BLOCKS + 1];
};

enum {
    READER,
    READ_ONLY_READER,
    FIRST_WRITER,
    PROCESSES = FIRST_WRITER + 2
};

/* Readers evict too, and must never see less than what was finished before they looked. */
static void read_or_write(void *context, int process)
{
    struct story *story = context;
    struct random random = random_seeded(story->seed, (uint64_t)process);
    struct rig rig;
    rig_join(&rig, &story->bench, process == READ_ONLY_READER);
    for (int turn = 0; turn < TURNS; turn++) {
        uint32_t number = 1 + (uint32_t)random_below(&random, BLOCKS);
        uint32_t least = story->finished[number];
        if (process < FIRST_WRITER) {
            assert_true(counter_of(&rig, number) >= least);
        } else {
            increment(&rig, number);
            story->finished[number]++;
        }
    }
    rig_leave(&rig);
}

static bool run_story(uint64_t seed, enum sim_switching switching, enum sim_fault fault)
{
    struct story story = {.bench = bench_new(seed, switching, false), .seed = seed};
    struct rig rig;
    rig_join(&rig, &story.bench, false);
    add_blocks(&rig, BLOCKS);
    sim_arm_for(story.bench.sim, READER, fault, 1 + seed);
    assert_true(sim_run(story.bench.sim, PROCESSES, read_or_write, &story));
    bool struck = sim_fault_has_struck(story.bench.sim);
    for (uint32_t number = 1; number <= BLOCKS; number++)
        assert_int_equal(counter_of(&rig, number), story.finished[number]);
    bench_free(&story.bench);
    return struck;
}

static void no_change_is_lost_among_evictions(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 100)
    {
        run_story(seed, SIM_AT_SOME_STEPS, SIM_NO_FAULT);
    }
}

static void a_reader_may_die_at_any_step_of_a_miss_or_an_eviction(void **state)
{
    (void)state;
    for (uint64_t moment = 0; moment < 600; moment += slowdown())
        assert_true(run_story(moment, SIM_AT_EVERY_STEP, SIM_KILL_ONE));
}

/* True if it was a miss. */
static bool use(struct rig *rig, uint32_t number, enum heat heat)
{
    struct view view;
    uint64_t misses = rig->os.counters->pool_misses;
    assert_done(rig, pool_view(&rig->pool, number, heat, &view));
    return rig->os.counters->pool_misses > misses;
}

/* The misses in the last of many laps round `count` blocks, with a scan between any two uses. */
static unsigned misses_of_a_loop(struct rig *rig, uint32_t first, uint32_t count, bool scans)
{
    unsigned misses = 0;
    for (uint32_t turn = 0; turn < 100 * count; turn++) {
        misses = (turn % count > 0 ? misses : 0) + use(rig, first + turn % count, HEAT_LEAF);
        for (uint32_t step = 0; scans && step < 3; step++)
            use(rig, BLOCKS - (3 * turn + step) % (BLOCKS / 2), HEAT_SCAN);
    }
    return misses;
}

static void eviction_keeps_what_is_used_often_and_forgets_in_time(void **state)
{
    (void)state;
    struct bench bench = bench_new(1, SIM_AT_CALLS, false);
    struct rig rig;
    rig_join(&rig, &bench, false);
    add_blocks(&rig, BLOCKS);
    assert_int_equal(misses_of_a_loop(&rig, 1, 10, true), 0);
    assert_int_equal(misses_of_a_loop(&rig, 11, 10, true), 0);
    /* By recency alone, every one of these would miss. */
    assert_in_range(misses_of_a_loop(&rig, 1, 20, false), 4, 12);
    bench_free(&bench);
}

static void the_count_of_dirty_frames_follows_changes_and_writes(void **state)
{
    (void)state;
    struct bench bench = bench_new(1, SIM_AT_CALLS, false);
    struct random random = random_seeded(1, 0);
    struct rig rig;
    rig_join(&rig, &bench, false);
    add_blocks(&rig, BLOCKS);
    for (int turn = 0; turn < 500; turn++) {
        uint32_t number = 1 + (uint32_t)random_below(&random, BLOCKS);
        if (turn % 2 == 0)
            increment(&rig, number);
        else
            use(&rig, number, HEAT_LEAF);
        uint64_t dirty[POOL_WAYS];
        hail_statistics statistics = {0};
        pool_report(&rig.pool, &statistics);
        assert_int_equal(statistics.pool_dirty_blocks, flush_list_dirty(&rig.pool, dirty));
    }
    bench_free(&bench);
}

static void eviction_ends_a_view_unless_its_frame_is_kept(void **state)
{
    (void)state;
    struct bench bench = bench_new(1, SIM_AT_CALLS, false);
    struct rig rig;
    rig_join(&rig, &bench, false);
    add_blocks(&rig, BLOCKS);
    for (int keeps = false; keeps <= true; keeps++) {
        struct view view;
        assert_done(&rig, pool_view(&rig.pool, 1, HEAT_SCAN, &view));
        if (keeps)
            pool_keep(&rig.pool, view.frame);
        for (uint32_t turn = 0; turn < 4 * BLOCKS; turn++)
            use(&rig, 2 + turn % (BLOCKS - 1), HEAT_LEAF);
        assert_int_equal(view_is_valid(&view), keeps);
    }
    bench_free(&bench);
}

static void a_block_is_written_after_its_image_and_record_are_synced(void **state)
{
    (void)state;
    struct bench bench = bench_new(1, SIM_AT_CALLS, false);
    struct rig rig;
    rig_join(&rig, &bench, false);
    add_blocks(&rig, 1);
    change_take_images(&rig.pool, true, journal_end(&rig.journal));
    increment(&rig, 1);
    increment(&rig, 1);
    assert_int_equal(rig.os.counters->before_images, 1);

    struct view view;
    assert_true(pool_try_view(&rig.pool, 1, &view) && frame_is_dirty(view.frame));
    assert_done(&rig, flush_frame(&rig.pool, view.frame, HAIL_FOR_EVICTION));
    assert_true(view_is_valid(&view) && !frame_is_dirty(view.frame));
    size_t count = 0;
    const struct sim_event *events = sim_log(bench.sim, &count);
    const struct sim_event *last = &events[count - 1];
    assert_true(last[-2].file == HAIL_FILE_JOURNAL && last[-2].action == SIM_WRITE);
    assert_true(last[-1].file == HAIL_FILE_JOURNAL && last[-1].action == SIM_SYNC);
    assert_true(last[0].file == HAIL_FILE_DATABASE && last[0].action == SIM_WRITE);
    bench_free(&bench);
}

static void change_without_an_image(struct rig *rig)
{
    add_blocks(rig, 1);
    change_take_images(&rig->pool, true, journal_end(&rig->journal));
    assert_done(rig, gate_enter(&rig->gate));
    struct view view = latch_block(rig, 1);
    uint64_t position = 0;
    assert_done(rig, journal_append(&rig->journal, &step_record, &position));
    change_stamp(&rig->pool, &view, position);
    view_release(&rig->pool, &view);
    assert_done(rig, flush_frame(&rig->pool, view.frame, HAIL_FOR_EVICTION));
}

static void change_outside_the_gate(struct rig *rig)
{
    add_blocks(rig, 1);
    latch_block(rig, 1);
}

static void stamp_out_of_order(struct rig *rig)
{
    add_blocks(rig, 2);
    assert_done(rig, gate_enter(&rig->gate));
    struct view view = latch_block(rig, 2);
    change_stamp(&rig->pool, &view, 1);
}

static void the_rules_of_a_change_are_asserted(void **state)
{
    (void)state;
    assert_breaks_rule("image first", change_without_an_image);
    assert_breaks_rule("only inside the gate", change_outside_the_gate);
    assert_breaks_rule("journal order is change order", stamp_out_of_order);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_change_is_lost_among_evictions),
        cmocka_unit_test(a_reader_may_die_at_any_step_of_a_miss_or_an_eviction),
        cmocka_unit_test(eviction_keeps_what_is_used_often_and_forgets_in_time),
        cmocka_unit_test(the_count_of_dirty_frames_follows_changes_and_writes),
        cmocka_unit_test(eviction_ends_a_view_unless_its_frame_is_kept),
        cmocka_unit_test(a_block_is_written_after_its_image_and_record_are_synced),
        cmocka_unit_test(the_rules_of_a_change_are_asserted),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
