/* Reads and sleeps on CLOCK_MONOTONIC. */
#include "workloads/support/clock.h"

#include <errno.h>
#include <time.h>
#include <uv.h>

uint64_t clock_now_ns(void)
{
    return uv_hrtime();
}

void clock_sleep_until_ns(uint64_t moment_ns)
{
    struct timespec moment = timespec_from_ns(moment_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &moment, NULL) == EINTR)
        continue;
}
