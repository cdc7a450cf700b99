#include "engine/shared/region.h"

#include "engine/handle.h"
#include "engine/journal/format.h"

#include <errno.h>
#include <stdlib.h>

/*
 * An optimistic reader can follow nonsense offsets out of its block, but they have only 16 bits.
 * This much slack after the last block keeps it inside the mapping.
 */
enum {
    SLACK_BYTES = 512 * 1024
};

struct layout {
    uint64_t sets, frames, dirty_list, journal_ring, journal_batch, blocks, end;
};

static struct layout lay_out(const hail_options *settings, uint64_t set_count)
{
    uint64_t frame_count = set_count * POOL_WAYS;
    struct layout at = {.sets = sizeof(struct region)};
    at.frames = at.sets + set_count * sizeof(struct frame_set);
    at.dirty_list = at.frames + frame_count * sizeof(struct frame);
    at.journal_ring = round_up(at.dirty_list + frame_count * sizeof(uint64_t), PAGE_BYTES);
    at.journal_batch = at.journal_ring + settings->journal_buffer_bytes;
    at.blocks = at.journal_batch + settings->journal_buffer_bytes + 2 * (uint64_t)MAX_WRITE_UNIT;
    at.end = at.blocks + frame_count * frame_stride_bytes(settings->block_bytes) + SLACK_BYTES;
    if (at.end > HUGE_PAGE_BYTES)
        at.end = round_up(at.end, HUGE_PAGE_BYTES);
    return at;
}

static void adopt(hail_db *db, struct region *region)
{
    struct layout at = lay_out(&region->settings, region->set_count);
    uint8_t *base = (uint8_t *)region;
    db->region = region;
    db->arrays = (struct region_arrays){
        .sets = (void *)(base + at.sets),
        .frames = (void *)(base + at.frames),
        .dirty_list = (void *)(base + at.dirty_list),
        .journal_ring = base + at.journal_ring,
        .journal_batch = base + at.journal_batch,
        .blocks = base + at.blocks,
    };
}

static void take_state_from(struct region *region, const struct header *header)
{
    const struct checkpoint *checkpoint = &header->checkpoint;
    region->header = *header;
    region->settings.block_bytes = header->block_bytes;
    region->epoch_position = checkpoint->position;
    region->journal.reserved = checkpoint->position;
    region->journal.written = checkpoint->position;
    region->journal.durable = checkpoint->position;
    region->allocation.block_count = checkpoint->block_count;
    region->allocation.allocated_blocks = checkpoint->block_count;
    region->allocation.free_head = checkpoint->free_head;
    region->allocation.free_count = checkpoint->free_count;
}

int region_create(hail_db *db, const struct header *header)
{
    hail_options settings = db->options;
    settings.observer = NULL;
    settings.observer_context = NULL;
    settings.system = NULL;
    settings.journal_directory = NULL;
    settings.block_bytes = header->block_bytes;
    settings.journal_buffer_bytes = UINT64_C(1)
                                    << (63 - __builtin_clzll(settings.journal_buffer_bytes));
    TRY(hail_check_options(&settings, &db->error));

    uint64_t token = 0;
    TRY(handle_random(db, &token));
    uint64_t set_count = settings.pool_bytes / settings.block_bytes / POOL_WAYS;
    uint64_t size = lay_out(&settings, set_count).end;
    void *memory = NULL;
    int id = 0;
    int result = SYSTEM(db, region_create, size, &db->control.status.access, &id, &memory);
    if (result < 0) {
        (void)fail_system(&db->error, result, "get shared memory for the pool of",
                          db->control.path);
        return db->error.code = HAIL_ENOMEM;
    }

    struct region *region = memory;
    region->token = token;
    region->layout_bytes = sizeof *region;
    region->device = db->control.status.device;
    region->inode = db->control.status.inode;
    region->started_ns = now_ns(db);
    region->settings = settings;
    region->set_count = (uint32_t)set_count;
    take_state_from(region, header);
    region->header.region_id = id;
    region->header.region_token = token;
    adopt(db, region);
    return HAIL_OK;
}

int region_attach(hail_db *db, const struct header *header)
{
    void *memory = NULL;
    size_t size = 0;
    int result = SYSTEM(db, region_attach, header->region_id, !db->read_only, &memory, &size);
    if (result == -EINVAL || result == -EIDRM || result == -ENOENT)
        return HAIL_ENOTFOUND;
    if (result < 0)
        return fail_system(&db->error, result, "attach the shared memory of", db->control.path);

    /* A copy of an open database names the original's region, so the file must match too. */
    struct region *region = memory;
    if (size < offsetof(struct region, settings) || region->token != header->region_token ||
        region->device != db->control.status.device || region->inode != db->control.status.inode) {
        result = HAIL_ENOTFOUND;
    } else if (region->layout_bytes != sizeof *region) {
        result =
            FAIL(db, HAIL_EVERSION, "%s is open in another release of hailstone", db->control.path);
    } else {
        adopt(db, region);
        return HAIL_OK;
    }
    (void)SYSTEM(db, region_detach, memory);
    return result;
}

bool region_serves_another_file(hail_db *db, const struct header *header)
{
    void *memory = NULL;
    size_t size = 0;
    if (SYSTEM(db, region_attach, header->region_id, false, &memory, &size) < 0)
        return false;
    const struct region *region = memory;
    bool serves =
        size >= offsetof(struct region, settings) && region->token == header->region_token &&
        (region->device != db->control.status.device || region->inode != db->control.status.inode);
    (void)SYSTEM(db, region_detach, memory);
    return serves;
}

int region_stand_in(hail_db *db, const struct header *header)
{
    struct region *region = aligned_alloc(CACHE_LINE_BYTES, sizeof *region);
    if (region == NULL)
        return FAIL(db, HAIL_ENOMEM, "out of memory");
    memset(region, 0, offsetof(struct region, slots));
    take_state_from(region, header);
    region->settings.journal = (hail_journal_mode)header->journal_mode;
    region->state = REGION_RUNNING;
    db->region = region;
    db->arrays = (struct region_arrays){0};
    return HAIL_OK;
}

int region_detach(hail_db *db)
{
    struct region *region = db->region;
    db->region = NULL;
    db->slot = &db->private_slot;
    if (region == NULL || region->set_count == 0) {
        free(region);
        return HAIL_OK;
    }
    int result = SYSTEM(db, region_detach, region);
    if (result < 0)
        return fail_system(&db->error, result, "detach the shared memory of", db->control.path);
    return HAIL_OK;
}

int region_stop_on(hail_db *db, int result)
{
    if (result == HAIL_OK || db->read_only)
        return result;
    struct region *region = db->region;
    if (!atomic_exchange(&region->stop_claimed, true))
        region->stop_cause = db->error;
    atomic_store(&region->state, REGION_STOPPED);
    return result;
}

int region_stop_for_death(hail_db *db)
{
    if (db->read_only && atomic_load(&db->region->state) == REGION_ENDED)
        return HAIL_RETRY;
    return region_stop_on(db, FAIL(db, HAIL_ERECOVER,
                                   "a process died while it was changing %s; recovery is needed",
                                   db->control.path));
}

int region_check_running(hail_db *db)
{
    const struct region *region = db->region;
    int state = atomic_load(&region->state);
    if (state == REGION_ENDED && db->read_only)
        return HAIL_RETRY;
    if (state < REGION_STOPPED)
        return HAIL_OK;
    int cause = region->stop_cause.code;
    return FAIL(db, cause < 0 && cause != HAIL_RETRY ? cause : HAIL_ERECOVER,
                "the database has stopped until every handle is closed and it is opened again: "
                "%.900s",
                region->stop_cause.message);
}
