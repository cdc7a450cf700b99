/* One case of a plan, in the forms that the workload, the user and the results want. */
#include "tools/program/run/plan.h"

#include "workloads/stores/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const struct setting *case_table(const struct run_case *run_case, enum case_part part)
{
    if (part == PART_STORE)
        return run_case->workload->uses_store ? store_settings_table() : NULL;
    return part == PART_COMMON ? case_settings_table : run_case->workload->settings;
}

void *case_values(const struct run_case *run_case, enum case_part part)
{
    if (part == PART_STORE)
        return (void *)&run_case->store;
    return part == PART_COMMON ? (void *)&run_case->common : run_case->settings;
}

uint64_t *case_pool_bytes(const struct run_case *run_case)
{
    enum case_part part = run_case->workload->uses_store ? PART_STORE : PART_WORKLOAD;
    const struct setting *buffers = setting_find(case_table(run_case, part), "buffers");
    return buffers ? (uint64_t *)setting_field(buffers, case_values(run_case, part)) : NULL;
}

bool case_can_be_traced(const struct run_case *run_case)
{
    return run_case->workload->uses_store &&
           (store_engine(&run_case->store)->capabilities & STORE_OBSERVABLE);
}

const char *target_name(const struct target *target)
{
    return target->label ? target->label : target->path;
}

void case_identify(struct run_case *run_case)
{
    json_t *identity = run_case->identity = json_object();
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < run_case->target_count; i++)
        g_string_append_printf(names, "%s%s", i ? " + " : "", target_name(&run_case->targets[i]));
    json_set_text(identity, "fs", names->str);
    if (run_case->journal)
        json_set_text(identity, "journal-fs", target_name(run_case->journal));

    for (enum case_part part = 0; part < CASE_PARTS; part++) {
        const void *values = case_values(run_case, part);
        for (const struct setting *row = case_table(run_case, part); row && row->name; row++) {
            if (!setting_applies(row, values))
                continue;
            g_autofree char *text = setting_format(row, values);
            json_set_text(identity, row->name, text);
        }
    }
}

char *case_describe(const struct run_case *run_case, const json_t *selected)
{
    GString *text = g_string_new("");
    const char *name;
    json_t *value;
    json_object_foreach (run_case->identity, name, value) {
        if (json_object_get(selected, name))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", name,
                                   json_string_value(value));
    }
    return g_string_free(text, false);
}

const struct target *case_journal_target(const struct run_case *run_case)
{
    return run_case->journal ? run_case->journal : run_case->targets;
}

/* While planning, a path as long as the real one will be, since engines have their limits. */
static void name_directory(char path[PATH_MAX], const struct target *target, const char *workspace)
{
    g_strlcpy(path,
              workspace                  ? workspace
              : *target->filesystem.path ? target->filesystem.path
                                         : target->path,
              PATH_MAX);
    if (!workspace)
        g_strlcat(path, "/collatzbench-00000000-00000000", PATH_MAX);
}

void case_prepare(const struct run_case *run_case, GStrv directories, uint64_t seed,
                  struct prepared_trial *prepared)
{
    size_t count = run_case->target_count;
    struct trial_target *targets = g_malloc0_n(count, sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        const struct target *target = &run_case->targets[i];
        targets[i].directory = directories ? directories[i] : target->path;
        targets[i].label = target_name(target);
    }
    *prepared = (struct prepared_trial){
        .targets = targets,
        .trial = {.workload = run_case->workload,
                  .settings = run_case->settings,
                  .workers = (uint32_t)run_case->common.workers,
                  .seed = seed,
                  .time_limit_s = run_case->common.time_limit_s,
                  .targets = targets,
                  .target_count = count,
                  .store_config = run_case->workload->uses_store ? &prepared->config : NULL},
        .config = {.settings = run_case->store,
                   .workers = (uint32_t)run_case->common.workers + run_case->needs.extra_workers,
                   .expected_bytes = run_case->needs.data_bytes,
                   .largest_value_bytes = run_case->needs.largest_value_bytes,
                   .memory_bytes = run_case->common.memory_bytes,
                   .expected_commits = run_case->needs.commits,
                   .rewritten_bytes = run_case->needs.rewritten_bytes,
                   .database_block_bytes = run_case->targets->filesystem.block_bytes,
                   .journal_block_bytes = case_journal_target(run_case)->filesystem.block_bytes},
    };
    name_directory(prepared->config.directory, run_case->targets,
                   directories ? directories[0] : NULL);
    if (run_case->journal) {
        name_directory(prepared->config.journal_directory, run_case->journal,
                       directories ? directories[count] : NULL);
        prepared->trial.journal_directory = prepared->config.journal_directory;
    }
}

void prepared_trial_free(struct prepared_trial *prepared)
{
    free(prepared->targets);
}

struct store_needs case_space(const struct run_case *run_case)
{
    struct store_needs space = {.database_bytes = run_case->needs.data_bytes,
                                .journal_bytes = run_case->needs.journal_bytes};
    if (run_case->workload->uses_store) {
        struct prepared_trial prepared;
        case_prepare(run_case, NULL, 0, &prepared);
        space = store_needs(&prepared.config);
        prepared_trial_free(&prepared);
    }
    space.memory_bytes += run_case->needs.memory_bytes;
    return space;
}

static bool same_filesystem(const struct target *a, const struct target *b)
{
    struct stat first, second;
    return stat(a->path, &first) == 0 && stat(b->path, &second) == 0 &&
           first.st_dev == second.st_dev;
}

double case_bytes_on(const struct run_case *run_case, const struct target *target,
                     bool with_journal)
{
    double bytes = 0;
    for (size_t i = 0; i < run_case->target_count; i++)
        if (same_filesystem(&run_case->targets[i], target))
            bytes += (double)run_case->space.database_bytes;
    if (with_journal && same_filesystem(case_journal_target(run_case), target))
        bytes += (double)run_case->space.journal_bytes;
    return bytes;
}

double case_timed_s(const struct run_case *run_case)
{
    double fixed_s = run_case->needs.timed_s, limit_s = run_case->common.time_limit_s;
    return fixed_s > 0 && limit_s > 0 ? MIN(fixed_s, limit_s) : MAX(fixed_s, limit_s);
}

bool case_suits_store(const struct run_case *run_case, struct failure *why)
{
    if (!run_case->workload->uses_store)
        return true;
    char refusal[STORE_ERROR_MAX];
    struct prepared_trial prepared;
    case_prepare(run_case, NULL, 0, &prepared);
    bool suits = store_check(&prepared.config, refusal) || failed(why, "%s", refusal);
    prepared_trial_free(&prepared);
    return suits;
}

static json_t *target_to_json(const struct target *target)
{
    json_t *object = filesystem_to_json(&target->filesystem);
    if (target->label)
        json_set_text(object, "label", target->label);
    return object;
}

static void add_targets(const struct run_case *run_case, json_t *run)
{
    json_t *fs = target_to_json(&run_case->targets[0]);
    json_object_set_new(run, "fs", fs);
    if (run_case->journal)
        json_object_set_new(run, "journal_fs", target_to_json(run_case->journal));
    if (run_case->target_count == 1)
        return;
    for (size_t i = 0; i < run_case->target_count; i++)
        json_array_append_new(json_child_array(run, "filesystems"),
                              target_to_json(&run_case->targets[i]));
    json_set_text(fs, "label", json_get_text(run_case->identity, "fs"));
}

static void add_engine(json_t *run, const char *name, const char *version,
                       struct store_guarantee guarantee)
{
    json_set_text(run, "engine", name);
    json_set_text(run, "engine_version", version);
    json_set_bool(run, "crash_safe", guarantee.crash_safe);
    json_set_text(run, "crash_loses", guarantee.loses);
    json_set_text(run, "durability", guarantee.text);
}

json_t *case_to_json(const struct run_case *run_case)
{
    json_t *run = json_object();
    json_set_text(run, "workload", run_case->workload->name);
    const struct store_engine *engine = store_engine(&run_case->store);
    const struct workload_server *server = run_case->workload->server;
    if (run_case->workload->uses_store)
        add_engine(run, engine->name, store_version(engine), store_guarantee(&run_case->store));
    else if (server)
        add_engine(run, server->name, server->version(), server->guarantee(run_case->settings));
    add_targets(run_case, run);

    json_t *settings = json_child_object(run, "settings");
    for (enum case_part part = 0; part < CASE_PARTS; part++)
        settings_to_json(case_table(run_case, part), case_values(run_case, part), settings);
    json_object_del(settings, "workload");
    json_object_del(settings, "engine");
    for (const struct setting *row = run_case->workload->settings; row && row->name; row++) {
        if (row->kind == SETTING_RANGE) {
            const struct range *range = setting_field(row, run_case->settings);
            json_set_count(run, "first", range->first);
            json_set_count(run, "last", range->last);
        }
    }
    return run;
}
