#include "engine/tree/walker.h"

#include "engine/shared/patience.h"

enum {
    PREFETCH_BYTES_PER_STEP = 4 * CACHE_LINE_BYTES
};

static int find_leaf(struct walker *walker, hail_bytes key, bool is_next, struct path_end *end)
{
    if (is_next)
        return tree_find_next_leaf(walker->tree, key, &walker->scan, end);
    walker->scan = (struct scan){0};
    return tree_find_leaf(walker->tree, key, HEAT_SCAN, end);
}

static int copy_leaf(struct walker *walker, hail_bytes key, bool is_next, struct place *place)
{
    struct path_end end;
    for (unsigned attempts = 0;;) {
        TRY(find_leaf(walker, key, is_next && attempts == 0, &end));
        memcpy(walker->leaf, end.view.block, walker->tree->block_bytes);
        if (view_is_valid(&end.view))
            break;
        TRY(try_again(walker->tree->os, &attempts));
    }
    walker->view = end.view;
    *place = end.place;
    return walker->on_leaf(walker->context, &walker->leaf->block);
}

static int arrive(struct walker *walker, uint32_t index)
{
    walker->index = index;
    walker->key = node_key(walker->leaf, index, walker->key_buffer);
    return HAIL_OK;
}

/* Where to seek for the next leaf; empty if there is none. Fences, unlike damaged keys, never lead
 * back. */
static hail_bytes beyond_leaf(struct walker *walker, enum direction direction)
{
    hail_bytes fence = direction == FORWARD ? node_high(walker->leaf) : node_low(walker->leaf);
    *copy_bytes(walker->key_buffer, fence) = 0; /* with the zero, the least key above it */
    return (hail_bytes){walker->key_buffer, fence.size + (fence.size > 0 && direction == FORWARD)};
}

/* Going back, a low fence may itself be a key, the last of the leaf before. */
static int seek_from(struct walker *walker, hail_bytes from, bool from_fence,
                     enum direction direction)
{
    for (; from.size > 0; from = beyond_leaf(walker, direction), from_fence = true) {
        struct place place;
        TRY(copy_leaf(walker, from, from_fence && direction == FORWARD, &place));
        hail_bytes high = node_high(walker->leaf);
        if (high.size > 0 && compare_bytes(from, high) > 0)
            return tree_is_broken(walker->tree, walker->leaf->block.number);
        if (direction == FORWARD && place.index < walker->leaf->count)
            return arrive(walker, place.index);
        uint32_t before = place.index + (from_fence && place.found);
        if (direction == BACKWARD && before > 0)
            return arrive(walker, before - 1);
    }
    return HAIL_ENOTFOUND;
}

int walker_seek(struct walker *walker, size_t from_bytes, enum direction direction)
{
    return seek_from(walker, (hail_bytes){walker->key_buffer, from_bytes}, false, direction);
}

/* A little at each step: asked for all at once, the processor would stop to wait for it. */
static void prefetch_next_leaf(const struct walker *walker)
{
    const uint8_t *next = (const void *)walker->scan.next;
    size_t offset = (size_t)walker->index * PREFETCH_BYTES_PER_STEP;
    if (next != NULL && offset < walker->tree->block_bytes)
        prefetch_bytes(next + offset, PREFETCH_BYTES_PER_STEP);
}

int walker_step(struct walker *walker, enum direction direction)
{
    if (view_is_valid(&walker->view)) {
        if (direction == BACKWARD && walker->index > 0)
            return arrive(walker, walker->index - 1);
        if (direction == FORWARD && walker->index + 1 < walker->leaf->count) {
            prefetch_next_leaf(walker);
            walker->key = node_next_key(walker->leaf, ++walker->index, walker->key_buffer);
            return HAIL_OK;
        }
        return seek_from(walker, beyond_leaf(walker, direction), true, direction);
    }
    walker->key_buffer[walker->key.size] = 0;
    return walker_seek(walker, walker->key.size + (direction == FORWARD), direction);
}
