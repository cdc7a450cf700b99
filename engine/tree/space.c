#include "engine/tree/space.h"

#include "engine/pool/change.h"
#include "engine/tree/edit.h"
#include "engine/tree/find.h"

#define MAX_BLOCK_COUNT (UINT32_MAX - 1)

enum {
    MIN_GROWTH_BLOCKS = 16,
    MAX_GROWTH_BYTES = 64 << 20
};

/* The file grows ahead of need, in few extents, so a full disk shows before any change. */
static int grow_file(hail_db *db)
{
    struct shared_allocation *allocation = &db->region->allocation;
    uint64_t have = allocation->allocated_blocks;
    if (have == MAX_BLOCK_COUNT)
        return FAIL(db, HAIL_ELIMIT, "%s has reached its limit of blocks", db->data.path);
    uint64_t more =
        min_u64(max_u64(have / 8, MIN_GROWTH_BLOCKS), MAX_GROWTH_BYTES / db->block_bytes);
    more = min_u64(more, MAX_BLOCK_COUNT - have);
    TRY(file_allocate(db, &db->data, database_bytes(db->block_bytes, have),
                      more * db->block_bytes));
    allocation->allocated_blocks = (uint32_t)(have + more);
    return HAIL_OK;
}

static int take_new_block(hail_db *db, struct view *view)
{
    struct shared_allocation *allocation = &db->region->allocation;
    TRY(latch_acquire(db, &allocation->latch));
    int result = allocation->block_count < allocation->allocated_blocks ? HAIL_OK : grow_file(db);
    uint32_t number = result == HAIL_OK ? ++allocation->block_count : 0;
    latch_release(db, &allocation->latch);
    TRY(result);

    TRY(region_stop_on(db, pool_claim(db, number, view)));
    view->block->number = number;
    view->block->stamp = STAMP_OF_NEW_BLOCK;
    node_format_free(node_of(view), 0);
    return HAIL_OK;
}

/* HAIL_RETRY if somebody else took it first. */
static int take_free_block(hail_db *db, uint32_t number, struct view *view)
{
    struct shared_allocation *allocation = &db->region->allocation;
    TRY(pool_view(db, number, HEAT_SCAN, view));
    if (!view_try_latch(db, view))
        return HAIL_RETRY;
    int result = latch_acquire(db, &allocation->latch);
    if (result == HAIL_OK) {
        if (allocation->free_head != number) {
            result = HAIL_RETRY;
        } else if (view->block->kind != BLOCK_FREE || allocation->free_count == 0) {
            result = tree_is_broken(db, number);
        } else {
            allocation->free_head = node_of(view)->link;
            allocation->free_count--;
        }
        latch_release(db, &allocation->latch);
    }
    if (result != HAIL_OK)
        views_release(db, view, 1);
    return result;
}

int space_take(hail_db *db, struct view *view)
{
    int result = HAIL_RETRY;
    while (result == HAIL_RETRY) {
        uint32_t head = atomic_load(&db->region->allocation.free_head);
        result = head == 0 ? take_new_block(db, view) : take_free_block(db, head, view);
    }
    return result;
}

int space_give_back(hail_db *db, const struct view *view)
{
    struct shared_allocation *allocation = &db->region->allocation;
    TRY(region_stop_on(db, latch_acquire(db, &allocation->latch)));
    node_format_free(node_of(view), allocation->free_head);
    allocation->free_head = view->block->number;
    allocation->free_count++;
    latch_release(db, &allocation->latch);
    return HAIL_OK;
}
