/*
 * The course of one file call: time passes, a fault may strike, the call takes effect, and more
 * time passes. So other processes can act on either side of it, and a crash can fall on a call
 * that has been made but not answered.
 */
#ifndef HAIL_SIM_CALL_H
#define HAIL_SIM_CALL_H

#include "engine/sim/machine.h"

enum call_kind {
    CALL_PLAIN,
    CALL_NEEDS_SPACE,
    CALL_SYNC, /* which needs space too */
    CALL_STEP, /* no call, but a step on shared memory */
};

/* 0 if the call may go ahead, else a negative errno. */
int call_begin(struct sim *sim, enum call_kind kind);

/* Counts a step as a moment, at which its process may die. */
void step_meets_fault(struct sim *sim);

/* Whether call_begin() has just chosen this call for the fault. */
bool call_meets(const struct sim *sim, enum sim_fault fault);

/* Whether the caller will not live to see this call return. */
bool call_is_fatal(const struct sim *sim);

/* How much of a read or write gets done, in multiples of `unit`. */
size_t call_shorten(struct sim *sim, size_t size, size_t unit);

/* Returns the event's index in the log, or SIZE_MAX if none is kept. */
size_t call_record(struct sim *sim, const char *path, struct sim_event event);

/* Gives `result`, or -EIO to a caller that has died meanwhile. */
int64_t call_end(struct sim *sim, int64_t result);

hail_file_kind file_kind_of(const char *path);

#endif
