/*
 * Seeded operations on hailstone, each compared with LMDB and a model, in a pool that evicts all
 * the time. Also runs under the sanitizers.
 *
 * Processes that share a database end their keys with their own number. So they share every leaf,
 * and yet each knows what its own keys must hold.
 */
#include "tests/engine/support/oracle.h"

#include <unistd.h>

enum {
    MOST_BLOCKS_PER_VALUE = 3,
    OPERATIONS = 4000,
    OPERATIONS_PER_PHASE = 700
};

struct plan {
    uint64_t seed;
    int processes;
    struct sim *sim;
    hail_options options;
    size_t max_key_bytes;
};

struct player {
    const struct plan *plan;
    int process;
    struct random random;
    hail_db *db;
    struct oracle *oracle;
    uint64_t delete_percent;
    uint8_t key[HAIL_MAX_KEY_BYTES(HAIL_MAX_BLOCK_BYTES)];
    uint8_t value[MOST_BLOCKS_PER_VALUE * HAIL_MAX_BLOCK_BYTES];
};

static uint64_t below(struct player *player, uint64_t bound)
{
    return random_below(&player->random, bound);
}

/* Mostly small, and often at the very limit. */
static size_t draw_size(struct player *player, size_t limit)
{
    uint64_t kind = below(player, 10);
    return kind == 0 ? limit - below(player, 2) : below(player, kind < 4 ? limit + 1 : 12);
}

/* A key that is there, one that shares a prefix with such a key, or a new one. */
static hail_bytes draw_key(struct player *player, uint64_t known_percent)
{
    static const uint8_t awkward[] = {0, 1, 'a', 0x7f, 0x80, 0xff};
    const struct entry *known =
        oracle_entry(player->oracle, below(player, oracle_count(player->oracle)));
    if (known != NULL && below(player, 100) < known_percent)
        return known->key;

    size_t size = draw_size(player, player->plan->max_key_bytes - 1);
    size_t shared = 0;
    if (known != NULL && below(player, 4) != 0) {
        shared = known->key.size - 1 - below(player, below(player, 2) ? known->key.size : 1);
        memcpy(player->key, known->key.data, shared);
        size = min_u64(shared + size, player->plan->max_key_bytes - 1);
    }
    bool few_letters = below(player, 2) == 0;
    for (size_t i = shared; i < size; i++)
        player->key[i] = few_letters ? awkward[below(player, G_N_ELEMENTS(awkward))]
                                     : (uint8_t)below(player, 256);
    player->key[size] =
        player->plan->processes > 1 ? (uint8_t)player->process : (uint8_t)below(player, 3);
    return (hail_bytes){player->key, size + 1};
}

static hail_bytes draw_value(struct player *player)
{
    uint64_t block_bytes = player->plan->options.block_bytes;
    size_t size = below(player, 25) == 0 ? below(player, MOST_BLOCKS_PER_VALUE * block_bytes)
                                         : draw_size(player, HAIL_MAX_VALUE_BYTES(block_bytes));
    if (below(player, 2) == 0)
        random_fill(&player->random, player->value, size);
    else
        memset(player->value, 'v', size); /* values that recur are stored once */
    return (hail_bytes){player->value, size};
}

static void expect(struct player *player, int result, struct entry got, const struct entry *wanted)
{
    bool right = wanted == NULL ? result == HAIL_ENOTFOUND
                                : result == HAIL_OK && compare_bytes(got.key, wanted->key) == 0 &&
                                      compare_bytes(got.value, wanted->value) == 0;
    if (!right)
        fail_msg("TEST_SEED=%" PRIu64 ": a wrong answer: %s (%s)", player->plan->seed,
                 hail_strerror(result), hail_message(player->db));
}

static void update(struct player *player)
{
    if (below(player, 100) < player->delete_percent) {
        hail_bytes key = draw_key(player, 90);
        int result = hail_delete(player->db, key);
        assert_code(result, oracle_delete(player->oracle, key) ? HAIL_OK : HAIL_ENOTFOUND);
    } else {
        hail_bytes key = draw_key(player, 20);
        hail_bytes value = draw_value(player);
        assert_ok(player->db, hail_put(player->db, key, value));
        oracle_put(player->oracle, key, value);
    }
}

static void get(struct player *player)
{
    struct entry got = {.key = draw_key(player, 60)};
    int result = hail_get(player->db, got.key, &got.value);
    expect(player, result, got, oracle_find(player->oracle, AT, got.key));
}

static bool is_foreign(const struct player *player, hail_bytes key)
{
    return player->plan->processes > 1 && byte_at(key, key.size - 1) != player->process;
}

/* Moves from `*at` to the nearest of the player's own keys. False if there is none. */
static bool move(struct player *player, hail_cursor *cursor, enum relation relation, hail_bytes *at)
{
    int (*step)(hail_cursor *, hail_bytes *, hail_bytes *) =
        relation == BEFORE ? hail_cursor_previous : hail_cursor_next;
    struct entry got = {0};
    int result = relation == AT_OR_AFTER ? hail_cursor_seek(cursor, *at, &got.key, &got.value)
                                         : step(cursor, &got.key, &got.value);
    while (result == HAIL_OK && is_foreign(player, got.key))
        result = step(cursor, &got.key, &got.value);
    const struct entry *wanted = oracle_find(player->oracle, relation, *at);
    expect(player, result, got, wanted);
    if (wanted != NULL)
        *at = wanted->key;
    return wanted != NULL;
}

/* Wanders both ways, while the keys around the cursor change. */
static void scan(struct player *player)
{
    hail_cursor *cursor = NULL;
    assert_ok(player->db, hail_cursor_open(player->db, &cursor));
    hail_bytes at = draw_key(player, 50);
    bool going = move(player, cursor, AT_OR_AFTER, &at);
    uint64_t forward_percent = below(player, 3) * 50;
    for (uint64_t steps = below(player, 20); going && steps > 0; steps--) {
        enum relation relation = below(player, 100) < forward_percent ? AFTER : BEFORE;
        going = move(player, cursor, relation, &at) || player->plan->processes == 1;
        if (below(player, 8) == 0)
            update(player);
        if (below(player, 100) < player->delete_percent / 4 && oracle_delete(player->oracle, at))
            assert_ok(player->db, hail_delete(player->db, at));
    }
    hail_cursor_close(cursor);
}

static void operate(struct player *player)
{
    uint64_t kind = below(player, 100);
    if (kind < 65)
        update(player);
    else if (kind < 94)
        get(player);
    else
        scan(player);
}

static void transact(struct player *player)
{
    hail_db *db = player->db;
    assert_ok(db, hail_begin(db, HAIL_NOSYNC | (below(player, 8) == 0 ? HAIL_EXCLUSIVE : 0)));
    oracle_begin(player->oracle);
    for (uint64_t count = below(player, 25); count > 0; count--)
        operate(player);
    int result = HAIL_ECONFLICT;
    if (below(player, 4) == 0)
        hail_abort(db);
    else if ((result = hail_commit(db)) != HAIL_ECONFLICT || player->plan->processes == 1)
        assert_ok(db, result);
    oracle_end(player->oracle, result == HAIL_OK);
}

static void compare_everything(struct player *player)
{
    hail_cursor *cursor = NULL;
    assert_ok(player->db, hail_cursor_open(player->db, &cursor));
    hail_bytes at = {"", 1};
    size_t count = 0;
    for (bool more = move(player, cursor, AT_OR_AFTER, &at); more; count++)
        more = move(player, cursor, AFTER, &at);
    hail_cursor_close(cursor);
    assert_int_equal(count, oracle_count(player->oracle));
    uint64_t keys = must_be_sound(player->db).keys;
    assert_true(player->plan->processes > 1 ? keys >= count : keys == count);
}

static void play(void *context, int process)
{
    const struct plan *plan = context;
    char path[64], lmdb_path[64];
    snprintf(path, sizeof path, "%s%" PRIu64 ".db", plan->sim ? SIM_DIRECTORY "/" : "", plan->seed);
    snprintf(lmdb_path, sizeof lmdb_path, "%" PRIu64 "-%d.lmdb", plan->seed, process);
    struct player player = {
        .plan = plan,
        .process = process,
        .random = random_seeded(plan->seed, (uint64_t)process),
        .db = must_open(path, &plan->options),
        .oracle = oracle_new(plan->max_key_bytes <= LMDB_MAX_KEY_BYTES ? lmdb_path : NULL)};

    for (int i = 0; i < OPERATIONS; i++) {
        static const uint64_t delete_percents[] = {5, 15, 85, 30, 95, 10};
        player.delete_percent = delete_percents[i / OPERATIONS_PER_PHASE];
        if (below(&player, 30) == 0)
            transact(&player);
        else
            operate(&player);
        if (below(&player, 1500) == 0)
            assert_ok(player.db, hail_reorg(player.db, NULL));
        if (plan->sim != NULL)
            assert_ok(player.db, hail_tick(player.db));
    }
    compare_everything(&player);
    assert_true(statistics_of(player.db).blocks_written_by_client > 0);
    must_close(player.db);
    player.db = must_open(path, &plan->options);
    compare_everything(&player);
    must_close(player.db);
    oracle_free(player.oracle);
}

static struct plan plan_for(uint64_t seed, int processes, struct sim *sim)
{
    static const uint32_t block_sizes[] = {4096, 1024, 4096, 2048, 32768, 1024, 8192};
    struct plan plan = {seed, processes, sim, tiny_options(sim), 0};
    uint64_t block_bytes = block_sizes[seed % G_N_ELEMENTS(block_sizes)];
    plan.options.block_bytes = (uint32_t)block_bytes;
    plan.options.pool_bytes = HAIL_MIN_POOL_BLOCKS * block_bytes;
    plan.options.journal_buffer_bytes = 128 * block_bytes;
    plan.options.journal_switch_bytes = 512 * block_bytes;
    plan.options.epoch_journal_bytes = 256 * block_bytes;
    plan.options.portable |= seed % 3 == 1;
    plan.options.eviction = (hail_eviction)(seed % HAIL_EVICTION_COUNT);
    plan.max_key_bytes = HAIL_MAX_KEY_BYTES(block_bytes);
    if (seed % G_N_ELEMENTS(block_sizes) == 0)
        plan.max_key_bytes = LMDB_MAX_KEY_BYTES;
    return plan;
}

static void on_the_simulated_machine(uint64_t seed, int processes)
{
    struct sim *sim = sim_new(&(struct sim_settings){.seed = seed});
    struct plan plan = plan_for(seed, processes, sim);
    if (processes == 1)
        play(&plan, 0);
    else
        assert_true(sim_run(sim, processes, play, &plan));
    sim_free(sim);
}

static void one_process_agrees(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 56) on_the_simulated_machine(seed, 1);
}

static void interleaved_processes_agree(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 14) on_the_simulated_machine(seed, 3);
}

/* Without a journal nothing waits for the disk, so the processes race at full speed. */
static void real_processes_agree(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 7)
    {
        struct plan plan = plan_for(seed, 4, NULL);
        plan.options.journal = seed % 7 == 1 ? HAIL_JOURNAL_BEFORE : HAIL_JOURNAL_OFF;
        run_children(plan.processes, play, &plan);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        scratch_test(one_process_agrees),
        scratch_test(interleaved_processes_agree),
        scratch_test(real_processes_agree),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
