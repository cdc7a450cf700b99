#include "engine/tree/large.h"

#include "engine/shared/patience.h"
#include "engine/tree/find.h"
#include "engine/tree/space.h"

static struct overflow *overflow_of(const struct view *view)
{
    return (struct overflow *)view->block;
}

static int latch_block(struct tree *tree, uint32_t number, struct view *view)
{
    for (unsigned attempts = 0;;) {
        TRY(pool_view(tree->pool, number, HEAT_SCAN, view));
        if (view_try_latch(tree->pool, view))
            return HAIL_OK;
        TRY(try_again(tree->os, &attempts));
    }
}

/* Frees the first block of what is left of a chain. */
static int free_first(struct tree *tree, struct large_value *rest)
{
    struct view view;
    TRY(latch_block(tree, rest->first_block, &view));
    const struct overflow *overflow = overflow_of(&view);
    uint64_t stamp = 0;
    int result = overflow->block.kind == BLOCK_OVERFLOW && overflow->identity == rest->identity
                     ? change_log(tree->pool, &view, 1, &step_record, &stamp)
                     : tree_is_broken(tree, rest->first_block);
    if (result == HAIL_OK) {
        rest->first_block = overflow->next;
        result = space_give_back(tree, &view);
    }
    view_release(tree->pool, &view);
    return result;
}

/* If we fail half way, only recovery can find the rest. */
static int free_chain(struct tree *tree, struct large_value rest)
{
    CHECK(member_is(tree->pool->member, CHANGING), "a chain with no key exists only in a change");
    while (rest.first_block != 0)
        TRY(member_stop_on(tree->pool->member, free_first(tree, &rest)));
    return HAIL_OK;
}

int large_value_free(struct tree *tree, struct large_value value)
{
    shared_add(&tree->shared->large_values, -1U);
    return free_chain(tree, value);
}

static int prepend_piece(struct tree *tree, hail_bytes piece, enum urgency urgency,
                         struct large_value *value)
{
    struct view view;
    TRY(space_take(tree, urgency, &view));
    uint64_t stamp = 0;
    int result = change_log(tree->pool, &view, 1, &step_record, &stamp);
    if (result == HAIL_OK) {
        struct overflow *overflow = overflow_of(&view);
        value->identity = value->first_block == 0 ? stamp : value->identity;
        *overflow = (struct overflow){
            .block = {.number = view.block->number,
                      .stamp = stamp,
                      .kind = BLOCK_OVERFLOW,
                      .front_bytes = (uint16_t)(sizeof *overflow + piece.size)},
            .next = value->first_block,
            .identity = value->identity,
        };
        SHARED_STEP();
        copy_bytes(overflow->piece, piece);
        value->first_block = view.block->number;
    }
    view_release(tree->pool, &view);
    return result;
}

/* From the last piece to the first, so that each block is complete when it is let go. */
int large_value_store(struct tree *tree, hail_bytes bytes, enum urgency urgency,
                      struct large_value *value)
{
    const size_t capacity = overflow_capacity(tree->block_bytes);
    *value = (struct large_value){.size = (uint32_t)bytes.size};
    for (size_t end = bytes.size, start = 0; end > 0; end = start) {
        start = round_down(end - 1, capacity);
        hail_bytes piece = {bytes_from(bytes, start).data, end - start};
        int result = prepend_piece(tree, piece, urgency, value);
        if (result != HAIL_OK) {
            TRY(free_chain(tree, *value));
            return result;
        }
    }
    shared_add(&tree->shared->large_values, 1);
    return HAIL_OK;
}

/* Moves `*number` on to the next block. HAIL_RETRY if this one is not the value's. */
static int read_piece(struct tree *tree, struct large_value value, size_t offset, enum heat heat,
                      uint8_t *bytes, uint32_t *number)
{
    for (unsigned attempts = 0;;) {
        struct view view;
        TRY(pool_view(tree->pool, *number, heat, &view));
        const struct overflow *overflow = overflow_of(&view);
        bool holds = overflow_holds(overflow, value, offset, tree->block_bytes);
        uint32_t next = overflow->next;
        if (bytes != NULL)
            memcpy(bytes + offset, overflow->piece,
                   piece_bytes(value.size, offset, tree->block_bytes));
        if (view_is_valid(&view)) {
            *number = holds ? next : *number;
            return holds ? HAIL_OK : HAIL_RETRY;
        }
        TRY(try_again(tree->os, &attempts));
    }
}

int large_value_read(struct tree *tree, struct large_value value, enum heat heat,
                     struct large_reading *reading, struct buffer *buffer)
{
    if (buffer != NULL)
        TRY(buffer_reserve(tree->os, buffer, 0, value.size));
    uint8_t *bytes = buffer != NULL ? buffer->data : NULL;
    uint32_t number = value.first_block;
    int result = HAIL_OK;
    for (size_t offset = 0; result == HAIL_OK && offset < value.size;
         offset += overflow_capacity(tree->block_bytes))
        result = read_piece(tree, value, offset, heat, bytes, &number);
    if (result != HAIL_RETRY)
        return result;

    /* A chain is freed only after its leaf has changed. To be sent to it again is damage. */
    if (reading->missed_identity == value.identity)
        return tree_is_broken(tree, number);
    reading->missed_identity = value.identity;
    return HAIL_RETRY;
}
