#include "engine/txn/read_set.h"

#include "engine/shared/patience.h"

#include <stdlib.h>

enum {
    FEWEST_WORTH_SORTING = 256
};

static int compare_reads(const void *left, const void *right)
{
    const struct leaf_read *a = left, *b = right;
    return (a->block > b->block) - (a->block < b->block);
}

/* A leaf that was read with two stamps cannot still have both. */
static void drop_repeats(struct read_set *set)
{
    qsort(set->reads.data, set->count, sizeof(struct leaf_read), compare_reads);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++) {
        const struct leaf_read *last = read_set_at(set, kept - 1), *read = read_set_at(set, i);
        if (read->block != last->block)
            *read_set_at(set, kept++) = *read;
        else if (read->stamp != last->stamp)
            set->is_stale = true;
    }
    set->count = kept;
}

int read_set_add(struct os *os, struct read_set *set, struct leaf_read read)
{
    const struct leaf_read *last = set->count > 0 ? read_set_at(set, set->count - 1) : NULL;
    if (last != NULL && last->block == read.block && last->stamp == read.stamp)
        return HAIL_OK;
    if ((set->count + 1) * sizeof read > set->reads.capacity_bytes) {
        if (set->count >= FEWEST_WORTH_SORTING)
            drop_repeats(set);
        /* At least half is left free, so that sorting is seldom. */
        size_t used_bytes = set->count * sizeof read;
        TRY(buffer_reserve(os, &set->reads, used_bytes, 2 * used_bytes + sizeof read));
    }
    *read_set_at(set, set->count++) = read;
    return HAIL_OK;
}

int read_set_follow_split(struct os *os, struct read_set *set, struct leaf_split split)
{
    bool was_read = false;
    for (size_t i = 0; i < set->count; i++) {
        struct leaf_read *read = read_set_at(set, i);
        if (read->block == split.block && read->stamp == split.old_stamp) {
            /* The root is no longer a leaf: it has passed all its entries down. */
            read->block = split.block == HAIL_ROOT_BLOCK ? split.new_block : split.block;
            read->stamp = split.new_stamp;
            was_read = true;
        }
    }
    return was_read ? read_set_add(os, set, (struct leaf_read){split.new_block, split.new_stamp})
                    : HAIL_OK;
}

static int current_stamp(struct pool *pool, uint32_t block, uint64_t *stamp)
{
    for (unsigned attempts = 0;;) {
        struct view view;
        TRY(pool_view(pool, block, HEAT_SCAN, &view));
        *stamp = view.block->stamp;
        if (view_is_valid(&view))
            return HAIL_OK;
        TRY(try_again(pool->os, &attempts));
    }
}

int read_set_validate(const struct read_set *set, struct pool *pool)
{
    if (set->is_stale)
        return HAIL_ECONFLICT;
    for (size_t i = 0; i < set->count; i++) {
        uint64_t stamp = 0;
        int result = current_stamp(pool, read_set_at(set, i)->block, &stamp);
        if (result == HAIL_SESSION_ENDED ||
            (result == HAIL_OK && stamp != read_set_at(set, i)->stamp))
            return HAIL_ECONFLICT;
        TRY(result);
    }
    return HAIL_OK;
}

int read_set_validate_latched(const struct read_set *set, struct pool *pool,
                              const struct view *latched, size_t count)
{
    /*
     * Two transactions may each latch the leaf that the other has only read. At least one must see
     * the other's latch, or both would commit: write skew. Without this fence, each one's looks
     * could overtake its own latching.
     */
    atomic_thread_fence(memory_order_seq_cst);
    for (size_t i = 0; i < set->count; i++) {
        struct leaf_read read = *read_set_at(set, i);
        const struct block *ours = NULL;
        for (size_t leaf = 0; leaf < count; leaf++) {
            if (latched[leaf].block->number == read.block)
                ours = latched[leaf].block;
        }
        struct view view = {0};
        if (ours == NULL && !pool_try_view(pool, read.block, &view))
            return HAIL_RETRY;
        uint64_t stamp = ours != NULL ? ours->stamp : view.block->stamp;
        if (!view_is_valid(&view))
            return HAIL_RETRY;
        if (stamp != read.stamp)
            return HAIL_ECONFLICT;
    }
    return set->is_stale ? HAIL_ECONFLICT : HAIL_OK;
}
