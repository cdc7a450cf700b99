/*
 * The crash scenario that the tests and the lessons share.
 *
 * Processes update a database on the simulated machine, and a ledger notes what the engine
 * acknowledged. A first round runs undisturbed, to fill the database. In each later round a fault
 * strikes; the database is then recovered, and compared with what the ledger says was promised.
 */
#ifndef HAIL_SIM_SCENARIO_H
#define HAIL_SIM_SCENARIO_H

#include "engine/sim/sim.h"

#define SCENARIO_DATABASE SIM_DIRECTORY "/crash.db"

/* Start from scenario_plain() or scenario_varied(). */
struct scenario {
    struct sim_settings machine;
    hail_options options; /* set journal, sync_commit, sync_io and full_block_writes here */

    int processes;
    bool helpers; /* each has its helper thread, as by default; otherwise they call hail_tick() */
    bool watcher; /* one more process reads meanwhile, through a read-only handle */
    int updates_per_process; /* in each round; a transaction counts as one */
    int keys_per_process;
    int transaction_percent;
    int large_value_percent; /* they take up to four blocks; the journal buffer must hold 128 */
    int chore_percent;       /* syncs, epochs, reorgs, backups and reopenings between the updates */

    int rounds;            /* that have a fault */
    unsigned broken_rules; /* a sabotage for the work of those rounds alone */
    enum sim_fault fault;
    uint64_t fault_call;     /* which moment of the round it strikes, from 1; 0 draws one */
    bool from_creation;      /* no first round, so the fault may strike the creation */
    bool sequels;            /* a death is often followed by another, or by a power cut */
    bool disturb_recoveries; /* faults strike some recoveries too */
};

/* Two processes and a few dozen updates, one power cut, no chores: small enough to narrate. */
struct scenario scenario_plain(uint64_t seed);

/* Sizes, engine settings and the mix of work all drawn from the seed. */
struct scenario scenario_varied(uint64_t seed);

enum scenario_verdict {
    SCENARIO_KEPT_PROMISES, /* which with no journal includes refusing to open */
    SCENARIO_LOST_DURABLE,  /* an update acknowledged as durable is gone */
    SCENARIO_INCONSISTENT,  /* half a transaction, a gap in a process's order, or a wrong value */
    SCENARIO_DAMAGED,       /* recovery or hail_integ() failed */
    SCENARIO_MISBEHAVED,    /* a hang, an error with no cause, or shared memory left behind */
};

struct scenario_report {
    enum scenario_verdict verdict;
    char complaint[1280]; /* unless the promises were kept */

    /* Over all rounds. */
    uint64_t faults;          /* that struck the work */
    uint64_t recovery_faults; /* that struck a recovery */
    uint64_t recoveries;
    uint64_t torn_blocks_mended;
    uint64_t refusals;        /* of hail_open() */
    uint64_t deaths_outlived; /* after which another process went on to its end */

    /* Of the last round. */
    uint64_t calls_per_round; /* in the undisturbed round; others differ a little */
    uint64_t work_ns;         /* by the machine's clock */
    uint64_t fault_call;
    bool struck; /* false if the round ended first; the power is then cut after it */
    uint64_t issued;
    uint64_t acknowledged;
    uint64_t durable;    /* acknowledged, and promised to survive */
    uint64_t survived;   /* can exceed `acknowledged`, by updates that were under way */
    hail_error open;     /* what the first hail_open() after the fault said; code 0 if it opened */
    bool rolled_forward; /* it refused, so a backup was rolled forward in its place */
    bool integ_clean;
    hail_recovery_report recovery;

    /* With machine.keep_log: the round's I/O, then from `first_recovery_event` the recovery's.
     * Their `call` counts from the start of the round. */
    struct sim_event *events;
    size_t event_count;
    size_t first_recovery_event;
};

/* True if the promises were kept. Release the report either way. */
bool scenario_run(const struct scenario *scenario, struct scenario_report *report);
void scenario_report_free(struct scenario_report *report);

#endif
