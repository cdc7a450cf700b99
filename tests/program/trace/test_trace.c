/* The recorder, fed with made-up events. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "tools/program/trace/recording.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void emit(struct trace *trace, enum store_io_kind kind, uint64_t offset, uint64_t length)
{
    struct store_observer observer = trace_observer(trace);
    observer.observe(observer.context, &(struct store_io){.kind = kind,
                                                          .file = STORE_FILE_JOURNAL,
                                                          .path = "/some where/log",
                                                          .reason = "commit",
                                                          .offset = offset,
                                                          .length = length,
                                                          .start_ns = clock_now_ns(),
                                                          .duration_ns = 1500});
}

/* Each round fits the ring, so nothing may be lost; together they wrap it more than twice. */
static void processes_record_more_than_the_ring_holds(void **state)
{
    enum {
        PROCESSES = 3,
        ROUNDS = 4,
        EVENTS = 50000
    };
    struct failure why;
    struct trace *trace = trace_create(*state, &why);
    assert_non_null(trace);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (uint64_t process = 0; process < PROCESSES; process++) {
            if (fork() != 0)
                continue;
            for (uint64_t i = 0; i < EVENTS; i++)
                emit(trace, STORE_IO_WRITE, round * EVENTS + i, process);
            _exit(0);
        }
        for (int process = 0; process < PROCESSES; process++)
            assert_true(wait(NULL) > 0);
    }

    struct recording recording;
    assert_succeeds(recording_open(&recording, trace, &why));
    assert_int_equal(recording.lost_count, 0);
    assert_int_equal(recording.event_count, PROCESSES * ROUNDS * EVENTS);
    uint64_t next[PROCESSES] = {0};
    struct trace_event event;
    for (uint64_t i = 0; recording_read(&recording, i, &event); i++)
        assert_int_equal(event.offset, next[event.length]++);
    assert_int_equal(next[0] + next[1] + next[2], recording.event_count);
    assert_succeeds(recording_close(&recording, &why));
    trace_free(trace);
}

static void exports_hold_each_event(void **state)
{
    struct failure why;
    struct trace *trace = trace_create(*state, &why);
    assert_non_null(trace);
    emit(trace, STORE_IO_WRITE, 512, 100);
    emit(trace, STORE_IO_SYNC, 0, 0);
    json_t *result = json_object();
    assert_succeeds(trace_save(trace, "t", false, result, &why));
    assert_int_equal(json_get_count(json_object_get(result, "trace"), "events"), 2);

    char *csv = file_read("t.csv", NULL, &why);
    assert_contains(csv, ",write,journal,log,512,100,commit\n");
    char *log = file_read("t.fio", NULL, &why);
    assert_string_equal(log, "fio version 2 iolog\nreplay-log add\nreplay-log open\n"
                             "replay-log write 512 100\nreplay-log datasync 0 0\n");
    json_t *perfetto = json_load_file("t.perfetto.json", 0, NULL);
    const json_t *pool = json_array_get(json_object_get(perfetto, "traceEvents"), 0);
    assert_int_equal(json_get_count(pool, "pid"), 4194304);
    const json_t *slice = json_array_get(json_object_get(perfetto, "traceEvents"), 1);
    assert_string_equal(json_get_text(slice, "name"), "journal write");
    assert_true(json_get_real(slice, "dur") == 1.5);

    assert_false(trace_save(trace, "t", false, NULL, &why));
    assert_contains(why.text, "File exists");
    json_decref(perfetto);
    json_decref(result);
    free(log);
    free(csv);
    trace_free(trace);
}

/* The limit holds the CSV of a thousand events, but not their JSON. */
static void an_export_is_whole_or_absent(void **state)
{
    struct failure why;
    struct trace *trace = trace_create(*state, &why);
    for (uint64_t i = 0; i < 1000; i++)
        emit(trace, STORE_IO_WRITE, i, 1);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, usual.rlim_max}), 0);
    bool saved = trace_save(trace, "t", false, NULL, &why);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(saved);
    assert_contains(why.text, "t.perfetto.json: File too large");
    g_autoptr(GDir) left = g_dir_open(".", 0, NULL);
    assert_string_equal(g_dir_read_name(left), "t.csv");
    assert_null(g_dir_read_name(left));
    trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(processes_record_more_than_the_ring_holds),
        scratch_test(exports_hold_each_event),
        scratch_test(an_export_is_whole_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
