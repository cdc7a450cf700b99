/* The coordinator, with a made-up workload that misbehaves on request.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/support/clock.h"
#include "workloads/trial/samples.h"
#include "workloads/trial/trial.h"

#include <signal.h>
#include <sys/wait.h>

enum behaviour {
    BEHAVE,
    FAIL,
    DIE,
    DAWDLE,
    CHEAT,
};

static enum behaviour behaviour_of(const struct trial *trial)
{
    return *(const enum behaviour *)trial->settings;
}

static bool load(struct worker *worker, struct failure *why)
{
    (void)why;
    worker_count(worker, 0, 1000);
    histogram_record(&worker->latencies[0], NS_PER_S);
    return true;
}

/* Where one worker goes wrong, the others work until they are told to stop. */
static bool work(struct worker *worker, struct failure *why)
{
    enum behaviour behaviour = behaviour_of(worker->trial);
    if (worker->index == 2 && behaviour == FAIL)
        return failed(why, "the disk is on fire");
    if (worker->index == 2 && behaviour == DIE)
        raise(SIGKILL);
    while (behaviour != BEHAVE && behaviour != CHEAT && !worker_should_stop(worker))
        clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
    worker_count(worker, 0, worker->index + 1);
    histogram_record(&worker->latencies[0], 7 * NS_PER_US);
    return true;
}

static bool run(struct trial *trial, json_t *result, struct failure *why)
{
    struct phase_outcome outcome;
    struct phase first = {.name = "first", .work = work}, second = {.name = "second", .work = work};
    if (!trial_run_phase(trial, &(struct phase){.name = "load", .work = load, .untimed = true},
                         NULL, why) ||
        !trial_run_phase(trial, &first, NULL, why) ||
        !trial_run_phase(trial, &second, &outcome, why))
        return false;
    json_set_count(result, "second_count", outcome.counts[0]);
    json_set_bool(result, "time_limited", outcome.time_limited);
    return true;
}

static bool verify(struct trial *trial, json_t *result, struct failure *why)
{
    (void)result;
    return behaviour_of(trial) != CHEAT || failed(why, "2 + 2 is not 5");
}

static json_t *try_out(enum behaviour behaviour)
{
    static const struct workload made_up = {
        .counts = {"operations"}, .latencies = {"operation"}, .run = run, .verify = verify};
    struct trial_status status = {0};
    struct trial trial = {.workload = &made_up,
                          .settings = &behaviour,
                          .workers = 3,
                          .time_limit_s = behaviour == DAWDLE ? 0.02 : 0};
    struct failure why;
    json_t *result = json_object();
    if (!trial_execute(&trial, &(struct trial_needs){.extra_workers = 1},
                       &(struct trial_host){.status = &status}, result, &why))
        json_set_text(result, "error", why.text);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); /* no worker is left */
    return result;
}

static void only_timed_phases_count(void **state)
{
    (void)state;
    json_t *result = try_out(BEHAVE), *samples = json_object_get(result, "samples");
    json_t *last = json_array_get(samples, json_array_size(samples) - 1);
    json_t *latency = json_object_get(json_object_get(result, "latency_us"), "operation");
    assert_string_equal(json_get_text(result, "error"), "");
    assert_int_equal(json_get_count(result, "second_count"), 1 + 2 + 3 + 4);
    assert_int_equal(json_get_count(last, "operations"), 20);
    assert_string_equal(json_get_text(last, "phase"), "second");
    assert_int_equal(json_get_count(latency, "count"), 8);
    assert_int_equal((int)json_get_real(latency, "max"), 7);
    json_decref(result);
}

static void a_time_limit_ends_each_phase(void **state)
{
    (void)state;
    json_t *result = try_out(DAWDLE);
    assert_true(json_is_true(json_object_get(result, "time_limited")));
    assert_true(json_get_real(result, "elapsed_s") >= 0.04);
    json_decref(result);
}

static void each_failure_gives_its_cause(void **state)
{
    (void)state;
    static const struct {
        enum behaviour behaviour;
        const char *error;
    } cases[] = {{FAIL, "the disk is on fire"},
                 {DIE, "worker 3 was killed by signal 9 (Killed)"},
                 {CHEAT, "the self-check failed: 2 + 2 is not 5"}};
    for (size_t i = 0; i < 3; i++) {
        json_t *result = try_out(cases[i].behaviour);
        assert_string_equal(json_get_text(result, "error"), cases[i].error);
        json_decref(result);
    }
}

static void a_long_series_stays_short_and_keeps_its_stall(void **state)
{
    (void)state;
    static struct samples samples;
    for (int tick = 1; tick <= 1000000; tick++) {
        struct sample sample = {
            .t_s = tick * 0.05, .has_latency = true, .max_ns = tick == 2 ? 999 : 1};
        if (samples_are_due(&samples, sample.t_s))
            samples_add(&samples, &sample);
    }
    assert_in_range(samples.count, SAMPLES_MAX / 2, SAMPLES_MAX);
    assert_int_equal(samples.points[0].max_ns, 999);
    assert_true(samples.points[samples.count - 1].t_s > 49500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_timed_phases_count),
        cmocka_unit_test(a_time_limit_ends_each_phase),
        cmocka_unit_test(each_failure_gives_its_cause),
        cmocka_unit_test(a_long_series_stays_short_and_keeps_its_stall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
