/* Reads the first line of /proc/stat. */
#include "workloads/support/cpu_times.h"

#include "workloads/support/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct cpu_times cpu_times_parse(const char *text)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IOWAIT,
        IRQ,
        SOFTIRQ,
        STEAL,
        COLUMNS
    };
    uint64_t ticks[COLUMNS] = {0};
    if (text && g_str_has_prefix(text, "cpu ")) {
        const char *next = text + strlen("cpu ");
        for (int column = 0; column < COLUMNS; column++) {
            char *end = NULL;
            ticks[column] = strtoull(next, &end, 10);
            next = end;
        }
    }
    return (struct cpu_times){
        .busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFTIRQ],
        .idle = ticks[IDLE],
        .iowait = ticks[IOWAIT],
        .stolen = ticks[STEAL],
        .user = ticks[USER] + ticks[NICE],
    };
}

struct cpu_times cpu_times_now(void)
{
    struct failure ignored;
    g_autofree char *text = file_read("/proc/stat", NULL, &ignored);
    return cpu_times_parse(text);
}

static uint64_t total(struct cpu_times times)
{
    return times.busy + times.idle + times.iowait + times.stolen;
}

/* The kernel's count of I/O wait can go backwards, hence the limits. */
static double percent(uint64_t part_before, uint64_t part_after, struct cpu_times before,
                      struct cpu_times after)
{
    if (total(after) <= total(before))
        return NAN;
    double part = fmax((double)part_after - (double)part_before, 0);
    return fmin(100 * part / (double)(total(after) - total(before)), 100);
}

double cpu_times_busy_percent(struct cpu_times before, struct cpu_times after)
{
    return percent(before.busy, after.busy, before, after);
}

double cpu_times_iowait_percent(struct cpu_times before, struct cpu_times after)
{
    return percent(before.iowait, after.iowait, before, after);
}
