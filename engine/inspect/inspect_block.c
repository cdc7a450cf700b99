/* hail_inspect_block(): one block, for people to look at. */
#include "engine/access/call.h"
#include "engine/tree/find.h"

static int visit_entries(hail_db *db, const struct node *node, hail_entry_visitor *visit,
                         void *context)
{
    uint8_t *key = scratch(db, SCRATCH_MOVING_KEY);
    copy_bytes(key, node_low(node));
    for (uint32_t index = 0; index < node->count; index++) {
        hail_block_entry entry = {.key = node_next_key(node, index, key),
                                  .shared_bytes = code_shared_bytes(node_codes(node)[index])};
        if (node->block.level == 0)
            entry.value = node_value(node, index);
        else
            entry.child = node_child(node, index);
        TRY(visit(context, &entry));
    }
    return HAIL_OK;
}

int hail_inspect_block(hail_db *db, uint32_t block, hail_block_info *info,
                       hail_entry_visitor *visit, void *context)
{
    int result = info == NULL ? HAIL_EINVAL : HAIL_RETRY;
    while (result == HAIL_RETRY) {
        TRY(call_begin(db));
        uint32_t block_count = db->region->allocation.block_count;
        if (block == 0 || block > block_count)
            return FAIL(db, HAIL_ENOTFOUND, "there is no block %u: the blocks are 1 to %u", block,
                        block_count);
        struct view view;
        result = pool_copy(db, block, scratch(db, SCRATCH_LEFT), &view);
    }
    TRY(result);

    const struct node *node = scratch(db, SCRATCH_LEFT);
    *info = (hail_block_info){
        .block = block,
        .file_offset = block_offset(db->block_bytes, block),
        .is_free = node->block.kind == BLOCK_FREE,
        .level = node->block.level,
        .entries = node->count,
        .used_bytes = block_used_bytes(&node->block),
        .link = node->link,
        .stamp = node->block.stamp,
        .low = node_low(node),
        .high = node_high(node),
    };
    return visit == NULL ? HAIL_OK : visit_entries(db, node, visit, context);
}
