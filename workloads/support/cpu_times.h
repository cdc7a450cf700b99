/* What all the machine's CPUs have done since it started, from /proc/stat. */
#ifndef WORKLOADS_SUPPORT_CPU_TIMES_H
#define WORKLOADS_SUPPORT_CPU_TIMES_H

#include <stdint.h>

/* In clock ticks. All zeroes where /proc cannot be read. */
struct cpu_times {
    uint64_t busy, idle, iowait, stolen;
    uint64_t user; /* the part of `busy` in user mode */
};

struct cpu_times cpu_times_now(void);
/* From the text of /proc/stat, which may be NULL. */
struct cpu_times cpu_times_parse(const char *text);

/* Shares of all CPU time between two readings; NaN if no tick lies between them. */
double cpu_times_busy_percent(struct cpu_times before, struct cpu_times after);
double cpu_times_iowait_percent(struct cpu_times before, struct cpu_times after);

#endif
