/* A private PostgreSQL cluster:
 *
 *     cluster_create, cluster_start, cluster_query..., cluster_stop, cluster_free
 *
 * It listens on a Unix socket in its own directory, and on no port. */
#ifndef WORKLOADS_PGBENCH_CLUSTER_H
#define WORKLOADS_PGBENCH_CLUSTER_H

#include "workloads/pgbench/program.h"

/* Runs the SQL of its input, and stops at the first error. */
#define PSQL_ARGUMENTS                                                                             \
    ARGUMENTS("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only",                     \
              "--set=ON_ERROR_STOP=1")

struct cluster {
    struct site site;
    struct program server;
    /* Called a hundred times a second during any wait. False ends the wait. */
    bool (*meanwhile)(void *context, struct failure *why);
    void *context;
};

/* Set `meanwhile` and open the site first. `configuration` is lines of postgresql.conf. */
bool cluster_create(struct cluster *cluster, const char *configuration, struct failure *why);

/* Returns when the server takes connections. */
bool cluster_start(struct cluster *cluster, struct failure *why);

/* Runs one of PostgreSQL's programs to its end. */
bool cluster_run(struct cluster *cluster, const char *const *arguments, struct failure *why);

/* Runs statements, of which the last selects one JSON object. NULL on failure. */
json_t *cluster_query(struct cluster *cluster, const char *sql, struct failure *why);

/* Leaves its filesystems with nothing to write. */
bool cluster_settle(struct cluster *cluster, struct failure *why);

/* In good order, with a checkpoint. */
bool cluster_stop(struct cluster *cluster, struct failure *why);

/* Puts the first error in the server's log, if there is one, before the text of `why`. */
void cluster_add_cause(const struct cluster *cluster, struct failure *why);

/* Ends a running server at once, and closes the site. */
void cluster_free(struct cluster *cluster);

#endif
