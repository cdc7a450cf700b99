/* Builds made-up results. */
#include "tests/program/results/made_up.h"

#include "tests/support/testing.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/json.h"

void made_up_set(json_t *object, const char *key, const char *json)
{
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    json_object_set_new(object, key, value);
}

json_t *made_up_results(void)
{
    json_t *results = results_new();
    made_up_set(results, "machine", "{\"hostname\": \"alpha\", \"kernel\": \"6.1\", \"cpus\": 2}");
    json_set_text(results, "command", "collatzbench --fs <here>");
    return results;
}

static json_t *add_run(json_t *results, const char *workload, const char *fs, int workers,
                       double elapsed_s)
{
    json_t *run =
        json_pack("{s:s, s:s, s:b, s:{s:s, s:s+}, s:{s:i}, s:f, s:f}", "workload", workload,
                  "status", "ok", "verified", true, "fs", "type", fs, "path", "/mnt/", fs,
                  "settings", "workers", workers, "elapsed_s", elapsed_s, "close_s", 0.0);
    assert_non_null(run);
    json_array_append_new(field(results, "runs"), run);
    return run;
}

static json_t *moment(json_int_t starts, double t_s)
{
    return json_pack("{s:I, s:f, s:I, s:I, s:i}", "starts", starts, "t_s", t_s, "reads", 3 * starts,
                     "updates", 2 * starts, "epochs", (int)(t_s / 4));
}

json_t *made_up_run(json_t *results, const char *fs, json_int_t last, double elapsed_s)
{
    json_t *run = add_run(results, "collatz", fs, 4, elapsed_s);
    json_set_text(run, "engine", "hailstone");
    json_set_count(run, "first", 1);
    json_set_count(run, "last", (uint64_t)last);
    json_set_count(run, "longest", 178);
    json_set_count(run, "longest_start", 871);
    json_set_text(run, "highest", "36893488147419103232");
    json_set_real(run, "reads_per_s", 3 * (double)last / elapsed_s);
    json_set_real(run, "updates_per_s", 2 * (double)last / elapsed_s);
    json_set_count(run, "database_bytes", 1 << 20);
    json_set_count(run, "payload_bytes", 1000);
    json_set_count(run, "written_bytes", 2500);
    made_up_set(run, "time_split_s", "{\"cpu\": 6, \"sync\": 3, \"lock\": 1}");
    made_up_set(run, "latency_us", "{\"read\": {\"p50\": 0.5, \"p99\": 12, \"max\": 4000}}");
    for (json_int_t starts = 10; starts < last; starts *= 10)
        json_array_append_new(json_child_array(run, "milestones"),
                              moment(starts, elapsed_s * (double)starts / (double)last));
    for (int tenth = 1; tenth <= 10; tenth++)
        json_array_append_new(json_child_array(run, "samples"),
                              moment(last / 10 * tenth, elapsed_s * tenth / 10));
    return run;
}

void made_up_repeats(json_t *results, const char *fs, json_int_t last, double elapsed_s, int count)
{
    for (int i = 0; i < count; i++)
        made_up_run(results, fs, last, elapsed_s * (1 + 0.01 * i));
}

json_t *made_up_io_run(json_t *results, const char *fs, int workers, double write_bytes_per_s)
{
    json_t *run = add_run(results, "io", fs, workers, 1);
    for (int reading = 0; reading < 2; reading++) {
        const char *phase = reading ? "read" : "write";
        json_array_append_new(json_child_array(run, "metrics"),
                              json_pack("{s:s, s:s, s:s, s:f, s:b}", "phase", phase, "name",
                                        "throughput", "unit", "B/s", "value",
                                        write_bytes_per_s * (1 + reading), "rank", true));
        json_array_append_new(json_child_array(run, "metrics"),
                              json_pack("{s:s, s:s, s:s, s:i, s:s}", "phase", phase, "name", "p99",
                                        "unit", "us", "value", 1500, "better", "lower"));
    }
    return run;
}

char *made_up_tables(const json_t *results, enum table_style style)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    assert_non_null(out);
    present_tables(out, results, style);
    assert_int_equal(fclose(out), 0);
    return text;
}
