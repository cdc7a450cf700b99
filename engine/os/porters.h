/* Threads that carry a batch's transfers side by side, where there is no io_uring to do it. */
#ifndef HAIL_PORTERS_H
#define HAIL_PORTERS_H

#include "engine/os/os.h"

struct porters;

/* With fewer threads than it wanted, or none, it only goes slower. NULL if there is no memory. */
struct porters *porters_start(struct os *os);

/* The caller carries too. Returns when every transfer has its result. */
void porters_carry(struct porters *porters, const struct hail_batch *batch);

/* 0 or a negative errno. */
int porters_stop(struct porters *porters);

#endif
