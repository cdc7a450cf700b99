/* The options of the pgbench workload. */
#ifndef WORKLOADS_PGBENCH_SETTINGS_H
#define WORKLOADS_PGBENCH_SETTINGS_H

#include "workloads/store.h"

enum pgbench_script {
    SCRIPT_TPCB,
    SCRIPT_READ_UNDER_WRITE,
};

struct pgbench_settings {
    uint64_t scale;
    double duration_s;
    double rate_per_s;
    enum pgbench_script script;
    uint64_t write_rate_per_s;
    bool maintenance;

    enum store_commit commit;
    uint64_t buffers_bytes;
    bool sync_io;
    double epoch_s;
    uint64_t epoch_journal_bytes;
    int epoch_writes; /* true spreads them */
    bool background_writer;
    double background_delay_s;
    uint64_t background_pages;
    double background_multiplier;
};

extern const struct setting pgbench_table[];

/* PostgreSQL's timer takes no interval under 30 s, so shorter epochs are ours to ask for. */
bool pgbench_epochs_are_timed(const struct pgbench_settings *settings);

/* The lines of postgresql.conf that the settings stand for. Allocated. */
char *pgbench_configuration(const struct pgbench_settings *settings, uint32_t clients);

struct store_guarantee pgbench_guarantee(const void *settings);

#endif
