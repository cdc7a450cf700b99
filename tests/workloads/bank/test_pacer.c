/* At a fixed rate, latency counts from when a request was due. A phase that began in the past
 * stands for a client that stalled. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/bank/pacer.h"
#include "workloads/support/clock.h"

struct client {
    atomic_bool stop;
    struct worker worker;
    struct histogram latency;
};

static struct pacer stalled_for_two_seconds(struct client *client, double rate_per_s)
{
    client->worker.stop = &client->stop;
    client->worker.phase_start_ns = clock_now_ns() - 2 * NS_PER_S;
    return pacer_new(&client->worker, rate_per_s, 0, 1, &client->latency);
}

static void serve(struct pacer *pacer, int requests)
{
    for (int i = 0; i < requests; i++) {
        assert_true(pacer_await(pacer));
        pacer_served(pacer);
    }
}

static void every_request_due_in_a_stall_is_late(void **state)
{
    (void)state;
    struct client client = {0};
    struct pacer pacer = stalled_for_two_seconds(&client, 100);
    serve(&pacer, 200);
    assert_true(client.latency.max_ns >= 2 * NS_PER_S);
    assert_true(histogram_percentile_ns(&client.latency, 50) >= 950 * NS_PER_MS);
}

static void requests_that_never_ran_still_count(void **state)
{
    (void)state;
    struct client client = {0};
    struct pacer pacer = stalled_for_two_seconds(&client, 100);
    serve(&pacer, 50);
    client.stop = true;
    assert_false(pacer_await(&pacer));
    uint64_t unserved = pacer_finish(&pacer);
    assert_true(unserved >= 150);
    assert_int_equal(client.latency.count, 50 + unserved);
}

static void without_a_rate_nothing_is_overdue(void **state)
{
    (void)state;
    struct client client = {0};
    struct pacer pacer = stalled_for_two_seconds(&client, 0);
    serve(&pacer, 10);
    assert_int_equal(pacer_finish(&pacer), 0);
    assert_true(client.latency.max_ns < 2 * NS_PER_S);
}

static void clients_take_turns_and_are_never_early(void **state)
{
    (void)state;
    struct client client = {.worker = {.stop = &client.stop, .phase_start_ns = clock_now_ns()}};
    struct pacer third_of_four = pacer_new(&client.worker, 200, 2, 4, &client.latency);
    for (uint64_t due_ms = 10; due_ms <= 50; due_ms += 20) {
        uint64_t due_ns = client.worker.phase_start_ns + due_ms * NS_PER_MS;
        assert_int_equal(third_of_four.due_ns, due_ns);
        serve(&third_of_four, 1);
        assert_true(clock_now_ns() >= due_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_request_due_in_a_stall_is_late),
        cmocka_unit_test(requests_that_never_ran_still_count),
        cmocka_unit_test(without_a_rate_nothing_is_overdue),
        cmocka_unit_test(clients_take_turns_and_are_never_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
