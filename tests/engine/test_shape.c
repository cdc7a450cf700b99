/*
 * Whatever the order of the keys, the sizes of the records and the pool, every put returns, and the
 * tree is neither tall nor empty. Also runs under the sanitizers.
 */
#include "engine/format/node.h"
#include "tests/engine/support/harness.h"

enum order {
    RISING,
    FALLING,
    SCATTERED,
    INWARDS,  /* from both ends in turn */
    OUTWARDS, /* from the middle */
    FALLING_RUNS_THAT_RISE,
    INTERLEAVED_STREAMS,
    ORDERS
};

enum size {
    SMALLEST,
    LARGEST,
    ANY,
    EXTREMES,
    SIZES
};

struct load {
    uint64_t seed;
    hail_options options;
    uint32_t count;
    enum order order;
    enum size key_size, value_size;
    bool differs_late; /* keys share a long start, so separators cannot be cut short */
    uint64_t payload_bytes;
};

/* Each gives every rank once, since the count is a power of two. */
static uint32_t rank_at(const struct load *load, uint32_t turn)
{
    const uint32_t count = load->count, run = 2U << load->seed % 4;
    switch (load->order) {
    case RISING:
        return turn;
    case FALLING:
        return count - 1 - turn;
    case SCATTERED:
        return (uint32_t)(turn * (random_mix(load->seed) | 1) % count);
    case INWARDS:
        return turn % 2 ? count - 1 - turn / 2 : turn / 2;
    case OUTWARDS:
        return turn % 2 ? count / 2 + turn / 2 : count / 2 - 1 - turn / 2;
    case FALLING_RUNS_THAT_RISE:
        return count - (turn / run + 1) * run + turn % run;
    default:
        return turn % run * (count / run) + turn / run;
    }
}

static size_t draw_size(struct random *random, enum size size, size_t least, size_t most)
{
    if (size == ANY)
        return least + random_below(random, most - least + 1);
    return size == LARGEST || (size == EXTREMES && random_below(random, 2)) ? most : least;
}

static void put_all(void *context, int process)
{
    (void)process;
    struct load *load = context;
    const uint32_t block_bytes = load->options.block_bytes;
    static uint8_t key[HAIL_MAX_KEY_BYTES(HAIL_MAX_BLOCK_BYTES)],
        value[HAIL_MAX_VALUE_BYTES(HAIL_MAX_BLOCK_BYTES)];
    struct random random = random_seeded(load->seed, 1);
    size_t start = load->differs_late ? HAIL_MAX_KEY_BYTES(block_bytes) / 2 : 0;
    hail_db *db = must_open(SIM_DATABASE, &load->options);
    for (uint32_t turn = 0; turn < load->count; turn++) {
        size_t key_bytes =
            draw_size(&random, load->key_size, start + 2, HAIL_MAX_KEY_BYTES(block_bytes));
        size_t value_bytes =
            draw_size(&random, load->value_size, 0, HAIL_MAX_VALUE_BYTES(block_bytes));
        random_fill(&random, key, key_bytes);
        random_fill(&random, value, value_bytes);
        memset(key, 'k', start);
        key[start] = (uint8_t)(rank_at(load, turn) >> 8);
        key[start + 1] = (uint8_t)rank_at(load, turn);
        assert_ok(db, hail_put(db, (hail_bytes){key, key_bytes}, (hail_bytes){value, value_bytes}));
        load->payload_bytes += key_bytes - min_u64(start, MAX_SHARED_BYTES) + value_bytes;
    }
    must_close(db);
}

static void check_shape(const struct load *load, const hail_integ_report *tree)
{
    assert_int_equal(tree->keys, load->count);
    for (uint32_t level = 1; level < tree->depth; level++) {
        if (tree->levels[level - 1].nodes < 2 * tree->levels[level].nodes)
            fail_msg("TEST_SEED=%" PRIu64 ": depth %u; level %u has %" PRIu64
                     " nodes over %" PRIu64,
                     load->seed, tree->depth, level, tree->levels[level].nodes,
                     tree->levels[level - 1].nodes);
    }
    /* Leaves may be half full. With long keys, half of each is also set aside for fences. */
    uint64_t worst = load->key_size == SMALLEST && !load->differs_late ? 4 : 8;
    uint64_t leaf_bytes = (tree->levels[0].nodes - 1) * tree->block_bytes;
    if (leaf_bytes > worst * (load->payload_bytes + ENTRY_BYTES * tree->keys) ||
        tree->free_blocks > 0)
        fail_msg("TEST_SEED=%" PRIu64 ": %" PRIu64 " bytes of leaves and %" PRIu64
                 " free blocks for %" PRIu64 " of records",
                 load->seed, leaf_bytes, tree->free_blocks, load->payload_bytes);
}

static void depth_and_fill_are_bounded(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 400)
    {
        struct random random = random_seeded(seed, 0);
        struct sim *sim = sim_new(&(struct sim_settings){.seed = seed});
        struct load load = {.seed = seed, .options = tiny_options(sim)};
        load.options.journal = HAIL_JOURNAL_OFF;
        load.options.block_bytes <<= random_below(&random, 8) == 0 ? random_below(&random, 6) : 0;
        load.options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * load.options.block_bytes
                                  << random_below(&random, 2) * 4;
        load.options.journal_buffer_bytes =
            (uint64_t)HAIL_MIN_JOURNAL_BUFFER_BLOCKS * load.options.block_bytes;
        load.count = (load.options.block_bytes > 4096 ? 64U : 256U) << random_below(&random, 3);
        load.order = (enum order)random_below(&random, ORDERS);
        load.key_size = (enum size)random_below(&random, SIZES);
        load.value_size = (enum size)random_below(&random, SIZES);
        load.differs_late = random_below(&random, 3) == 0;
        if (!sim_run(sim, 1, put_all, &load))
            fail_msg("TEST_SEED=%" PRIu64 ": a put never returned", seed);
        hail_db *db = must_open(SIM_DATABASE, &load.options);
        hail_integ_report tree = must_be_sound(db);
        check_shape(&load, &tree);
        must_close(db);
        sim_free(sim);
    }
}

/* The path from the root is longer than the pool has frames that a descent leaves alone. */
static void a_deep_tree_grows_in_the_smallest_pool(void **state)
{
    (void)state;
    for (enum order order = RISING; order <= SCATTERED; order++) {
        struct sim *sim = sim_new(&(struct sim_settings){.seed = order});
        struct load load = {.options = tiny_options(sim),
                            .count = 8192 / (uint32_t)slowdown(),
                            .order = order,
                            .key_size = LARGEST,
                            .value_size = LARGEST};
        assert_true(sim_run(sim, 1, put_all, &load));
        hail_db *db = must_open(SIM_DATABASE, &load.options);
        hail_integ_report tree = must_be_sound(db);
        check_shape(&load, &tree);
        must_close(db);
        sim_free(sim);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_and_fill_are_bounded),
        cmocka_unit_test(a_deep_tree_grows_in_the_smallest_pool),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
