/* What workloads and their runner share. */
#include "workloads/workload.h"

bool store_succeeded(const struct store *store, enum store_status status, struct failure *why)
{
    if (status == STORE_OK)
        return true;
    if (status == STORE_MISSING)
        return failed(why, "a key that should be in the database is missing");
    if (status == STORE_ABORTED)
        return failed(why, "a transaction was aborted");
    return failed(why, "%s", store_error(store));
}

size_t workload_latency_count(const struct workload *workload)
{
    size_t count = 0;
    while (count < WORKLOAD_LATENCIES_MAX && workload->latencies[count])
        count++;
    return count;
}
