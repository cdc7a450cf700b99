/* Checks pgbench's bank against its history. */
#ifndef WORKLOADS_PGBENCH_AUDIT_H
#define WORKLOADS_PGBENCH_AUDIT_H

#include "workloads/pgbench/cluster.h"

/* Every account, teller and branch must be there, and hold the sum of its lines of history; and the
 * history must have a line for each transaction committed. Adds "total_balance" to `result`. */
bool audit_balances(struct cluster *cluster, uint64_t scale, uint64_t committed, json_t *result,
                    struct failure *why);

#endif
