/* YCSB's definitions, its files, and our check of its data. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/stores/settings.h"
#include "workloads/support/file.h"
#include "workloads/ycsb/client.h"

#include <math.h>
#include <stdlib.h>

enum {
    DRAWS = 400000
};

static struct ycsb_spec spec_of(const char *workload, const char *properties)
{
    struct ycsb_spec spec;
    struct failure why;
    assert_succeeds(
        ycsb_spec_read(&(struct ycsb_settings){workload, properties, NULL}, &spec, NULL, &why));
    return spec;
}

static void assert_share(double count, double expected)
{
    double deviation = sqrt(expected * (1 - expected) / DRAWS);
    if (fabs(count / DRAWS - expected) > 5 * deviation)
        fail_msg("a share of %g, not %g", count / DRAWS, expected);
}

static void assert_key(const char *properties, uint64_t record, const char *expected)
{
    struct ycsb_spec spec = spec_of("a", properties);
    struct dataset dataset = {.spec = &spec};
    struct store_bytes key = generated_dataset.key(&dataset, record);
    assert_int_equal(key.size, strlen(expected));
    assert_memory_equal(key.data, expected, key.size);
}

static void keys_and_records_are_ycsbs(void **state)
{
    (void)state;
    assert_key(NULL, 0, "user6284781860667377211");
    assert_key(NULL, 1, "user8517097267634966620");
    assert_key(NULL, 2, "user1820151046732198393");
    assert_key("insertorder=ordered,zeropadding=5", 42, "user00042");
    struct ycsb_spec spec = spec_of("a", NULL);
    struct dataset_size size;
    struct failure why;
    assert_succeeds(generated_dataset.measure(NULL, &spec, &size, &why));
    assert_int_equal(size.largest_value_bytes, 1140);
}

static void the_six_have_their_shares(void **state)
{
    (void)state;
    static const double shares[][YCSB_OPERATIONS] = {
        {0.5, 0.5}, {0.95, 0.05}, {1}, {0.95, 0, 0.05}, {0, 0, 0.05, 0.95}, {0.5, 0, 0, 0, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        struct ycsb_spec spec = spec_of((const char[]){(char)('a' + i), 0}, NULL);
        struct chooser chooser = chooser_prepare(&spec, 1000);
        double counts[YCSB_OPERATIONS] = {0};
        for (int draw = 0; draw < DRAWS; draw++)
            counts[choose_operation(&spec, &chooser)]++;
        for (int operation = 0; operation < YCSB_OPERATIONS; operation++)
            assert_share(counts[operation], shares[i][operation]);
    }
}

/* How many draws fall on the records from `first` up to `end`. */
static double count_draws(const char *properties, uint64_t loaded, uint64_t existing,
                          uint64_t first, uint64_t end)
{
    struct ycsb_spec spec = spec_of("c", properties);
    struct chooser chooser = chooser_prepare(&spec, loaded);
    double count = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        uint64_t record = choose_record(&spec, &chooser, existing);
        assert_true(record < existing);
        count += record >= first && record < end;
    }
    return count;
}

static void each_distribution_has_its_hot_records(void **state)
{
    (void)state;
    uint64_t hottest = ycsb_hash(0) % 1000001;
    assert_share(count_draws(NULL, 1000000, 1000000, hottest, hottest + 1), 0.03778);
    /* 1 / (the sum of r^-0.99 up to 2,000), and it is the newest insert. */
    assert_share(count_draws("requestdistribution=latest", 1000, 2000, 1999, 2000), 0.1180);
    assert_share(count_draws("requestdistribution=hotspot", 1000, 1000, 0, 200), 0.8);
    assert_share(count_draws("requestdistribution=uniform", 1000, 2000, 0, 100), 0.1);
    assert_share(count_draws("requestdistribution=sequential", 1000, 1000, 0, 100), 0.1);
    assert_share(count_draws("requestdistribution=exponential,exponential.frac=0.1", 100000, 100000,
                             90000, 100000),
                 0.95);
}

static bool read_text(const char *text, size_t size, struct ycsb_spec *spec, GStrv *idle,
                      struct failure *why)
{
    (void)remove("workload"); /* replacing it would take a sync */
    assert_true(g_file_set_contents("workload", text, (gssize)size, NULL));
    return ycsb_spec_read(&(struct ycsb_settings){.ycsb = "workload"}, spec, idle, why);
}

static const char typed[] =
    "\xef\xbb\xbf# a comment \\\r\n  ! another\r\n\r\nRecordCount : 5,000 \r\n"
    "operationcount 7\r\nreadproportion = \\\r\n   0.25\r\ntable=t\r\njdbc.url=x";

static void a_file_is_read_as_java_reads_it(void **state)
{
    (void)state;
    struct ycsb_spec spec;
    g_auto(GStrv) idle = strv_new();
    struct failure why;
    assert_succeeds(read_text(typed, strlen(typed), &spec, &idle, &why));
    assert_int_equal(spec.records, 5000);
    assert_int_equal(spec.operations, 7);
    assert_true(spec.proportions[YCSB_READ] == 0.25 && spec.requests == YCSB_UNIFORM);
    assert_true(g_strv_length(idle) == 2 && strv_has(idle, "table") && strv_has(idle, "jdbc.url"));
}

static void what_cannot_be_honoured_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"readproportoin=1", "did you mean readproportion"},
        {"insertstart=5", "insertstart=5"},
        {"insertcount=5", "insertcount=5"},
        {"fieldlengthdistribution=histogram", "fieldlengthdistribution"},
        {"workload=site.ycsb.workloads.TimeSeriesWorkload", "TimeSeriesWorkload"},
        {"readproportion=50%", "readproportion"},
        {"readproportion=0\nupdateproportion=0", "are 0"},
        {"# nothing", "no properties"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ycsb_spec spec;
        struct failure why;
        assert_false(read_text(cases[i][0], strlen(cases[i][0]), &spec, NULL, &why));
        assert_contains(why.text, cases[i][1]);
    }
}

static void a_fuzzed_file_is_refused_or_usable(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    int refused = 0;
    for (int round = 0; round < 1500; round++) {
        char text[sizeof typed];
        memcpy(text, typed, sizeof text);
        for (uint64_t edits = 1 + random_below(&random, 3); edits > 0; edits--)
            random_fill(&random, &text[random_below(&random, sizeof text - 1)], 1);
        struct ycsb_spec spec;
        struct failure why;
        if (read_text(text, sizeof text - 1, &spec, NULL, &why))
            assert_true(spec.records > 0 && ycsb_share(&spec, YCSB_READ) <= 1);
        else
            refused++;
    }
    assert_in_range(refused, 300, 1400);
}

struct bench {
    struct store store;
    struct trial trial;
    struct worker worker;
    _Atomic uint64_t counts[WORKLOAD_COUNTS_MAX];
    struct histogram latencies[WORKLOAD_LATENCIES_MAX];
    atomic_bool stop;
};

static void the_check_finds_a_stale_or_damaged_record(void **state)
{
    static const struct ycsb_settings settings = {"a", "recordcount=1,operationcount=50", NULL};
    struct failure why;
    g_autofree struct bench *bench = g_malloc0(sizeof *bench);
    g_autofree struct ycsb_shared *shared = g_malloc0(sizeof *shared + 2 * MIB);
    struct store_config config = {.settings = store_default_settings("hailstone")};
    g_strlcpy(config.directory, *state, sizeof config.directory);
    assert_int_equal(store_create(&bench->store, &config, NULL), STORE_OK);
    bench->trial = (struct trial){
        .settings = &settings, .workers = 1, .shared = shared, .store = &bench->store};
    bench->worker = (struct worker){.trial = &bench->trial,
                                    .store = &bench->store,
                                    .counts = bench->counts,
                                    .latencies = bench->latencies,
                                    .stop = &bench->stop};
    shared->spec = spec_of(settings.ycsb, settings.properties);
    shared->chooser = chooser_prepare(&shared->spec, 1);
    assert_succeeds(generated_dataset.measure(&settings, &shared->spec, &shared->size, &why) &&
                    generated_dataset.prepare(&bench->trial, &shared->spec, shared->dataset,
                                              &shared->size, &why) &&
                    ycsb_load(&bench->worker, &why));
    shared->claimed = 1;

    struct store_bytes key = {"user6284781860667377211", 23}, value;
    assert_int_equal(store_get(&bench->store, key, &value), STORE_OK);
    g_autofree char *stale = g_memdup2(value.data, value.size);
    assert_succeeds(ycsb_mix(&bench->worker, &why) && ycsb_verify(&bench->trial, NULL, &why));
    assert_int_equal(store_put(&bench->store, key, (struct store_bytes){stale, 1140}), STORE_OK);
    assert_false(ycsb_verify(&bench->trial, NULL, &why));
    assert_contains(why.text, "as it was last written");

    stale[650]++;
    assert_int_equal(store_put(&bench->store, key, (struct store_bytes){stale, 1140}), STORE_OK);
    assert_false(ycsb_mix(&bench->worker, &why));
    assert_contains(why.text, "wrong value");
    assert_int_equal(store_finish(&bench->store, NULL), STORE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_and_records_are_ycsbs),
        cmocka_unit_test(the_six_have_their_shares),
        cmocka_unit_test(each_distribution_has_its_hot_records),
        scratch_test(a_file_is_read_as_java_reads_it),
        scratch_test(what_cannot_be_honoured_is_named),
        scratch_test(a_fuzzed_file_is_refused_or_usable),
        scratch_test(the_check_finds_a_stale_or_damaged_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
