/* One pgbench process and its clients, whose log is read as it is written. */
#ifndef WORKLOADS_PGBENCH_CLIENTS_H
#define WORKLOADS_PGBENCH_CLIENTS_H

#include "workloads/pgbench/program.h"
#include "workloads/pgbench/transaction_log.h"

enum {
    CLIENT_THREADS_MAX = 8
};

struct clients {
    uint32_t count;
    const char *script; /* NULL: pgbench's own transaction */
    double rate_per_s;  /* 0: as fast as they can */
    double duration_s;  /* whole */
    uint64_t seed;

    struct program pgbench;
    size_t threads;
    struct {
        int reading, writing;
        GString *unread;
    } pipes[CLIENT_THREADS_MAX];
    struct transaction_log *log; /* NULL until they are started */
    uint64_t log_bytes;
    double achieved_per_s; /* pgbench's own figure, once they have finished */
};

bool clients_start(struct clients *clients, const struct site *site, struct failure *why);

/* Call it often: pgbench waits while a pipe is full. */
bool clients_read_log(struct clients *clients, struct failure *why);

/* Once pgbench has ended. */
bool clients_finish(struct clients *clients, struct failure *why);

/* Accepts clients that never started. */
void clients_free(struct clients *clients);

#endif
