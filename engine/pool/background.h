/* Background writing: cleaning frames before a client needs them and has to do it itself. */
#ifndef HAIL_BACKGROUND_H
#define HAIL_BACKGROUND_H

#include "engine/pool/pool.h"

static inline bool background_is_on(const struct pool *pool)
{
    return pool->shared->settings.background_max_blocks > 0;
}

/* Timed work. The caller holds the epoch latch, so rounds do not overlap. */
int background_write_if_due(struct pool *pool);

#endif
