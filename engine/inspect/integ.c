/* hail_integ(): walks the whole tree and the free list, and checks every invariant. */
#include "engine/access/call.h"
#include "engine/access/transaction.h"
#include "engine/journal/buffer.h"
#include "engine/recovery/restore.h"
#include "engine/shared/gate.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"

#include <stdlib.h>

/* A node on the path from the root, and how far we are through its entries. */
struct step {
    struct node *node;
    uint32_t next_index;
    hail_bytes key;      /* the last one passed */
    hail_bytes previous; /* the one before that */
};

struct walk {
    hail_db *db;
    hail_integ_report *report;
    uint32_t block_count;
    uint8_t *seen;
    uint8_t *buffers; /* two blocks for each step: the node, then its two keys */
    struct step path[HAIL_MAX_DEPTH];
};

static int damage(struct walk *walk, uint32_t block, const char *what)
{
    return FAIL(walk->db, HAIL_ECORRUPT, "block %u of %s is damaged: %s", block,
                walk->db->data.path, what);
}

static int fetch(struct walk *walk, uint32_t block, enum block_kind kind, struct node *copy)
{
    struct view view;
    TRY(pool_copy(walk->db, block, &copy->block, &view));
    if (block > walk->block_count || block_set_has(walk->seen, block))
        return damage(walk, block, "it is referred to twice");
    block_set_add(walk->seen, block);
    if (copy->block.kind != kind)
        return damage(walk, block,
                      kind == BLOCK_FREE ? "it is on the free list but in use"
                                         : "it is in the tree but free");
    if (!node_is_well_formed(copy, walk->db->block_bytes))
        return damage(walk, block, "bad layout");
    return HAIL_OK;
}

/* Puts a node on the path, and checks it against what its parent says of it. */
static int enter(struct walk *walk, size_t depth, uint32_t block, hail_bytes low, hail_bytes high)
{
    size_t block_bytes = walk->db->block_bytes;
    uint8_t *buffer = walk->buffers + 2 * depth * block_bytes;
    struct node *node = (void *)buffer;
    TRY(fetch(walk, block, BLOCK_NODE, node));
    if (depth > 0 && node->block.level + 1 != walk->path[depth - 1].node->block.level)
        return damage(walk, block, "its level is not one below its parent's");
    if (compare_bytes(node_low(node), low) != 0 || compare_bytes(node_high(node), high) != 0)
        return damage(walk, block, "its fences are not its parent's separators");

    copy_bytes(buffer + block_bytes, low);
    walk->path[depth] = (struct step){
        node, 0, {buffer + block_bytes, low.size}, {buffer + block_bytes + block_bytes / 2, 0}};
    hail_level_report *level = &walk->report->levels[node->block.level];
    level->nodes++;
    level->entries += node->count;
    struct node *live = scratch(walk->db, SCRATCH_NEW_LEFT); /* without what deletes left behind */
    if (!node_copy(walk->db, live, whole_node(node)))
        return damage(walk, block, "its strings overlap");
    level->used_bytes += block_used_bytes(&live->block);
    return HAIL_OK;
}

static int pass_entry(struct walk *walk, struct step *step, uint32_t index)
{
    const struct node *node = step->node;
    step->previous.size = step->key.size;
    copy_bytes((uint8_t *)step->previous.data, step->key);
    step->key = node_next_key(node, index, (uint8_t *)step->key.data);
    if (compare_bytes(step->previous, step->key) >= 0)
        return damage(walk, node->block.number, "its keys are out of order");
    if (min_u64(common_prefix(step->previous, step->key), MAX_SHARED_BYTES) !=
        code_shared_bytes(node_codes(node)[index]))
        return damage(walk, node->block.number, "a key's code is wrong");
    if (node->high_bytes > 0 && compare_bytes(step->key, node_high(node)) > 0)
        return damage(walk, node->block.number, "a key is above its high fence");
    if (node->block.level == 0) {
        walk->report->keys++;
        walk->report->key_bytes += step->key.size;
        walk->report->value_bytes += node_value(node, index).size;
    }
    return HAIL_OK;
}

static int check_tree(struct walk *walk)
{
    const hail_bytes no_bound = {"", 0};
    TRY(enter(walk, 0, HAIL_ROOT_BLOCK, no_bound, no_bound));
    walk->report->depth = walk->path[0].node->block.level + 1U;
    for (size_t depth = 1; depth > 0;) {
        struct step *step = &walk->path[depth - 1];
        const struct node *node = step->node;
        bool is_inner = node->block.level > 0;
        uint32_t index = step->next_index++;
        if (index < node->count) {
            TRY(pass_entry(walk, step, index));
            if (is_inner)
                TRY(enter(walk, depth++, node_child(node, index), step->previous, step->key));
        } else if (index == node->count && is_inner) {
            TRY(enter(walk, depth++, node->link, step->key, node_high(node)));
        } else {
            depth--;
        }
    }
    return HAIL_OK;
}

static int check_free_list(struct walk *walk)
{
    const struct shared_allocation *allocation = &walk->db->region->allocation;
    struct node *node = (void *)walk->buffers;
    for (uint32_t block = allocation->free_head; block != 0; block = node->link) {
        TRY(fetch(walk, block, BLOCK_FREE, node));
        walk->report->free_blocks++;
    }
    for (uint32_t block = HAIL_ROOT_BLOCK; block <= walk->block_count; block++) {
        if (!block_set_has(walk->seen, block))
            return damage(walk, block, "it is neither in the tree nor on the free list");
    }
    if (walk->report->free_blocks != allocation->free_count)
        return damage(walk, allocation->free_head,
                      "the free list is not as long as the header says");
    return HAIL_OK;
}

static int check_all(hail_db *db, hail_integ_report *report)
{
    struct walk walk = {
        .db = db, .report = report, .block_count = db->region->allocation.block_count};
    *report = (hail_integ_report){.block_bytes = db->block_bytes, .blocks = walk.block_count};
    walk.seen = block_set_new(db, walk.block_count);
    walk.buffers = malloc((size_t)2 * HAIL_MAX_DEPTH * db->block_bytes);
    int result = walk.seen != NULL && walk.buffers != NULL ? check_tree(&walk)
                                                           : FAIL(db, HAIL_ENOMEM, "out of memory");
    if (result == HAIL_OK)
        result = check_free_list(&walk);
    free(walk.seen);
    free(walk.buffers);
    return result;
}

static bool anyone_is_changing(const struct region *region)
{
    for (uint32_t index = 0; index < region->slots_used; index++) {
        if (region->slots[index].changing)
            return true;
    }
    return false;
}

static int check_unless_disturbed(hail_db *db, hail_integ_report *report)
{
    uint64_t position = journal_end(db);
    int result = anyone_is_changing(db->region) ? HAIL_RETRY : check_all(db, report);
    if (result == HAIL_RETRY || anyone_is_changing(db->region) || journal_end(db) != position)
        return FAIL(db, HAIL_EBUSY, "%s is being changed, and a read-only check cannot pause that",
                    db->control.path);
    return result;
}

int hail_integ(hail_db *db, hail_integ_report *report)
{
    hail_integ_report unwanted;
    report = report != NULL ? report : &unwanted;
    if (db == NULL)
        return HAIL_EINVAL;
    if (db->read_only) {
        /* Looking at the root finds out whether writers have come or gone since the last call. */
        TRY(hail_inspect_block(db, HAIL_ROOT_BLOCK, &(hail_block_info){0}, NULL, NULL));
        return check_unless_disturbed(db, report);
    }
    TRY(call_begin_maintenance(db));
    TRY(gate_close(db));
    int result = check_all(db, report);
    gate_open(db);
    return result;
}
