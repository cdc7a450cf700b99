/* hail_inspect_block() and hail_integ(): the tree, for people to look at. */
#include "engine/api/handle.h"
#include "engine/tree/integ.h"
#include "engine/tree/large.h"

static int read_large_value(hail_db *db, struct large_value value, hail_block_entry *entry)
{
    int result = large_value_read(&db->session.tree, value, HEAT_SCAN, &(struct large_reading){0},
                                  &db->value);
    if (result == HAIL_RETRY || result == HAIL_SESSION_ENDED)
        return FAIL(os_of(db), HAIL_EBUSY,
                    "the large value at block %u of %s was replaced meanwhile, or is damaged",
                    value.first_block, db->session.file.path);
    entry->child = value.first_block;
    entry->value = (hail_bytes){db->value.data, value.size};
    return result;
}

static int visit_entries(hail_db *db, const struct node *node, hail_entry_visitor *visit,
                         void *context)
{
    uint8_t *key = db->key;
    copy_bytes(key, node_low(node));
    for (uint32_t index = 0; index < node->count; index++) {
        hail_block_entry entry = {.key = node_next_key(node, index, key),
                                  .shared_bytes = code_shared_bytes(node_codes(node)[index])};
        if (node_value_is_large(node, index))
            TRY(read_large_value(db, node_large_value(node, index), &entry));
        else if (node->block.level == 0)
            entry.value = node_value(node, index);
        else
            entry.child = node_child(node, index);
        TRY(visit(context, &entry));
    }
    return HAIL_OK;
}

static int copy_block(hail_db *db, uint32_t block)
{
    struct session *session = &db->session;
    uint32_t block_count = pool_block_count(&session->pool);
    if (block == 0 || block > block_count)
        return FAIL(os_of(db), HAIL_ENOTFOUND, "there is no block %u: the blocks are 1 to %u",
                    block, block_count);
    /* A block is counted a moment before it is anywhere to be found, inside a change. */
    struct view view;
    if (session->pool.set_count > 0 && !pool_try_view(&session->pool, block, &view))
        TRY(members_await(&session->member, CHANGING));
    return pool_copy(&session->pool, block, &db->node->block, &view);
}

int hail_inspect_block(hail_db *db, uint32_t block, hail_block_info *info,
                       hail_entry_visitor *visit, void *context)
{
    int result = info == NULL ? HAIL_EINVAL : HAIL_SESSION_ENDED;
    while (result == HAIL_SESSION_ENDED) {
        TRY(call_begin(db));
        result = copy_block(db, block);
    }
    TRY(result);

    const struct node *node = db->node;
    *info = (hail_block_info){
        .block = block,
        .file_offset = block_offset(db->block_bytes, block),
        .is_free = node->block.kind == BLOCK_FREE,
        .is_overflow = node->block.kind == BLOCK_OVERFLOW,
        .level = node->block.level,
        .used_bytes = block_used_bytes(&node->block),
        .stamp = node->block.stamp,
    };
    if (info->is_overflow) {
        info->link = ((const struct overflow *)node)->next;
        return HAIL_OK;
    }
    info->link = node->link;
    info->entries = node->count;
    info->low = node_low(node);
    info->high = node_high(node);
    return visit == NULL ? HAIL_OK : visit_entries(db, node, visit, context);
}

/* Every change but a repacking moves the journal on, and a repacking changes no entry. */
static int check_unless_disturbed(struct session *session, hail_integ_report *report)
{
    uint64_t position = journal_end(&session->journal);
    bool is_disturbed = members_any(&session->member, CHANGING);
    int result = is_disturbed ? HAIL_OK : tree_check(&session->tree, report);
    if (is_disturbed || result == HAIL_SESSION_ENDED || members_any(&session->member, CHANGING) ||
        journal_end(&session->journal) != position)
        return FAIL(&session->os, HAIL_EBUSY,
                    "%s is being changed, and a read-only check cannot pause that",
                    session->file.path);
    return result;
}

int hail_integ(hail_db *db, hail_integ_report *report)
{
    hail_integ_report unwanted;
    report = report != NULL ? report : &unwanted;
    if (db == NULL)
        return HAIL_EINVAL;
    struct session *session = &db->session;
    if (session->read_only) {
        TRY(call_begin_afresh(db));
        return check_unless_disturbed(session, report);
    }
    TRY(call_begin_maintenance(db));
    TRY(gate_close(&session->gate));
    int result = tree_check(&session->tree, report);
    gate_open(&session->gate);
    return result;
}
