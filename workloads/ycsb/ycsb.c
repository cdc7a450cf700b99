/* --workload ycsb: the core workload of the Yahoo! Cloud Serving Benchmark, from its own files. */
#include "workloads/support/score.h"
#include "workloads/ycsb/client.h"

static bool is_given(const struct setting *setting, const void *values)
{
    return *(const char *const *)setting_field(setting, values) != NULL;
}

static const struct setting ycsb_table[] = {
    {TEXT_SETTING("ycsb", struct ycsb_settings, ycsb), .preset = "a", .value_name = "FILE",
     .help =
         "A YCSB workload file, or a letter from a to f for the standard six; repeat for several"},
    {TEXT_SETTING("property", struct ycsb_settings, properties), .value_name = "NAME=VALUE",
     .accumulates = true, .applies = is_given,
     .help = "Overrides a property of the file; repeat for several"},
    {TEXT_SETTING("data", struct ycsb_settings, data), .value_name = "FILE", .applies = is_given,
     .help = "An extract whose keys and values take the place of YCSB's records"},
    {0},
};

static const char *const operation_names[] = {"read", "update", "insert", "scan",
                                              "read-modify-write"};

static uint32_t threads_asked_for(const void *settings)
{
    struct ycsb_spec spec;
    struct failure ignored; /* the plan will report it */
    return ycsb_spec_read(settings, &spec, NULL, &ignored) ? (uint32_t)spec.threads : 1;
}

static bool read_and_measure(const struct trial *trial, struct ycsb_spec *spec, GStrv *idle,
                             struct dataset_size *size, struct failure *why)
{
    return ycsb_spec_read(trial->settings, spec, idle, why) &&
           dataset_kind_of(trial->settings)->measure(trial->settings, spec, size, why);
}

static bool ycsb_plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    enum {
        GUESSED_OPERATIONS_PER_S = 1000000
    };
    struct ycsb_spec spec;
    struct dataset_size size;
    if (!read_and_measure(trial, &spec, NULL, &size, why))
        return false;
    double operations = (double)spec.operations;
    if (spec.operations == 0) {
        needs->timed_s = spec.seconds > 0 ? (double)spec.seconds : trial->time_limit_s;
        needs->speed_guessed = true;
        operations = needs->timed_s *
                     (spec.operations_per_s > 0 ? spec.operations_per_s : GUESSED_OPERATIONS_PER_S);
        if (needs->timed_s <= 0)
            return failed(
                why, "operationcount=0 would never end; give maxexecutiontime or --time-limit");
    }
    double record_bytes = (double)size.bytes / (double)size.records;
    double inserts = operations * ycsb_share(&spec, YCSB_INSERT);
    double updates =
        operations * (ycsb_share(&spec, YCSB_UPDATE) + ycsb_share(&spec, YCSB_READ_MODIFY_WRITE));
    needs->shared_bytes = sizeof(struct ycsb_shared) + size.shared_bytes;
    needs->memory_bytes = size.shared_bytes + trial->workers * size.largest_value_bytes;
    needs->data_bytes = size.bytes + (uint64_t)(inserts * record_bytes);
    needs->largest_value_bytes = size.largest_value_bytes;
    needs->commits = size.records + (uint64_t)(inserts + updates);
    needs->rewritten_bytes = (uint64_t)(updates * record_bytes);
    return true;
}

static bool run_and_score(struct trial *trial, struct phase phase, json_t *result,
                          struct phase_outcome *outcome, struct failure *why)
{
    if (!trial_run_phase(trial, &phase, outcome, why))
        return false;
    json_set_count(result, "payload_bytes",
                   json_get_count(result, "payload_bytes") + outcome->counts[YCSB_BYTES_WRITTEN]);
    score_add(result, phase.name, "throughput", "op/s",
              (double)outcome->counts[YCSB_ALL_OPERATIONS] / outcome->elapsed_s,
              SCORE_RANKS_HIGHER);
    score_latency(result, phase.name, "p99 insert", &outcome->latencies[YCSB_LOAD_LATENCY], 99,
                  SCORE_LOWER);
    for (int operation = 0; operation < YCSB_OPERATIONS; operation++) {
        g_autofree char *name = g_strconcat("p99 ", operation_names[operation], NULL);
        score_latency(result, phase.name, name, &outcome->latencies[operation], 99, SCORE_LOWER);
    }
    g_autofree char *key = g_strconcat(phase.name, "_s", NULL);
    json_set_real(json_child_object(result, "ycsb"), key, outcome->elapsed_s);
    return true;
}

static bool prepare(struct trial *trial, json_t *result, struct failure *why)
{
    struct ycsb_shared *shared = trial->shared;
    g_auto(GStrv) idle = strv_new();
    if (!read_and_measure(trial, &shared->spec, &idle, &shared->size, why))
        return false;
    if (sizeof *shared + shared->size.shared_bytes != trial->shared_bytes)
        return failed(why, "the workload's files have changed since the run was planned");
    g_autofree char *names = g_strjoinv(", ", idle);
    if (*names)
        score_warn(result, "idle_properties", "These YCSB properties have no effect here: %s.",
                   names);
    shared->chooser = chooser_prepare(&shared->spec, 0);
    return dataset_kind_of(trial->settings)
        ->prepare(trial, &shared->spec, shared->dataset, &shared->size, why);
}

static bool ycsb_run(struct trial *trial, json_t *result, struct failure *why)
{
    struct ycsb_shared *shared = trial->shared;
    const struct ycsb_spec *spec = &shared->spec;
    struct phase_outcome outcome;
    if (!prepare(trial, result, why) ||
        !run_and_score(
            trial, (struct phase){.name = "load", .work = ycsb_load, .goal = shared->size.records},
            result, &outcome, why))
        return false;
    uint64_t loaded = shared->existing;
    shared->claimed = loaded;
    if (loaded < shared->size.records)
        score_warn(result, "phase_cut_short",
                   "The time limit ended the load early, so the run had fewer records.");

    shared->chooser = chooser_prepare(spec, loaded);
    struct phase mix = {.name = "run",
                        .work = ycsb_mix,
                        .goal = spec->operations,
                        .duration_s = (double)spec->seconds};
    if (!run_and_score(trial, mix, result, &outcome, why))
        return false;
    json_t *summary = json_child_object(result, "ycsb");
    json_set_count(summary, "records", loaded);
    for (int operation = 0; operation < YCSB_OPERATIONS; operation++)
        json_set_count(json_child_object(summary, "operations"), operation_names[operation],
                       outcome.counts[YCSB_FIRST_KIND + operation]);
    return true;
}

const struct workload ycsb_workload = {
    .name = "ycsb",
    .summary = "A YCSB core workload, on its own records or on those of an extract",
    .settings = ycsb_table,
    .settings_bytes = sizeof(struct ycsb_settings),
    .preset_workers = "1",
    .workers_asked_for = threads_asked_for,
    .uses_store = true,
    .counts = {"operations", "bytes_written", "reads", "updates", "inserts", "scans",
               "read_modify_writes"},
    .latencies = {"read", "update", "insert", "scan", "read-modify-write", "load"},
    .plan = ycsb_plan,
    .run = ycsb_run,
    .verify = ycsb_verify,
};
