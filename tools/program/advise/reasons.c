/* Explains the choice from the counters of its runs, and checks that storage was the limit. */
#include "tools/program/advise/advisor.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"

/* Over the scored runs of the target's best case. NaN if one of them lacks the field. */
static double total(const struct advisor *advisor, enum test test, size_t target, const char *path)
{
    int wanted = race_best_case(&advisor->races[test], target);
    double sum = 0;
    size_t index;
    json_t *run;
    json_array_foreach (json_object_get(advisor->base->document, "runs"), index, run)
        if (field_number(run, "case") == wanted && run_is_scored(run))
            sum += field_number(run, path);
    return sum;
}

static double storage_s(const struct advisor *advisor, enum test test, size_t target)
{
    return total(advisor, test, target, "time_split_s.read") +
           total(advisor, test, target, "time_split_s.write") +
           total(advisor, test, target, "time_split_s.sync");
}

/* The safe target that came nearest to the chosen one; -1 if it had no rival. */
static int runner_up(const struct advisor *advisor, size_t chosen)
{
    const struct verdict *against = advisor->races[TEST_COMMITS].runners[chosen].against;
    int nearest = -1;
    for (size_t other = 0; other < advisor->count; other++)
        if (!advisor->candidates[other].rejection && against[other].ratio.value > 0 &&
            (nearest < 0 || against[other].ratio.value < against[nearest].ratio.value))
            nearest = (int)other;
    return nearest;
}

static void describe_commit(const struct advisor *advisor, size_t target, GString *text)
{
    double commits = total(advisor, TEST_COMMITS, target, "transactions");
    double bytes = total(advisor, TEST_COMMITS, target, "system.device_write_bytes");
    double flushes = total(advisor, TEST_COMMITS, target, "system.device_flushes");
    g_string_append_printf(
        text, "%s on %s",
        format_quantity(storage_s(advisor, TEST_COMMITS, target) / commits, "s").text,
        target_name(advisor->candidates[target].target));
    if (bytes > 0 && flushes >= 0)
        g_string_append_printf(text, " (%s and %.1f flushes to the device)",
                               format_quantity(bytes / commits, "B").text, flushes / commits);
}

static void describe_start(const struct advisor *advisor, size_t target, GString *text)
{
    double starts = total(advisor, TEST_MEMORY, target, "last");
    g_string_append_printf(
        text, "%s on %s",
        format_quantity(storage_s(advisor, TEST_MEMORY, target) / starts, "s").text,
        target_name(advisor->candidates[target].target));
}

static bool has_run(const struct advisor *advisor, enum test test, int target)
{
    return target >= 0 && total(advisor, test, (size_t)target, "elapsed_s") > 0;
}

/* Storage was the limit if the workers spent longer in its calls than computing. */
static void explain(struct advisor *advisor, enum test test, size_t chosen)
{
    if (!has_run(advisor, test, (int)chosen))
        return;
    int other = runner_up(advisor, chosen);
    void (*describe)(const struct advisor *, size_t, GString *) =
        test == TEST_COMMITS ? describe_commit : describe_start;
    g_autoptr(GString) text = g_string_new(test == TEST_COMMITS ? "A commit waited for storage "
                                                                : "Beyond memory, a start waited ");
    describe(advisor, chosen, text);
    if (has_run(advisor, test, other))
        describe(advisor, (size_t)other, g_string_append(text, ", and "));

    double waited_s = storage_s(advisor, test, chosen);
    double cpu_s = total(advisor, test, chosen, "time_split_s.cpu");
    double share =
        waited_s / (waited_s + cpu_s + total(advisor, test, chosen, "time_split_s.lock") +
                    total(advisor, test, chosen, "time_split_s.other"));
    bool was_cached = test == TEST_MEMORY && total(advisor, test, chosen, "system.own_read_bytes") <
                                                 total(advisor, test, chosen, "database_bytes") / 2;
    bool bound = waited_s > cpu_s && !was_cached;
    json_set_bool(json_child_object(advisor->advice, "storage_bound"),
                  test == TEST_COMMITS ? "commits" : "beyond_memory", bound);
    advisor_note(advisor, "reasons", "%s. %s %.0f%% of the time.", text->str,
                 bound ? "Storage was the limit, at" : "Storage took", 100 * share);
    if (!bound)
        advisor_note(advisor, "unsettled",
                     "Storage was not the limit at %s, so that test says little about it: %s.",
                     test_names[test],
                     was_cached ? "the database was hardly read from the device"
                                : "the workers spent longer computing");
}

void reasons_add(struct advisor *advisor, size_t chosen)
{
    explain(advisor, TEST_COMMITS, chosen);
    explain(advisor, TEST_MEMORY, chosen);
}
