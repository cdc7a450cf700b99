/* pgbench's log becomes latency over time, and the server's the marks of its checkpoints. */
#include "tests/support/testing.h"
#include "workloads/pgbench/statistics.h"
#include "workloads/pgbench/transaction_log.h"

static const struct workload counting = {.counts = {"operations"}};

static void test_lines_count_when_they_ended(void **state)
{
    (void)state;
    /* Cut in mid-line. The third is another thread's, and the last ends after the time is up. */
    static const char *const pieces[] = {
        "0 1 1000 0 1700000000 951000 5\n0 2 250", "000 0 1700000001 201000 7\n",
        "1 1 2000 0 1700000000 960000 0\n1 2 9 0 1700009999 0 42\n"};
    struct failure why;
    g_autofree struct transaction_log *log = transaction_log_new(1);
    g_autoptr(GString) unread = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        assert_true(transaction_log_take(log, g_string_append(unread, pieces[i]), &why));
    assert_int_equal(log->last_lag_us, 42);

    static const struct {
        uint64_t operations, max_us;
    } expected[] = {{2, 2000}, {2, 0}, {3, 250000}, {4, 9}};
    json_auto_t *samples = transaction_log_samples(log, &counting, "transactions", 0.41);
    assert_int_equal(json_array_size(samples), G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const json_t *sample = json_array_get(samples, i);
        assert_int_equal(json_get_count(sample, "operations"), expected[i].operations);
        assert_int_equal((uint64_t)json_get_real(sample, "max_us"), expected[i].max_us);
    }

    assert_false(transaction_log_take(log, g_string_assign(unread, "0 3 failed 0 1 2\n"), &why));
    assert_contains(why.text, "0 3 failed");
}

static void test_only_the_clients_checkpoints_are_marked(void **state)
{
    (void)state;
    json_auto_t *epochs =
        statistics_epochs("99.000 LOG:  checkpoint starting: immediate force wait\n"
                          "100.250 LOG:  checkpoint complete: wrote 9 buffers\n"
                          "101.000 LOG:  checkpoint starting: time\n"
                          "102.500 LOG:  checkpoint complete: wrote 7 buffers\n"
                          "109.000 LOG:  checkpoint starting: wal\n",
                          100, 10);
    json_auto_t *expected =
        json_pack("[{sfsf}{sfsf}]", "start_s", 1.0, "end_s", 2.5, "start_s", 9.0, "end_s", 10.0);
    assert_true(json_equal(epochs, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines_count_when_they_ended),
        cmocka_unit_test(test_only_the_clients_checkpoints_are_marked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
