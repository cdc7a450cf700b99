/*
 * The gate lets one member pause all writers, at almost no cost to them while it is open.
 *
 *     writer:  TRY(gate_enter(gate));  ...change the tree...  gate_leave(gate);
 *     closer:  TRY(gate_close(gate));  ...the tree stands still...  gate_open(gate);
 *
 * Any number of writers can be inside at once, and entering writes only to the writer's own slot.
 * Readers ignore the gate. Both pairs of calls nest, and whoever has closed the gate may enter.
 */
#ifndef HAIL_GATE_H
#define HAIL_GATE_H

#include "engine/shared/latch.h"

struct shared_gate {
    _Alignas(CACHE_LINE_BYTES) struct latch latch; /* held while the gate is closed */
};

struct gate {
    struct member *member;
    struct shared_gate *shared;
    unsigned entries; /* ours, not yet undone */
    unsigned closures;
};

int gate_enter(struct gate *gate);
void gate_leave(struct gate *gate);

int gate_close(struct gate *gate);
void gate_open(struct gate *gate);

/* Whether a living member has closed it. */
static inline int gate_is_closed(struct gate *gate, bool *closed)
{
    return latch_is_in_use(gate->member, &gate->shared->latch, closed);
}

#endif
