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

const char *warning_text(const json_t *warning)
{
    if (json_is_string(warning))
        return json_string_value(warning);
    return field_text(warning, *field_text(warning, "message") ? "message" : "code");
}
