/* The timed part of a pgbench run. */
#ifndef WORKLOADS_PGBENCH_TRAFFIC_H
#define WORKLOADS_PGBENCH_TRAFFIC_H

#include "workloads/pgbench/cluster.h"

/* How long the clients will work. */
double traffic_duration_s(const struct trial *trial);

/* Lets the clients work on a loaded cluster, and adds what they and the server did to `result`.
 * Its "transactions" are those that wrote. `log_bytes` is what pgbench wrote to its log. */
bool traffic_measure(struct trial *trial, struct cluster *cluster, json_t *result,
                     uint64_t *log_bytes, struct failure *why);

#endif
