/* The kv workload: its records, its distribution, that its check can fail, and a run on every
 * engine. */
#include "tests/workloads/stores/fixture.h"
#include "workloads/kv/phases.h"
#include "workloads/stores/settings.h"

#include <math.h>
#include <stdlib.h>

enum {
    RECORDS = 1000,
};

static void test_any_changed_byte_spoils_a_value(void **state)
{
    (void)state;
    static struct kv_values values;
    unsigned char value[STORE_VALUE_MAX];
    struct store_bytes bytes = {value, 40};
    uint64_t number = 0;
    uint64_t version = 0;
    kv_values_init(&values, bytes.size, 0, 1);
    kv_make_value(&values, 77, 5, value);
    assert_true(kv_read_value(&values, bytes, &number, &version) && number == 77 && version == 5);
    for (size_t i = 0; i < bytes.size; i++) {
        value[i] ^= 1;
        assert_false(kv_read_value(&values, bytes, &number, &version));
        value[i] ^= 1;
    }
    assert_false(kv_read_value(&values, (struct store_bytes){value, 39}, &number, &version));
}

static void test_values_have_the_zeros_asked_for(void **state)
{
    (void)state;
    static struct kv_values values;
    unsigned char value[1000];
    for (int percent = 0; percent <= 90; percent += 30) {
        int zeros = 0;
        kv_values_init(&values, sizeof value, percent, 1);
        kv_make_value(&values, 77, 5, value);
        for (size_t i = 0; i < sizeof value; i++)
            zeros += value[i] == 0;
        assert_in_range(zeros, 10 * percent, 10 * percent + 30);
    }
}

static void test_zipf_follows_its_law(void **state)
{
    (void)state;
    const int draws = 200000;
    const double skews[] = {0, 0.5, 0.99};
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++) {
        struct zipf zipf = zipf_prepare(RECORDS, skews[i]);
        struct random random = random_seeded(1, i);
        int counts[RECORDS] = {0};
        for (int draw = 0; draw < draws; draw++) {
            uint64_t rank = zipf_draw(&zipf, &random);
            assert_in_range(rank, 0, RECORDS - 1);
            counts[rank]++;
        }
        double excess = 0; /* Of the drawn cumulative distribution over the exact one. */
        for (int rank = 0; rank < RECORDS; rank++) {
            excess += (double)counts[rank] / draws - pow(rank + 1, -skews[i]) / zipf.total_weight;
            assert_true(fabs(excess) < 0.025);
        }
    }
}

static void work_alone(struct trial *trial, bool (*work)(struct worker *, struct failure *))
{
    static struct histogram latencies[WORKLOAD_LATENCIES_MAX];
    _Atomic uint64_t counts[WORKLOAD_COUNTS_MAX] = {0};
    atomic_bool stop = false;
    struct worker worker = {.trial = trial,
                            .store = trial->store,
                            .counts = counts,
                            .latencies = latencies,
                            .stop = &stop};
    struct failure why;
    assert_succeeds(work(&worker, &why));
    assert_int_equal(counts[KV_OPERATIONS], RECORDS);
}

static void assert_check_fails(struct trial *trial, const char *reason)
{
    struct failure why;
    assert_false(kv_verify(trial, NULL, &why));
    assert_contains(why.text, reason);
}

static void test_the_check_finds_what_an_engine_could_get_wrong(void **state)
{
    (void)state;
    const struct kv_settings settings = {
        .records = RECORDS, .value_bytes = 100, .update_percent = 50, .zipf = 0.99};
    struct store_config config = {.settings = store_default_settings("lmdb"), .directory = "."};
    struct store store;
    struct failure why;
    struct kv_shared *shared = g_malloc0(sizeof *shared);
    struct trial trial = {.settings = &settings, .workers = 1, .shared = shared, .store = &store};
    kv_values_init(&shared->values, settings.value_bytes, 0, 1);
    shared->popularity = zipf_prepare(RECORDS, settings.zipf);
    assert_ok(&store, store_create(&store, &config, NULL));
    work_alone(&trial, kv_fill_in_order);
    work_alone(&trial, kv_fill_at_random);
    work_alone(&trial, kv_read_at_random);
    work_alone(&trial, kv_scan);
    work_alone(&trial, kv_mix);
    assert_succeeds(kv_verify(&trial, NULL, &why));

    uint64_t hottest = kv_scattered_number(0);
    struct kv_key digits = kv_key(hottest);
    struct store_bytes key = {&digits, sizeof digits};
    unsigned char value[STORE_VALUE_MAX];
    for (uint64_t stale = 0; stale <= 1; stale++) {
        kv_make_value(&shared->values, hottest, stale, value);
        assert_ok(&store,
                  store_put(&store, key, (struct store_bytes){value, settings.value_bytes}));
        assert_check_fails(&trial, "lost an update");
    }
    kv_make_value(&shared->values, hottest + 1, 0, value);
    assert_ok(&store, store_put(&store, key, (struct store_bytes){value, settings.value_bytes}));
    assert_check_fails(&trial, "a wrong value");
    assert_ok(&store, store_delete(&store, key));
    assert_check_fails(&trial, "2000 records were stored, but 1999 are there");
    assert_ok(&store, store_finish(&store, NULL));
    free(shared);
}

static void test_a_run_scores_five_phases(void **state)
{
    (void)state;
    const char *engine = store_engine_names[engine_config("fs").settings.engine];
    struct outcome outcome =
        RUN_PROGRAM("--workload", "kv", "--engine", engine, "--records", "3001", "--workers", "3",
                    "--fs", "fs", "--json", "--no-plot");
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    const json_t *run = json_array_get(json_object_get(outcome.json, "runs"), 0);
    assert_true(json_is_true(json_object_get(run, "verified")));
    const json_t *metrics = json_object_get(run, "metrics");
    size_t ranked = 0;
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const json_t *metric = json_array_get(metrics, i);
        ranked +=
            json_is_true(json_object_get(metric, "rank")) && json_get_real(metric, "value") > 0;
    }
    assert_int_equal(ranked, 5);
    outcome_free(&outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_changed_byte_spoils_a_value),
        cmocka_unit_test(test_values_have_the_zeros_asked_for),
        cmocka_unit_test(test_zipf_follows_its_law),
        scratch_test(test_the_check_finds_what_an_engine_could_get_wrong),
    };
    const struct CMUnitTest runs[] = {scratch_test(test_a_run_scores_five_phases)};
    return cmocka_run_group_tests(tests, NULL, NULL) +
           run_on_every_engine(runs, G_N_ELEMENTS(runs));
}
