/* The monotonic clock, which all processes of a machine share. */
#ifndef WORKLOADS_SUPPORT_CLOCK_H
#define WORKLOADS_SUPPORT_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

uint64_t clock_now_ns(void);

/* Sleeps through signals. Returns at once if the moment has passed. */
void clock_sleep_until_ns(uint64_t moment_ns);

static inline double seconds_from_ns(uint64_t ns)
{
    return (double)ns / 1e9;
}

static inline uint64_t ns_from_seconds(double seconds)
{
    return (uint64_t)(seconds * 1e9 + 0.5);
}

static inline double seconds_from_timeval(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static inline double clock_seconds_since(uint64_t moment_ns)
{
    return seconds_from_ns(clock_now_ns() - moment_ns);
}

#endif
