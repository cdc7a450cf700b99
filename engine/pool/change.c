#include "engine/pool/change.h"

/* Later than any epoch: the block did not exist then, so recovery has nothing to put back. */
#define STAMP_OF_NEW_BLOCK UINT64_MAX

const struct record step_record = {.type = RECORD_STEP};

bool views_try_latch(struct pool *pool, const struct view *views, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!view_try_latch(pool, &views[i])) {
            views_release(pool, views, i);
            return false;
        }
    }
    return true;
}

void views_release(struct pool *pool, const struct view *views, size_t count)
{
    for (size_t i = 0; i < count; i++)
        view_release(pool, &views[i]);
}

int change_add_block(struct pool *pool, enum urgency urgency, struct view *view)
{
    struct shared_pool *shared = pool->shared;
    TRY(latch_acquire(pool->member, &shared->size_latch, LATCH_TABLE));
    int result = data_file_make_room(pool, urgency);
    uint32_t number = 0;
    if (result == HAIL_OK) {
        change_begin(pool);
        number = shared_add(&shared->block_count, 1) + 1;
    }
    (void)latch_release(pool->member, &shared->size_latch, LATCH_TABLE);
    TRY(result);

    /* The file counts the block already, so there is no way back. */
    result = member_stop_on(pool->member, pool_claim(pool, number, view));
    if (result != HAIL_OK) {
        change_end(pool);
        return result;
    }
    *view->block = (struct block){.number = number, .stamp = STAMP_OF_NEW_BLOCK};
    if (HAIL_CHECKED)
        shared_store(&view->frame->image_position, shared_load(&shared->images_below));
    return HAIL_OK;
}

int change_journal_image(struct pool *pool, const struct view *view)
{
    struct block *image = pool->spare_block;
    block_pack(image, view->block, pool->block_bytes);
    COUNT(pool->os, before_images, 1);
    shared_add(&pool->shared->image_bytes, block_used_bytes(image));
    uint64_t position = 0;
    struct record record = {.type = RECORD_IMAGE, .body = {image, block_used_bytes(image)}};
    TRY(journal_append(pool->journal, &record, &position));
    if (HAIL_CHECKED)
        shared_store(&view->frame->image_position, position);
    NOTE(pool->os, NOTE_IMAGE_JOURNALED, image->number);
    return HAIL_OK;
}

int change_log(struct pool *pool, const struct view *latched, size_t count,
               const struct record *record, uint64_t *position)
{
    for (size_t i = 0; i < count; i++) {
        if (change_needs_image(pool, &latched[i]))
            TRY(change_journal_image(pool, &latched[i]));
    }
    TRY(journal_append(pool->journal, record, position));
    for (size_t i = 0; i < count; i++)
        change_stamp(pool, &latched[i], *position);
    return HAIL_OK;
}
