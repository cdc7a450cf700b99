/* Checks everything that can be known in advance, so that a long sweep does not fail late. */
#include "tools/program/run/plan.h"

#include "tools/program/machine/dirty_limits.h"
#include "tools/program/machine/machine.h"
#include "tools/program/machine/memory_cap.h"
#include "workloads/support/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* What a coordinator and a few workers need besides the pool. */
    LEAST_SPARE_MIB = 8,
    /* What --repeat auto does at the least, if its budget allows. */
    USUAL_AUTO_REPEATS = 6,
};

static bool examine(struct plan *plan, struct target *target, const char *option,
                    struct failure *why)
{
    if (!target->path)
        return true;
    if (!filesystem_describe(target->path, &target->filesystem, why))
        return failed_while(why, "%s", option);
    if (target->filesystem.read_only)
        return failed(why, "%s: %s is on a read-only filesystem", option, target->path);
    g_autofree char *probe =
        directory_create_fresh(target->filesystem.path, ".collatzbench-probe-", why);
    bool writable = probe && directory_remove(probe, why);
    if (!writable)
        return failed_while(why, "%s: %s is not writable", option, target->path);
    if (!target->filesystem.preallocates)
        plan_note(plan, "%s (%s) has no fallocate, so files there grow as they are written",
                  target->path, target->filesystem.type);
    return true;
}

/* Results tell targets apart by their labels, or else by their real paths. */
static void note_twins(struct plan *plan, const struct target *target)
{
    for (const struct target *earlier = plan->targets; earlier < target; earlier++)
        if (!target->label && strcmp(earlier->filesystem.path, target->filesystem.path) == 0)
            plan_note(plan,
                      "--fs %s and --fs %s are one directory, and count as one target; to compare "
                      "it with itself, give each an --fs-label",
                      earlier->path, target->path);
}

static bool check_direct_io(const struct target *target, const char *user, struct failure *why)
{
    return target->filesystem.direct_io ||
           failed(why, "%s needs direct I/O, which %s (%s) does not have", user, target->path,
                  target->filesystem.type);
}

static bool check_abilities(const struct run_case *run_case, struct failure *why)
{
    const struct target *journal = run_case->journal ? run_case->journal : run_case->targets;
    for (size_t i = 0; run_case->needs.direct_io && i < run_case->target_count; i++)
        if (!check_direct_io(&run_case->targets[i], "this workload's method", why))
            return false;
    return (!run_case->store.direct || check_direct_io(run_case->targets, "--direct on", why)) &&
           (!run_case->store.sync_io || check_direct_io(journal, "--sync-io on", why));
}

static bool check_memory(struct plan *plan, const struct run_case *run_case, unsigned sharers,
                         struct failure *why)
{
    uint64_t cap_bytes = run_case->common.memory_bytes,
             usable_bytes = machine_usable_memory_bytes();
    bool has_pool = json_object_get(run_case->identity, "buffers") != NULL;
    uint64_t pool_bytes = has_pool ? run_case->store.buffers_bytes : 0;
    if (pool_bytes * sharers > usable_bytes)
        return failed(why, "--buffers: %s is more than the %s of memory here",
                      format_size(pool_bytes * sharers).text, format_size(usable_bytes).text);
    if (cap_bytes && cap_bytes <= run_case->space.memory_bytes + LEAST_SPARE_MIB * MIB)
        return failed(why,
                      "--memory: %s is too little for %s of buffers and over %d MiB of processes; "
                      "raise it, or lower --buffers or --journal-buffer",
                      format_size(cap_bytes).text, format_size(run_case->space.memory_bytes).text,
                      LEAST_SPARE_MIB);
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

static bool same_filesystem(const struct target *a, const struct target *b)
{
    struct stat first, second;
    return stat(a->path, &first) == 0 && stat(b->path, &second) == 0 &&
           first.st_dev == second.st_dev;
}

/* What one run of a case puts on the filesystem of `target`. */
static double bytes_on(const struct run_case *run_case, const struct target *target)
{
    double bytes = 0;
    for (size_t i = 0; i < run_case->target_count; i++)
        if (same_filesystem(&run_case->targets[i], target))
            bytes += (double)run_case->space.database_bytes;
    if (same_filesystem(run_case->journal ? run_case->journal : run_case->targets, target))
        bytes += (double)run_case->space.journal_bytes;
    return bytes;
}

/* The most that the plan has on the filesystem of `target` at one time. */
static double peak_bytes_on(const struct plan *plan, const struct target *target,
                            bool with_time_limited)
{
    const struct run_options *options = plan->options;
    uint64_t rounds = options->warmup + (options->repeats ? options->repeats : USUAL_AUTO_REPEATS);
    double peak = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        if (one->common.time_limit_s > 0 && !with_time_limited)
            continue;
        double bytes = bytes_on(one, target);
        peak = options->keep ? peak + bytes * (double)rounds : fmax(peak, bytes);
    }
    return peak;
}

/* A case with a time limit may end before it needs all its space, so its shortage is only noted. */
static bool check_space(struct plan *plan, const struct target *target, unsigned sharers,
                        bool resuming, struct failure *why)
{
    if (!target->path || target->filesystem.total_bytes == 0) /* ramfs states no size */
        return true;
    double free_bytes = (double)target->filesystem.free_bytes;
    double needed = peak_bytes_on(plan, target, true) * sharers;
    if (needed <= free_bytes)
        return true;
    failure_set(why, 0, "%s is too small: it has %s of free space, and the run needs about %s%s",
                target->path, format_size(target->filesystem.free_bytes).text,
                format_size(needed < 0x1p63 ? (uint64_t)needed : INT64_MAX).text,
                plan->options->keep ? " with --keep" : "");
    bool may_fit = resuming || peak_bytes_on(plan, target, false) * sharers <= free_bytes;
    if (may_fit)
        plan_note(plan, "%s in all", why->text);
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

bool plan_preflight(struct plan *plan, unsigned sharers, bool resuming, struct failure *why)
{
    size_t target_count = g_strv_length(plan->options->fs),
           journal_count = g_strv_length(plan->options->journal_fs);
    bool fine = true;
    for (size_t i = 0; fine && i < target_count; i++) {
        fine = examine(plan, &plan->targets[i], "--fs", why);
        note_twins(plan, &plan->targets[i]);
    }
    for (size_t i = 0; fine && i < journal_count; i++)
        fine = examine(plan, &plan->journals[i], "--journal-fs", why);
    for (size_t i = 0; fine && i < plan->case_count; i++) {
        const struct run_case *one = &plan->cases[i];
        fine = check_abilities(one, why);
        check_trace(plan, one);
    }
    fine = fine && plan_check_machine(plan, sharers, why);
    for (size_t i = 0; fine && i < target_count; i++)
        fine = check_space(plan, &plan->targets[i], sharers, resuming, why);
    for (size_t i = 0; fine && i < journal_count; i++)
        fine = check_space(plan, &plan->journals[i], sharers, resuming, why);
    return fine;
}
