/* The state of one run of the crash scenario. */
#ifndef HAIL_SIM_TRIAL_H
#define HAIL_SIM_TRIAL_H

#include "engine/sim/ledger.h"

#define TRIAL_EARLY_BACKUP SIM_DIRECTORY "/early.backup" /* made before the round */
#define TRIAL_LIVE_BACKUP SIM_DIRECTORY "/live.backup"   /* made during it */

struct crash_trial {
    const struct scenario *scenario;
    struct scenario_report *report;
    struct sim *sim;
    hail_options options;
    struct dice dice;
    struct ledger ledger;

    /* Of the round. */
    int round;
    int delete_percent;
    bool faulty;  /* a fault is armed */
    int finished; /* processes that did all their work and closed without an error */
    int finished_after_fault;
    bool may_be_changing[SIM_MAX_PROCESSES]; /* it is in a call that changes the tree */
    bool backup_begun;
    bool backup_done;
    struct progress before_backup;
};

/* Keeps the first complaint. Returns false. */
__attribute__((format(printf, 3, 4))) bool
trial_complain(struct crash_trial *trial, enum scenario_verdict verdict, const char *format, ...);

/* One process's part in a round: a sim_process_body, whose context is the trial. */
void trial_work(void *context, int process);

#endif
