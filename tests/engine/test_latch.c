/* Latches, slots and the gate, alone. Also runs under the sanitizers. */
#include "tests/engine/support/rig.h"

enum {
    PROCESSES = 4,
    TURNS = 20
};

/* Two numbers that every writer keeps equal, with a step between them. */
struct pair {
    struct bench bench;
    struct latch latch;
    uint64_t first, second;
    int torn_reads_caught;
};

static void add_to_both(struct pair *pair)
{
    uint64_t sum = pair->first + 1;
    SHARED_STEP();
    pair->first = sum;
    sim_sleep(pair->bench.sim, 1000);
    pair->second = sum;
}

static void write_or_read(void *context, int process)
{
    struct pair *pair = context;
    struct rig rig;
    rig_join(&rig, &pair->bench, process == 0);
    for (int turn = 0; turn < TURNS && process > 0; turn++) {
        assert_done(&rig, latch_acquire(&rig.member, &pair->latch, LATCH_FRAME));
        add_to_both(pair);
        latch_release(&rig.member, &pair->latch, LATCH_FRAME);
        sim_sleep(pair->bench.sim, 2000);
    }
    for (int turn = 0; turn < 10 * TURNS && process == 0; turn++) {
        uint64_t version = 0;
        assert_done(&rig, latch_read(&rig.member, &pair->latch, LATCH_FRAME, &version));
        uint64_t first = pair->first;
        sim_sleep(pair->bench.sim, 3000);
        bool is_torn = first != pair->second;
        assert_false(is_torn && latch_unchanged(&pair->latch, version));
        pair->torn_reads_caught += is_torn;
    }
    rig_leave(&rig);
}

static void writers_take_turns_and_readers_find_them_out(void **state)
{
    (void)state;
    int caught = 0;
    FOR_SEEDS(seed, 100)
    {
        struct pair pair = {.bench = bench_new(seed, SIM_AT_SOME_STEPS, false)};
        assert_true(sim_run(pair.bench.sim, PROCESSES, write_or_read, &pair));
        assert_int_equal(pair.second, (PROCESSES - 1) * TURNS);
        caught += pair.torn_reads_caught;
        bench_free(&pair.bench);
    }
    assert_true(caught > 0);
}

struct room {
    struct bench bench;
    int inside, closures;
};

static void enter_or_close(void *context, int process)
{
    struct room *room = context;
    struct rig rig;
    rig_join(&rig, &room->bench, false);
    assert_true(member_slot_index(&rig.member) < members_slots_used(&rig.member));
    for (int turn = 0; turn < TURNS; turn++) {
        bool closes = (turn + process) % 4 == 0;
        assert_done(&rig, closes ? gate_close(&rig.gate) : gate_enter(&rig.gate));
        int *ours = closes ? &room->closures : &room->inside;
        ++*ours;
        sim_sleep(room->bench.sim, 20000);
        assert_int_equal(room->closures, closes);
        assert_true(!closes || room->inside == 0);
        --*ours;
        (closes ? gate_open : gate_leave)(&rig.gate);
    }
    rig_leave(&rig);
}

static void nobody_is_inside_a_closed_gate_and_every_slot_is_counted(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 300)
    {
        struct room room = {.bench = bench_new(seed, SIM_AT_SOME_STEPS, false)};
        assert_true(sim_run(room.bench.sim, PROCESSES, enter_or_close, &room));
        bench_free(&room.bench);
    }
}

struct death {
    struct bench bench;
    struct latch latch;
    enum activity activity;
};

static void die_holding_the_latch(void *context, int process)
{
    (void)process;
    struct death *death = context;
    struct rig rig;
    rig_join(&rig, &death->bench, false);
    assert_done(&rig, latch_acquire(&rig.member, &death->latch, LATCH_EPOCH));
    member_raise(&rig.member, death->activity);
}

static int take_after_a_death_in(enum activity activity, bool slot_is_reused)
{
    struct death death = {.bench = bench_new(1, SIM_AT_CALLS, false), .activity = activity};
    struct rig heir, newcomer;
    rig_join(&heir, &death.bench, false);
    assert_true(sim_run(death.bench.sim, 1, die_holding_the_latch, &death));
    if (slot_is_reused) {
        rig_join(&newcomer, &death.bench, false);
        member_raise(&newcomer.member, CHANGING);
    }
    int result = latch_acquire(&heir.member, &death.latch, LATCH_EPOCH);
    assert_code(member_check_running(&heir.member), result);
    if (result == HAIL_OK && !slot_is_reused)
        assert_done(&heir, gate_close(&heir.gate));
    bench_free(&death.bench);
    return result;
}

static void only_a_death_in_a_change_or_a_sync_stops_the_others(void **state)
{
    (void)state;
    assert_code(take_after_a_death_in(IN_GATE, false), HAIL_OK);
    assert_code(take_after_a_death_in(CHANGING, false), HAIL_ERECOVER);
    assert_code(take_after_a_death_in(SYNCING_DATABASE, false), HAIL_ERECOVER);
}

static void a_newcomer_is_not_mistaken_for_the_dead(void **state)
{
    (void)state;
    assert_code(take_after_a_death_in(IN_GATE, true), HAIL_OK);
}

static void wait_out_of_order(struct rig *rig)
{
    struct latch frame = {0}, epoch = {0};
    assert_done(rig, latch_acquire(&rig->member, &frame, LATCH_FRAME));
    assert_done(rig, latch_acquire(&rig->member, &epoch, LATCH_EPOCH));
}

static void wait_for_a_second_frame(struct rig *rig)
{
    struct latch frames[2] = {0};
    assert_done(rig, latch_acquire(&rig->member, &frames[0], LATCH_FRAME));
    assert_done(rig, latch_acquire(&rig->member, &frames[1], LATCH_FRAME));
}

static void close_the_gate_from_inside(struct rig *rig)
{
    assert_done(rig, gate_enter(&rig->gate));
    assert_done(rig, gate_close(&rig->gate));
}

static void the_lock_order_is_asserted(void **state)
{
    (void)state;
    assert_breaks_rule("the lock order", wait_out_of_order);
    assert_breaks_rule("the lock order", wait_for_a_second_frame);
    assert_breaks_rule("the lock order", close_the_gate_from_inside);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writers_take_turns_and_readers_find_them_out),
        cmocka_unit_test(nobody_is_inside_a_closed_gate_and_every_slot_is_counted),
        cmocka_unit_test(only_a_death_in_a_change_or_a_sync_stops_the_others),
        cmocka_unit_test(a_newcomer_is_not_mistaken_for_the_dead),
        cmocka_unit_test(the_lock_order_is_asserted),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
