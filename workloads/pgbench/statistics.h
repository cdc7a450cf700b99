/* What the server knows of its own work. */
#ifndef WORKLOADS_PGBENCH_STATISTICS_H
#define WORKLOADS_PGBENCH_STATISTICS_H

#include "workloads/pgbench/cluster.h"

/* Totals since the cluster was made, under the names that hailstone has for them. NULL on failure.
 */
json_t *statistics_counters(struct cluster *cluster, struct failure *why);

/* Every setting that the configuration file gives, as the running server states it. */
json_t *statistics_settings(struct cluster *cluster, struct failure *why);

/* A result's "epochs": the checkpoints in the server's log that began within `elapsed_s` of
 * `origin_s`, a time of day. */
json_t *statistics_epochs(const char *server_log, double origin_s, double elapsed_s);

#endif
