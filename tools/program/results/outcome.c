/* What became of one run, and what its result means. */
#include "tools/program/results/outcome.h"

#include "tools/program/results/field.h"
#include "workloads/workload.h"

const struct workload_display *run_display(const json_t *run)
{
    static const struct workload_display plain = {0};
    for (const struct workload *const *workload = workloads; *workload; workload++)
        if ((*workload)->display && field_is(run, "workload", (*workload)->name))
            return (*workload)->display;
    return &plain;
}

bool run_is_scored(const json_t *run)
{
    const json_t *verified = field(run, "verified");
    return field_is(run, "status", "ok") && !json_is_false(verified) &&
           !field_is_true(run, "warmup") && !field_is_true(run, "resumed");
}

/* A double would round the ends of a range near 2^64 to the same number. */
static unsigned __int128 range_end(const json_t *run, const char *name)
{
    const json_t *end = field(run, name);
    if (json_is_integer(end))
        return (unsigned __int128)json_integer_value(end);
    unsigned __int128 value = 0;
    for (const char *digit = field_text(run, name); *digit; digit++)
        value = value * 10 + (unsigned)(*digit - '0');
    return value;
}

double run_range_done(const json_t *run)
{
    unsigned __int128 first = range_end(run, "first");
    unsigned __int128 last = range_end(run, "last");
    return last < first ? 0 : (double)(last - first + 1);
}

/* Such a filesystem never has the device empty its cache, so no sync can be trusted. */
static bool skips_flushes(const json_t *filesystem)
{
    g_auto(GStrv) options = g_strsplit(field_text(filesystem, "mount_options"), ",", -1);
    return g_strv_contains((const char *const *)options, "nobarrier") ||
           g_strv_contains((const char *const *)options, "barrier=0");
}

const char *run_crash_loses(const json_t *run)
{
    if (skips_flushes(field(run, "fs")) || skips_flushes(field(run, "journal_fs")))
        return "whatever is in the device's cache, synced or not";
    if (field(run, "crash_loses") || !field(run, "crash_safe"))
        return field_text(run, "crash_loses");
    /* Older results hold only the facts that it follows from. */
    if (!field_is_true(run, "crash_safe"))
        return "the database";
    return field_is(run, "settings.commit", "sync") ? "nothing" : "recent commits";
}

const char *warning_text(const json_t *warning)
{
    if (json_is_string(warning))
        return json_string_value(warning);
    return field_text(warning, *field_text(warning, "message") ? "message" : "code");
}
