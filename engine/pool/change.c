#include "engine/pool/change.h"

#include "engine/journal/buffer.h"

/* A block that did not exist at the epoch has the stamp STAMP_OF_NEW_BLOCK, and needs no image. */
static bool needs_image(const hail_db *db, const struct block *block)
{
    const struct region *region = db->region;
    return block->stamp <= atomic_load_explicit(&region->epoch_position, memory_order_relaxed) &&
           atomic_load_explicit(&region->imaging, memory_order_relaxed);
}

static int journal_image(hail_db *db, const struct block *block)
{
    struct block *image = scratch(db, SCRATCH_IMAGE);
    block_pack(image, block, db->block_bytes);
    COUNT(db, before_images, 1);
    uint64_t position = 0;
    struct record record = {.type = RECORD_IMAGE, .body = {image, block_used_bytes(image)}};
    return journal_append(db, &record, &position);
}

int change_log(hail_db *db, const struct view *latched, size_t count, const struct record *record,
               uint64_t *stamp)
{
    for (size_t i = 0; i < count; i++) {
        if (needs_image(db, latched[i].block))
            TRY(journal_image(db, latched[i].block));
    }
    static const struct record step = {.type = RECORD_STEP};
    TRY(journal_append(db, record == NULL || db->replaying ? &step : record, stamp));
    for (size_t i = 0; i < count; i++) {
        latched[i].block->stamp = *stamp;
        atomic_store_explicit(&latched[i].frame->stamp, *stamp, memory_order_relaxed);
    }
    return HAIL_OK;
}

void change_replace(const hail_db *db, struct block *block, const struct block *contents)
{
    struct block identity = *block;
    size_t back_start = db->block_bytes - contents->back_bytes;
    memcpy(block, contents, contents->front_bytes);
    memcpy((uint8_t *)block + back_start, (const uint8_t *)contents + back_start,
           contents->back_bytes);
    block->number = identity.number;
    block->stamp = identity.stamp;
}
