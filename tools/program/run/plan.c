/* Multiplies the lists of settings out into cases, and leaves out those that make no sense. */
#include "tools/program/run/axes.h"

#include "tools/program/machine/machine.h"
#include "workloads/stores/settings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMBINATIONS_MAX = 10000
};

struct builder {
    struct plan *plan;
    GHashTable *seen; /* the cases so far, as text */
    uint64_t usable_memory_bytes;
    json_t *used;    /* the names of the options that some case has taken */
    json_t *ignored; /* option name -> why it meant nothing to some case */
    struct failure last_refusal;
};

void plan_note(struct plan *plan, const char *format, ...)
{
    struct failure note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    if (!strv_has(plan->notes, note.text))
        strv_add(&plan->notes, note.text);
}

static struct run_case case_with_presets(const struct plan *plan, int workload_index)
{
    const struct workload *workload = workloads[workload_index];
    struct run_case made = {.workload = workload, .settings = g_malloc0(workload->settings_bytes)};
    made.store = store_default_settings(store_engine_names[0]);
    settings_preset(case_settings_table, &made.common);
    settings_preset(workload->settings, made.settings);
    made.common.workload = workload_index;
    made.common.workers = 2 * (uint64_t)plan->cpus;
    if (made.common.workers > WORKLOAD_WORKERS_MAX)
        made.common.workers = WORKLOAD_WORKERS_MAX;
    struct failure why;
    if (workload->preset_workers &&
        !parse_count(workload->preset_workers, &made.common.workers, &why))
        abort();
    return made;
}

static void case_free(struct run_case *run_case)
{
    free(run_case->settings);
    free(run_case->label);
    json_decref(run_case->identity);
}

static bool apply_axes(struct plan *plan, const struct axes *axes, struct run_case *made,
                       struct failure *why)
{
    for (size_t i = 0; i < axes->count; i++) {
        const struct axis *axis = &axes->items[i];
        if (!axis->setting)
            continue;
        const char *text = axis->values[axis->at];
        if (axis->setting->kind == SETTING_TEXT) /* borrowed, so it must outlive the axes */
            text = g_intern_string(text);
        if (!setting_parse(axis->setting, text, case_values(made, axis->part), why))
            return false;
    }
    const struct workload *workload = made->workload;
    if (workload->workers_asked_for && !run_options_include(plan->options, "workers"))
        made->common.workers = workload->workers_asked_for(made->settings);
    bool spans = workload->spans_targets && workload->spans_targets(made->settings);
    made->targets = &plan->targets[spans ? 0 : axes->items[axes->target_axis].at];
    made->target_count = spans ? g_strv_length(plan->options->fs) : 1;
    const struct target *journal = &plan->journals[axes->items[axes->journal_axis].at];
    made->journal = workload_has_journal(workload) && journal->path ? journal : NULL;
    return true;
}

/* A setting that means nothing to a case goes back to its default, so that it changes nothing. */
static void drop_meaningless(struct builder *builder, const struct axes *axes,
                             struct run_case *made)
{
    struct run_case defaults = case_with_presets(builder->plan, made->common.workload);
    for (size_t i = 0; i < axes->count; i++) {
        const struct axis *axis = &axes->items[i];
        const struct setting *setting = axis->setting;
        if (!setting)
            continue;
        void *values = case_values(made, axis->part);
        g_autofree char *given = setting_format(setting, values);
        g_autofree char *usual = setting_format(setting, case_values(&defaults, axis->part));
        struct failure ignored;
        if (setting_applies(setting, values) || strcmp(given, usual) == 0) {
            json_set_bool(builder->used, setting->name, true);
        } else {
            const char *subject =
                axis->part == PART_STORE ? store_engine(&made->store)->name : made->workload->name;
            plan_note(builder->plan, "skipped --%s %s where it means nothing to %s", setting->name,
                      given, subject);
            /* Asking for a mode and getting another would mislead; an idle knob does not. */
            if (setting->kind == SETTING_SWITCH || setting->kind == SETTING_CHOICE)
                json_set_text(builder->ignored, setting->name, subject);
            else
                json_set_bool(builder->used, setting->name, true);
            if (setting->preset)
                setting_parse(setting, setting->preset, values, &ignored);
        }
    }
    case_free(&defaults);
}

/* At least 1 MiB, so that a tiny cap is refused for itself and not for its pool. */
static uint64_t half_in_whole_mib(uint64_t bytes)
{
    return MAX(bytes / 2 / MIB, 1) * MIB;
}

/* Buffers that nobody set must never be the reason for a refusal. */
static void fit_default_pool(const struct builder *builder, struct run_case *made)
{
    uint64_t *pool_bytes = case_pool_bytes(made);
    if (!pool_bytes || run_options_include(builder->plan->options, "buffers"))
        return;
    if (made->common.memory_bytes)
        *pool_bytes = half_in_whole_mib(made->common.memory_bytes);
    if (*pool_bytes > builder->usable_memory_bytes)
        *pool_bytes = half_in_whole_mib(builder->usable_memory_bytes);
}

static void fit_default_buffers(const struct builder *builder, struct run_case *made)
{
    const struct run_options *options = builder->plan->options;
    struct store_settings *store = &made->store;
    bool pool_is_ours = !run_options_include(options, "buffers");
    uint64_t cap_bytes = made->common.memory_bytes;
    fit_default_pool(builder, made);
    if (!cap_bytes)
        return;

    uint64_t room_bytes = cap_bytes - MIN(cap_bytes, LEAST_SPARE_MIB * MIB);
    if (case_space(made).memory_bytes >= room_bytes &&
        !run_options_include(options, "journal-buffer"))
        store->journal_buffer_bytes = MIB;
    uint64_t needed_bytes = case_space(made).memory_bytes;
    if (needed_bytes >= room_bytes && pool_is_ours && store_setting_applies(store, "buffers"))
        store->buffers_bytes =
            half_in_whole_mib(room_bytes - MIN(room_bytes, needed_bytes - store->buffers_bytes));
}

/* Asks the workload and the engine. A refusal with needs.skipped concerns only this case. */
static bool size_up(const struct builder *builder, struct run_case *made, struct failure *why)
{
    if (made->workload->server)
        fit_default_pool(builder, made);
    struct prepared_trial prepared;
    case_prepare(made, NULL, builder->plan->options->seed, &prepared);
    bool possible = made->workload->plan(&prepared.trial, &made->needs, why);
    prepared_trial_free(&prepared);
    if (possible && made->workload->uses_store) {
        made->needs.skipped = store_version(store_engine(&made->store)) != NULL;
        if (made->needs.skipped)
            fit_default_buffers(builder, made);
        possible = case_suits_store(made, why);
    }
    if (possible)
        made->space = case_space(made);
    return possible;
}

/* With the targets' own bytes, since JSON cannot tell all paths apart. */
static bool is_new(struct builder *builder, const struct run_case *made)
{
    g_autofree char *identity = json_dumps(made->identity, JSON_COMPACT);
    g_autofree char *target = g_strescape(target_name(made->targets), NULL);
    return g_hash_table_add(
        builder->seen,
        g_strjoin("\n", identity, target, made->journal ? made->journal->path : "", NULL));
}

static bool add_combination(struct builder *builder, const struct axes *axes, int workload_index,
                            struct failure *why)
{
    struct plan *plan = builder->plan;
    struct run_case made = case_with_presets(plan, workload_index);
    if (!apply_axes(plan, axes, &made, why)) {
        case_free(&made);
        return false;
    }
    drop_meaningless(builder, axes, &made);
    bool possible = size_up(builder, &made, why);
    case_identify(&made);
    if (possible && is_new(builder, &made)) {
        plan->cases = g_renew(struct run_case, plan->cases, plan->case_count + 1);
        plan->cases[plan->case_count++] = made;
        return true;
    }
    if (!possible) {
        builder->last_refusal = *why;
        plan_note(plan, "skipped: %s", why->text);
    }
    case_free(&made);
    return possible || made.needs.skipped;
}

static bool add_workload(struct builder *builder, const char *name, struct failure *why)
{
    struct case_settings chosen;
    if (!setting_parse(setting_find(case_settings_table, "workload"), name, &chosen, why))
        return false;
    struct run_case blank = case_with_presets(builder->plan, chosen.workload);
    struct axes axes;
    bool going_on = axes_collect(builder->plan->options, &blank, &axes, why);
    if (going_on && axes_combinations(&axes) > COMBINATIONS_MAX)
        going_on = failed(why, "the lists multiply out to %.0f combinations; the most is %d",
                          axes_combinations(&axes), COMBINATIONS_MAX);
    for (bool more = true; going_on && more; more = axes_advance(&axes))
        going_on = add_combination(builder, &axes, chosen.workload, why);
    if (workload_has_journal(blank.workload))
        json_set_bool(builder->used, "journal-fs", true);
    if (json_object_get(builder->used, "range"))
        json_set_bool(builder->used, "steps", true);
    axes_free(&axes);
    case_free(&blank);
    return going_on;
}

/* An option that no case takes is probably a mistake, and ignoring it would hide that. */
static bool check_all_used(const struct builder *builder, const char *workloads_given,
                           struct failure *why)
{
    GStrv arguments = builder->plan->options->arguments;
    bool used = true;
    for (size_t i = 0; used && arguments[i]; i++) {
        g_autofree char *name = argument_name(arguments[i]);
        const char *subject = json_get_text(builder->ignored, name);
        bool general = setting_find(run_options_table, name) && strcmp(name, "journal-fs") != 0 &&
                       strcmp(name, "steps") != 0;
        used = general || strcmp(name, "workload") == 0 || json_object_get(builder->used, name);
        if (!used && *subject)
            failure_set(why, 0, "--%s means nothing to %s with these settings", name, subject);
        else if (!used)
            failure_set(why, 0, "--%s is not an option of --workload %s", name, workloads_given);
    }
    return used;
}

static void label_cases(struct plan *plan)
{
    json_t *varying = json_object();
    json_t *first_values = json_object();
    for (size_t i = 0; i < plan->case_count; i++) {
        const char *name;
        json_t *value;
        json_object_foreach (plan->cases[i].identity, name, value) {
            const json_t *first = json_object_get(first_values, name);
            /* These have no default to show, so their absence is a value too. */
            bool optional =
                strcmp(name, "journal-fs") == 0 || setting_find(case_settings_table, name);
            bool sometimes_absent = false;
            for (size_t other = 0; !first && optional && other < plan->case_count; other++)
                sometimes_absent |= !json_object_get(plan->cases[other].identity, name);
            if (!first)
                json_object_set(first_values, name, value);
            if (sometimes_absent || (first && !json_equal(first, value)))
                json_set_bool(varying, name, true);
        }
    }
    for (size_t i = 0; i < plan->case_count; i++)
        plan->cases[i].label = case_describe(&plan->cases[i], varying);
    plan->varying = varying;
    json_decref(first_values);
}

static struct target *targets_from(GStrv paths, GStrv labels)
{
    struct target *targets = g_malloc0_n(g_strv_length(paths), sizeof *targets);
    for (size_t i = 0; paths[i]; i++) {
        targets[i].path = paths[i];
        targets[i].label = labels && *labels ? labels[i] : NULL;
    }
    return targets;
}

bool plan_build(const struct run_options *options, unsigned cpus, struct plan *plan,
                struct failure *why)
{
    *plan = (struct plan){.options = options, .cpus = cpus, .notes = strv_new()};
    plan->targets = targets_from(options->fs, options->fs_labels);
    plan->journals = targets_from(options->journal_fs, NULL);
    for (size_t i = 0; options->journal_fs[i]; i++)
        if (text_same_name(plan->journals[i].path, JOURNAL_BESIDE))
            plan->journals[i].path = NULL;

    struct builder builder = {.plan = plan,
                              .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .usable_memory_bytes = machine_usable_memory_bytes(),
                              .used = json_object(),
                              .ignored = json_object()};
    const struct setting *workload_setting = setting_find(case_settings_table, "workload");
    g_auto(GStrv) names = strv_new();
    bool built = run_options_values(options, workload_setting, &names, why);
    if (!*names)
        strv_add(&names, workload_setting->preset);
    for (size_t i = 0; built && names[i]; i++)
        built = add_workload(&builder, names[i], why);
    if (built && plan->case_count == 0)
        built = failed(why, "%s", builder.last_refusal.text);
    g_autofree char *workloads_given = g_strjoinv(",", names);
    built = built && check_all_used(&builder, workloads_given, why);
    if (built)
        label_cases(plan);

    g_hash_table_unref(builder.seen);
    json_decref(builder.used);
    json_decref(builder.ignored);
    return built;
}

void plan_drop_case(struct plan *plan, size_t index)
{
    case_free(&plan->cases[index]);
    plan->case_count--;
    memmove(&plan->cases[index], &plan->cases[index + 1],
            (plan->case_count - index) * sizeof *plan->cases);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->case_count; i++)
        case_free(&plan->cases[i]);
    free(plan->cases);
    free(plan->targets);
    free(plan->journals);
    g_strfreev(plan->notes);
    json_decref(plan->varying);
}
