/* Adds up the runs of all MPI ranks. Work and sizes are summed, and the time is the slowest
 * rank's, as in IOR. What cannot be added (samples, percentiles) stays with each rank. */
#include "tools/program/run/ranks.h"

#include "workloads/support/json.h"
#include "workloads/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_number(json_t *total, const char *key, const json_t *addend)
{
    json_t *sum = json_object_get(total, key);
    if (json_is_integer(sum) && json_is_integer(addend))
        json_integer_set(sum, json_integer_value(sum) + json_integer_value(addend));
    else if (json_is_number(sum) && json_is_number(addend))
        json_set_real(total, key, json_number_value(sum) + json_number_value(addend));
}

static void add_sums(json_t *total, const json_t *run)
{
    static const char *const numbers[] = {"reads",         "updates",        "key_bytes",
                                          "value_bytes",   "payload_bytes",  "written_bytes",
                                          "journal_bytes", "database_bytes", "transactions",
                                          "requests",      "unserved"};
    static const char *const objects[] = {"counters", "time_split_s", "server", "session_counters"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        add_number(total, numbers[i], json_object_get(run, numbers[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++) {
        const char *key;
        json_t *addend;
        json_object_foreach (json_object_get(run, objects[i]), key, addend)
            add_number(json_object_get(total, objects[i]), key, addend);
    }
}

/* Times and percentages become the largest of any rank; rates, sizes and counts add up. */
static void add_metrics(json_t *total, const json_t *run)
{
    size_t index;
    json_t *metric;
    json_array_foreach (json_object_get(total, "metrics"), index, metric) {
        const json_t *other = json_array_get(json_object_get(run, "metrics"), index);
        const char *unit = json_get_text(metric, "unit");
        if (strcmp(json_get_text(metric, "name"), json_get_text(other, "name")) != 0)
            continue;
        if (strcmp(unit, "s") == 0 || strcmp(unit, "us") == 0 || strcmp(unit, "%") == 0)
            json_set_real(metric, "value",
                          fmax(json_get_real(metric, "value"), json_get_real(other, "value")));
        else
            add_number(metric, "value", json_object_get(other, "value"));
    }
}

static bool succeeded(const json_t *run)
{
    return strcmp(json_get_text(run, "status"), "ok") == 0;
}

/* The first rank that failed; or else the one that came least far, as all have done that much. */
static json_t *weakest(const json_t *runs)
{
    json_t *chosen = json_array_get(runs, 0), *run;
    size_t index;
    json_array_foreach (runs, index, run) {
        if (!succeeded(run))
            return run;
        if (json_get_count(run, "last") < json_get_count(chosen, "last"))
            chosen = run;
    }
    return chosen;
}

static void add_all(json_t *total, const json_t *runs, const json_t *included)
{
    double elapsed_s = 0, with_close_s = 0;
    size_t index;
    json_t *run;
    json_array_foreach (runs, index, run) {
        double own_s = json_get_real(run, "elapsed_s");
        elapsed_s = fmax(elapsed_s, own_s);
        with_close_s = fmax(with_close_s, own_s + json_get_real(run, "close_s"));
        if (run != included) {
            add_sums(total, run);
            add_metrics(total, run);
        }
    }
    json_set_real(total, "elapsed_s", elapsed_s);
    json_set_real(total, "close_s", with_close_s - elapsed_s);
    if (json_object_get(total, "reads_per_s")) {
        json_set_real(total, "reads_per_s", json_get_real(total, "reads") / elapsed_s);
        json_set_real(total, "updates_per_s", json_get_real(total, "updates") / elapsed_s);
    }
}

json_t *ranks_total(json_t *runs)
{
    static const char *const own_only[] = {"rank",   "hostname", "milestones", "epochs",
                                           "phases", "timeline", "kept"};
    const json_t *model = weakest(runs);
    json_t *total = json_deep_copy(model);
    for (size_t i = 0; i < G_N_ELEMENTS(own_only); i++)
        json_object_del(total, own_only[i]);
    json_array_clear(json_object_get(total, "samples"));
    json_object_clear(json_object_get(total, "latency_us"));
    json_set_count(json_child_object(total, "settings"), "ranks", json_array_size(runs));
    if (succeeded(model)) {
        add_all(total, runs, model);
    } else {
        char *error = g_strdup_printf("rank %u: %s", (unsigned)json_get_count(model, "rank"),
                                      json_get_text(model, "error"));
        json_set_text(total, "error", error);
        free(error);
    }
    json_object_set(total, "ranks", runs);
    return total;
}
