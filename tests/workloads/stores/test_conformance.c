/* Every adapter keeps the promises of store.h. Also runs under the sanitizers. */
#include "tests/workloads/stores/fixture.h"
#include "workloads/stores/hailstone_store.h"
#include "workloads/support/clock.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static enum store_status put_text(struct store *store, const char *key, const char *value)
{
    return store_put(store, text_bytes(key), text_bytes(value));
}

/* ---- Against a model: keys and values of any bytes, up to the limits. ---- */

enum {
    MODEL_KEYS = 700,
    MODEL_STEPS = 4000,
};

struct model_pair {
    unsigned char key[STORE_KEY_MAX];
    unsigned char value[STORE_VALUE_MAX];
    size_t key_size, value_size;
    bool present;
};

struct model {
    struct model_pair pairs[MODEL_KEYS]; /* Sorted by key. */
    size_t count;
    size_t next; /* What a scan should visit next. */
    size_t visits_left;
};

static int compare_keys(const void *left, const void *right)
{
    const struct model_pair *a = left;
    const struct model_pair *b = right;
    int order = memcmp(a->key, b->key, a->key_size < b->key_size ? a->key_size : b->key_size);
    return order != 0 ? order : (a->key_size > b->key_size) - (a->key_size < b->key_size);
}

/* Few different bytes give shared prefixes; these are the ones that engines treat specially. */
static size_t random_bytes(struct random *random, unsigned char *bytes, size_t least, size_t most)
{
    static const unsigned char alphabet[] = {0, 1, '0', '1', '9', '.', '"', 'k', 0x80, 0xff};
    uint64_t shape = random_below(random, 10);
    size_t size = shape == 0 ? most : least + random_below(random, shape == 1 ? most - least : 5);
    for (size_t i = 0; i < size; i++)
        bytes[i] = alphabet[random_below(random, sizeof alphabet)];
    return size;
}

static void choose_keys(struct model *model, struct random *random)
{
    for (size_t i = 0; i < MODEL_KEYS; i++)
        model->pairs[i].key_size = random_bytes(random, model->pairs[i].key, 1, STORE_KEY_MAX);
    qsort(model->pairs, MODEL_KEYS, sizeof model->pairs[0], compare_keys);
    for (size_t i = 0; i < MODEL_KEYS; i++)
        if (i == 0 || compare_keys(&model->pairs[i], &model->pairs[model->count - 1]) != 0)
            model->pairs[model->count++] = model->pairs[i];
}

static void assert_same(struct store_bytes bytes, const void *data, size_t size)
{
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, data, size);
}

static void skip_absent(struct model *model)
{
    while (model->next < model->count && !model->pairs[model->next].present)
        model->next++;
}

static bool visit_expected(void *context, struct store_bytes key, struct store_bytes value)
{
    struct model *model = context;
    skip_absent(model);
    assert_true(model->next < model->count && model->visits_left > 0);
    const struct model_pair *pair = &model->pairs[model->next++];
    assert_same(key, pair->key, pair->key_size);
    assert_same(value, pair->value, pair->value_size);
    return --model->visits_left > 0;
}

static void assert_scan(struct store *store, struct model *model, size_t first, size_t visits)
{
    struct store_bytes from = {model->pairs[first].key, first ? model->pairs[first].key_size : 0};
    model->next = first;
    model->visits_left = visits;
    assert_ok(store, store_scan(store, from, visit_expected, model));
    skip_absent(model);
    assert_true(model->visits_left == 0 || model->next == model->count);
}

static void take_step(struct store *store, struct model *model, struct random *random)
{
    size_t index = random_below(random, model->count);
    struct model_pair *pair = &model->pairs[index];
    struct store_bytes key = {pair->key, pair->key_size};
    struct store_bytes value = {0};
    uint64_t choice = random_below(random, 10);
    if (choice < 4) {
        pair->value_size = random_bytes(random, pair->value, 0, STORE_VALUE_MAX);
        pair->present = true;
        assert_ok(store,
                  store_put(store, key, (struct store_bytes){pair->value, pair->value_size}));
    } else if (choice < 5) {
        pair->present = false;
        assert_ok(store, store_delete(store, key));
    } else if (choice < 9) {
        assert_status(store, store_get(store, key, &value),
                      pair->present ? STORE_OK : STORE_MISSING);
        if (pair->present)
            assert_same(value, pair->value, pair->value_size);
    } else {
        assert_scan(store, model, index, 1 + random_below(random, 40));
    }
    assert_ok(store, store_boundary(store));
}

static void test_matches_a_model_through_maintenance_and_reopening(void **state)
{
    (void)state;
    struct store_config config = engine_config("a b:c,d'e\"f`g`");
    config.settings.batch = 7;
    struct random random = random_seeded(1, 0);
    struct model *model = g_malloc0(sizeof *model);
    choose_keys(model, &random);

    struct store store;
    assert_ok(&store, store_create(&store, &config, NULL));
    assert_scan(&store, model, 0, SIZE_MAX);
    for (int step = 1; step <= MODEL_STEPS; step++) {
        take_step(&store, model, &random);
        if (step == MODEL_STEPS / 4)
            assert_ok(&store, store_checkpoint(&store));
        if (step == MODEL_STEPS / 2)
            assert_ok(&store, store_maintain(&store));
    }
    struct store_stats stats;
    assert_ok(&store, store_finish(&store, &stats));
    assert_in_range(stats.database_bytes, 10 * KIB, 64 * MIB);
    assert_true(stats.counter_count > 0);
    assert_int_equal(stats.journal_bytes > 100 * KIB, strcmp(store.engine->name, "lmdb") != 0);

    assert_ok(&store, store_reopen(&store, &config, NULL));
    assert_scan(&store, model, 0, SIZE_MAX);
    assert_ok(&store, store_finish(&store, NULL));
    free(model);
}

/* ---- Transactions. ---- */

static enum store_status write_then_end(struct store *store, void *context)
{
    struct store_bytes value = {0};
    enum store_status status = put_text(store, "new", "inside");
    if (status == STORE_OK)
        status = store_delete(store, text_bytes("old"));
    if (status != STORE_OK)
        return status;
    assert_status(store, store_get(store, text_bytes("old"), &value), STORE_MISSING);
    assert_ok(store, store_get(store, text_bytes("new"), &value));
    assert_same(value, "inside", strlen("inside"));
    return *(const enum store_status *)context;
}

static void test_an_abort_undoes_the_transaction_but_not_its_batch(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    config.settings.batch = 100;
    struct store store;
    assert_ok(&store, store_create(&store, &config, NULL));
    assert_ok(&store, put_text(&store, "old", "before"));

    enum store_status ending = STORE_ABORTED;
    assert_status(&store, store_transact(&store, STORE_AS_CONFIGURED, write_then_end, &ending),
                  STORE_ABORTED);
    assert_stored(&store, "old", "before");
    assert_stored(&store, "new", NULL);

    ending = STORE_OK;
    assert_ok(&store, store_transact(&store, STORE_DURABLE, write_then_end, &ending));
    assert_stored(&store, "old", NULL);
    assert_stored(&store, "new", "inside");
    assert_ok(&store, store_finish(&store, NULL));
}

enum {
    COUNTING_WORKERS = 4,
    INCREMENTS = 100,
};

static enum store_status read_number(struct store *store, const char *key, int *number)
{
    struct store_bytes value = {0};
    enum store_status status = store_get(store, text_bytes(key), &value);
    *number = 0;
    if (status == STORE_OK)
        memcpy(number, value.data, sizeof *number);
    return status == STORE_MISSING ? STORE_OK : status;
}

/* Keeps two counters equal; with a NULL context, only checks that they are. */
static enum store_status count_twice(struct store *store, void *context)
{
    int left = 0;
    int right = 0;
    enum store_status status = read_number(store, "left", &left);
    (void)sched_yield(); /* Invites a conflict. */
    if (status == STORE_OK)
        status = read_number(store, "right", &right);
    if (status != STORE_OK || left != right)
        return status == STORE_OK ? STORE_ABORTED : status;
    if (!context)
        return STORE_OK;
    left++;
    struct store_bytes value = {&left, sizeof left};
    status = store_put(store, text_bytes("left"), value);
    return status == STORE_OK ? store_put(store, text_bytes("right"), value) : status;
}

static bool count_and_check(struct store *store, unsigned index)
{
    char key[32];
    for (int i = 0; i < INCREMENTS; i++) {
        (void)snprintf(key, sizeof key, "worker %u put %d", index, i);
        if (store_transact(store, STORE_AS_CONFIGURED, count_twice, store) != STORE_OK ||
            store_transact(store, STORE_AS_CONFIGURED, count_twice, NULL) != STORE_OK ||
            put_text(store, key, "done") != STORE_OK || store_boundary(store) != STORE_OK)
            return false;
    }
    return true;
}

static void count_with(const struct store_config *config)
{
    struct store store;
    assert_ok(&store, store_create(&store, config, NULL));
    assert_int_equal(run_workers(config, COUNTING_WORKERS, count_and_check), 0);
    int total = 0;
    assert_ok(&store, read_number(&store, "right", &total));
    assert_int_equal(total, COUNTING_WORKERS * INCREMENTS);
    assert_stored(&store, "worker 3 put 99", "done"); /* Published by detaching. */
    assert_ok(&store, store_finish(&store, NULL));
}

static void test_concurrent_transactions_are_serializable(void **state)
{
    (void)state;
    struct store_config config = engine_config("async");
    config.settings.batch = 3;
    count_with(&config);
}

static void test_the_same_with_every_setting_changed(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    struct store_settings *settings = &config.settings;
    settings->commit = STORE_COMMIT_SYNC;
    settings->journal = STORE_JOURNAL_NOBEFORE;
    settings->full_block_writes = true;
    settings->block_size_bytes = 16 * KIB;
    settings->journal_buffer_bytes = 1 * MIB;
    hailstone_settings(settings)->options.journal_switch_bytes = 1 * MIB;
    settings->epoch_s = 1;
    hailstone_settings(settings)->background_writer = true;
    if (store_engine(settings)->capabilities & STORE_HAS_JOURNAL_FS)
        memcpy(config.journal_directory, engine_config("journal").directory, PATH_MAX);
    count_with(&config);
}

/* ---- Statistics. ---- */

static void test_waiting_times_never_fall_while_an_engine_works_alone(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    struct store store;
    struct store_stats before;
    struct store_stats after;
    assert_ok(&store, store_create(&store, &config, NULL));
    assert_ok(&store, store_read_stats(&store, &before));
    assert_ok(&store, put_text(&store, "key", "for the timer to sync"));
    if (before.has_waits)
        clock_sleep_until_ns(clock_now_ns() + 500 * NS_PER_MS);
    assert_ok(&store, store_read_stats(&store, &after));
    assert_true(after.write_wait_ns >= before.write_wait_ns);
    assert_true(after.sync_wait_ns >= before.sync_wait_ns);
    assert_true(after.lock_wait_ns >= before.lock_wait_ns);
    assert_ok(&store, store_finish(&store, NULL));
}

/* ---- Refusals. ---- */

static void test_never_creates_over_a_store_or_opens_a_missing_one(void **state)
{
    (void)state;
    struct store_config config = engine_config("db");
    struct store store;
    assert_status(&store, store_reopen(&store, &config, NULL), STORE_FAILED);
    assert_contains(store_error(&store), store.engine->name);

    assert_ok(&store, store_create(&store, &config, NULL));
    assert_ok(&store, put_text(&store, "key", "kept"));
    assert_ok(&store, store_finish(&store, NULL));
    assert_status(&store, store_create(&store, &config, NULL), STORE_FAILED);
    assert_ok(&store, store_reopen(&store, &config, NULL));
    assert_stored(&store, "key", "kept");
    assert_ok(&store, store_finish(&store, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_matches_a_model_through_maintenance_and_reopening),
        scratch_test(test_an_abort_undoes_the_transaction_but_not_its_batch),
        scratch_test(test_concurrent_transactions_are_serializable),
        scratch_test(test_the_same_with_every_setting_changed),
        scratch_test(test_waiting_times_never_fall_while_an_engine_works_alone),
        scratch_test(test_never_creates_over_a_store_or_opens_a_missing_one),
    };
    return run_on_every_engine(tests, G_N_ELEMENTS(tests));
}
