/*
 * What each process did and what it was told, and the check of a database against that.
 *
 * Each process writes keys of its own, which share leaves with the others' keys, and each value
 * names the update that wrote it. So a database shows how far each process got. Transactions also
 * move money between accounts that all share, whose balances must agree with those same points.
 */
#ifndef HAIL_SIM_LEDGER_H
#define HAIL_SIM_LEDGER_H

#include "engine/sim/scenario.h"
#include "engine/sim/support.h"

enum {
    LEDGER_ACCOUNTS = 6,
    LEDGER_MAX_WRITES = 8,
    LEDGER_MARKER_KEY = 0, /* each transaction writes it, so that none can go unnoticed */
};

struct update {
    uint32_t version; /* never 0, and never used again */
    int write_count;
    int keys[LEDGER_MAX_WRITES];
    bool deletes[LEDGER_MAX_WRITES];
    int payer, payee;
    int64_t amount; /* 0 unless it is a transaction */
};

/* One process's updates since the ledger was last settled. */
struct history {
    uint32_t *settled; /* the version of each key before them; 0 if it was missing */
    uint32_t *latest;  /* and after those acknowledged */
    LIST(struct update) updates;
    size_t acknowledged;
};

/* A number of updates for each process. */
struct progress {
    size_t of[SIM_MAX_PROCESSES];
};

struct ledger {
    int processes;
    int keys_per_process;
    uint32_t block_bytes;
    int large_value_percent;
    uint32_t versions_used;
    int64_t settled_balances[LEDGER_ACCOUNTS];
    struct history histories[SIM_MAX_PROCESSES];
    struct progress durable;
};

void ledger_init(struct ledger *ledger, const struct scenario *scenario);
void ledger_free(struct ledger *ledger);

/* Notes the update as issued, giving it its version. */
void ledger_issue(struct ledger *ledger, int process, struct update *update);
/* Makes the update's calls to the engine. */
int ledger_perform(const struct ledger *ledger, int process, const struct update *update,
                   hail_db *db);
void ledger_acknowledge(struct ledger *ledger, int process);

struct progress ledger_acknowledged(const struct ledger *ledger);
void ledger_promise(struct ledger *ledger, const struct progress *durable);

/* Reads one of the process's keys, and tells whether it holds what the process last wrote. */
int ledger_read_back(const struct ledger *ledger, int process, int key, hail_db *db, bool *right);

/* Reads every entry while the processes are at work: each must be one that somebody wrote. */
int ledger_scan(const struct ledger *ledger, hail_db *db, bool *right);

/*
 * Finds how far each process got in this database, which must be at least as far as `promised`.
 * `complaint` explains any other verdict than SCENARIO_KEPT_PROMISES.
 */
enum scenario_verdict ledger_check(const struct ledger *ledger, hail_db *db,
                                   const struct progress *promised, struct progress *reached,
                                   hail_error *complaint);

/* Takes that point as the start of the next round. */
void ledger_settle(struct ledger *ledger, const struct progress *reached);

#endif
