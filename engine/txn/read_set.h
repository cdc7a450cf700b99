/* The leaves that a transaction has read, each with the stamp that it had then. */
#ifndef HAIL_READ_SET_H
#define HAIL_READ_SET_H

#include "engine/tree/split.h"

struct leaf_read {
    uint32_t block;
    uint64_t stamp;
};

/* All zero is empty. Its memory follows the number of leaves, however often each is read. */
struct read_set {
    struct buffer reads;
    size_t count;
    bool is_stale; /* it is known already that they cannot all be current */
};

static inline struct leaf_read *read_set_at(const struct read_set *set, size_t index)
{
    return (struct leaf_read *)set->reads.data + index;
}

int read_set_add(struct os *os, struct read_set *set, struct leaf_read read);

/* A leaf that we split for our own writes still holds what we read, so that is no conflict. */
int read_set_follow_split(struct os *os, struct read_set *set, struct leaf_split split);

/* HAIL_ECONFLICT if one of the leaves has changed. The caller holds no latch. */
int read_set_validate(const struct read_set *set, struct pool *pool);

/* The same while these leaves are latched. It may not wait for others: HAIL_RETRY. */
int read_set_validate_latched(const struct read_set *set, struct pool *pool,
                              const struct view *latched, size_t count);

#endif
