/* Checks everything that can be known in advance, so that a long sweep does not fail late. */
#include "tools/program/run/plan.h"

#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/machine.h"
#include "tools/program/machine/memory_cap.h"
#include "workloads/support/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* What --repeat auto does at the least, if its budget allows. */
    USUAL_AUTO_REPEATS = 6,
};

static bool examine(struct target *target, const char *option, struct failure *why)
{
    if (!target->path)
        return true;
    if (!filesystem_describe(target->path, &target->filesystem, why))
        return failed_while(why, "%s", option);
    if (target->filesystem.read_only)
        return failed(why, "%s: %s is on a read-only filesystem", option, target_name(target));
    g_autofree char *probe =
        directory_create_fresh(target->filesystem.path, ".collatzbench-probe-", why);
    bool writable = probe && directory_remove(probe, why);
    if (!writable)
        return failed_while(why, "%s: %s is not writable", option, target_name(target));
    return true;
}

/* With labels, the user means it. */
static void note_twins(struct plan *plan, const struct target *target)
{
    for (const struct target *earlier = plan->targets; earlier < target; earlier++)
        if (!target->label && strcmp(earlier->path, target->path) != 0 &&
            strcmp(earlier->filesystem.path, target->filesystem.path) == 0)
            plan_note(plan, "--fs %s and --fs %s are one directory, so it is compared with itself",
                      earlier->path, target->path);
}

static bool check_direct_io(const struct target *target, const char *user, struct failure *why)
{
    return target->filesystem.direct_io ||
           failed(why, "%s needs direct I/O, which %s%s%s does not have", user, target_name(target),
                  target->label ? "" : " on ", target->label ? "" : target->filesystem.type);
}

static bool check_abilities(const struct run_case *run_case, struct failure *why)
{
    const struct target *journal = case_journal_target(run_case);
    for (size_t i = 0; run_case->needs.direct_io && i < run_case->target_count; i++)
        if (!check_direct_io(&run_case->targets[i], "this workload's method", why))
            return false;
    return (!run_case->store.direct || check_direct_io(run_case->targets, "--direct on", why)) &&
           (!run_case->store.sync_io || check_direct_io(journal, "--sync-io on", why));
}

static void note_fallocate(struct plan *plan, const struct target *target)
{
    if (!target->filesystem.preallocates)
        plan_note(plan, "%s has no fallocate, so files there grow as they are written",
                  target_name(target));
}

/* Asks the engine again, now that the filesystems are known. */
static bool check_store(struct plan *plan, struct run_case *run_case, struct failure *why)
{
    if (!run_case->workload->uses_store)
        return true;
    if (!case_suits_store(run_case, why))
        return failed_while(why, "%s", target_name(run_case->targets));
    run_case->space = case_space(run_case);
    note_fallocate(plan, run_case->targets);
    note_fallocate(plan, case_journal_target(run_case));
    if (run_case->journal && run_case->store.journal == STORE_JOURNAL_OFF)
        plan_note(plan, "with --journal off, nothing is written to --journal-fs %s",
                  target_name(run_case->journal));
    return true;
}

/* Advises only on what the user set: the defaults are as small as they go already. */
static bool refuse_cap(const struct plan *plan, const struct run_case *run_case,
                       struct failure *why)
{
    static const char *const options[] = {"buffers", "journal-buffer", "records", "record-size",
                                          "file-size"};
    g_autoptr(GString) advice = g_string_new("raise it");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (run_options_include(plan->options, options[i]) &&
            json_object_get(run_case->identity, options[i]))
            g_string_append_printf(advice, ", or lower --%s", options[i]);
    return failed(why, "--memory: %s is too little, since the run needs more than %s; %s",
                  format_size(run_case->common.memory_bytes).text,
                  format_size(run_case->space.memory_bytes + LEAST_SPARE_MIB * MIB).text,
                  advice->str);
}

static bool check_memory(struct plan *plan, const struct run_case *run_case, unsigned sharers,
                         struct failure *why)
{
    uint64_t cap_bytes = run_case->common.memory_bytes,
             usable_bytes = machine_usable_memory_bytes();
    bool has_pool = json_object_get(run_case->identity, "buffers") != NULL;
    uint64_t pool_bytes = has_pool ? *case_pool_bytes(run_case) : 0;
    if (pool_bytes * sharers > usable_bytes)
        return failed(why, "--buffers: %s%s is more than the %s of memory here",
                      format_size(pool_bytes * sharers).text,
                      sharers > 1 ? " for all the ranks" : "", format_size(usable_bytes).text);
    if (cap_bytes && cap_bytes <= run_case->space.memory_bytes + LEAST_SPARE_MIB * MIB)
        return refuse_cap(plan, run_case, why);
    if (cap_bytes > usable_bytes)
        plan_note(plan, "--memory %s confines nothing: there is only %s",
                  format_size(cap_bytes).text, format_size(usable_bytes).text);
    return true;
}

static bool check_dirty_limits(const struct plan *plan, const struct case_settings *common,
                               unsigned sharers, struct failure *why)
{
    if (!common->dirty_bytes && !common->dirty_background_bytes)
        return true;
    if (!plan->options->allow_system_changes)
        return failed(why, "--dirty-bytes and --dirty-background-bytes affect the whole machine "
                           "while a run lasts; add --allow-system-changes to agree");
    if (sharers > 1)
        return failed(why, "--dirty-bytes and --dirty-background-bytes affect the whole machine, "
                           "so they need one MPI rank on each machine");
    return dirty_limits_check(common->dirty_bytes, common->dirty_background_bytes, why);
}

static bool try_cap(uint64_t cap_bytes, struct failure *why)
{
    struct memory_cap *cap = memory_cap_create(cap_bytes, why);
    bool possible = cap != NULL;
    memory_cap_remove(cap);
    return possible || failed_while(why, "--memory");
}

bool plan_check_machine(struct plan *plan, unsigned sharers, struct failure *why)
{
    uint64_t cap_bytes = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        if (!check_memory(plan, one, sharers, why) ||
            !check_dirty_limits(plan, &one->common, sharers, why))
            return false;
        if (one->common.memory_bytes)
            cap_bytes = one->common.memory_bytes;
    }
    return cap_bytes == 0 || try_cap(cap_bytes, why);
}

/* The most that the plan has on the filesystem of `target` at one time. */
static double peak_bytes_on(const struct plan *plan, const struct target *target, bool with_unsure)
{
    const struct run_options *options = plan->options;
    uint64_t rounds = options->warmup + (options->repeats ? options->repeats : USUAL_AUTO_REPEATS);
    double peak = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        if (one->common.time_limit_s > 0 && !with_unsure)
            continue;
        double bytes = case_bytes_on(one, target, with_unsure || !one->needs.speed_guessed);
        peak = options->keep ? peak + bytes * (double)rounds : fmax(peak, bytes);
    }
    return peak;
}

/* A case with a time limit, or one whose speed was guessed, may never need all its space, so its
 * shortage is only noted. */
static bool check_space(struct plan *plan, const struct target *target, unsigned sharers,
                        bool resuming, struct failure *why)
{
    if (!target->path || target->filesystem.total_bytes == 0) /* ramfs states no size */
        return true;
    double free_bytes = (double)target->filesystem.free_bytes;
    double needed = peak_bytes_on(plan, target, true) * sharers;
    if (needed <= free_bytes)
        return true;
    failure_set(why, 0, "%s is too small: it has %s of free space, and the run may need %s%s",
                target_name(target), format_size(target->filesystem.free_bytes).text,
                format_size(needed < 0x1p63 ? (uint64_t)needed : INT64_MAX).text,
                plan->options->keep ? " with --keep" : "");
    bool may_fit = resuming || peak_bytes_on(plan, target, false) * sharers <= free_bytes;
    if (may_fit)
        plan_note(plan, "%s, if it gets that far", why->text);
    return may_fit;
}

static void check_trace(struct plan *plan, const struct run_case *run_case)
{
    if (!plan->options->trace || case_can_be_traced(run_case))
        return;
    plan_note(plan, "--trace sees only hailstone's I/O, so %s is not traced",
              run_case->workload->uses_store ? store_engine(&run_case->store)->name
                                             : run_case->workload->name);
}

static bool check_cases(struct plan *plan, struct failure *why)
{
    for (size_t i = 0; i < plan->case_count;) {
        struct run_case *one = &plan->cases[i];
        check_trace(plan, one);
        if (check_abilities(one, why) && check_store(plan, one, why)) {
            i++;
        } else if (plan->lenient) {
            plan_note(plan, "skipped: %s", why->text);
            plan_drop_case(plan, i);
        } else {
            return false;
        }
    }
    return plan->case_count > 0;
}

bool plan_preflight(struct plan *plan, unsigned sharers, bool resuming, struct failure *why)
{
    size_t target_count = g_strv_length(plan->options->fs),
           journal_count = g_strv_length(plan->options->journal_fs);
    bool fine = true;
    for (size_t i = 0; fine && i < target_count; i++) {
        fine = examine(&plan->targets[i], "--fs", why);
        note_twins(plan, &plan->targets[i]);
    }
    for (size_t i = 0; fine && i < journal_count; i++)
        fine = examine(&plan->journals[i], "--journal-fs", why);
    fine = fine && check_cases(plan, why) && plan_check_machine(plan, sharers, why);
    for (size_t i = 0; fine && i < target_count; i++)
        fine = check_space(plan, &plan->targets[i], sharers, resuming, why);
    for (size_t i = 0; fine && i < journal_count; i++)
        fine = check_space(plan, &plan->journals[i], sharers, resuming, why);
    return fine;
}
