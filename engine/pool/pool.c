#include "engine/pool/pool.h"

#include "engine/journal/buffer.h"
#include "engine/pool/flush.h"
#include "engine/pool/read_ahead.h"
#include "engine/tree/node.h"

static uint32_t set_index_of(const hail_db *db, uint32_t number)
{
    return (number - HAIL_ROOT_BLOCK) % db->region->set_count;
}

static struct frame *find_in_set(const hail_db *db, uint32_t set_index, uint32_t number)
{
    const struct frame_set *set = &db->arrays.sets[set_index];
    uint32_t matches = 0;
    for (uint32_t way = 0; way < POOL_WAYS; way++)
        matches |=
            (uint32_t)(atomic_load_explicit(&set->blocks[way], memory_order_relaxed) == number)
            << way;
    if (matches == 0)
        return NULL;
    return &db->arrays.frames[(size_t)set_index * POOL_WAYS + (size_t)__builtin_ctz(matches)];
}

static bool try_view_frame(hail_db *db, struct frame *frame, uint32_t number, struct view *view)
{
    *view = (struct view){frame_block(db, frame), frame, 0};
    __builtin_prefetch(view->block);
    view->version = latch_peek(&frame->latch);
    return !latch_word_is_held(view->version) && atomic_load(&frame->block) == number;
}

bool pool_try_view(hail_db *db, uint32_t number, struct view *view)
{
    struct frame *frame = find_in_set(db, set_index_of(db, number), number);
    return frame != NULL && try_view_frame(db, frame, number, view);
}

void pool_prefetch_set(const hail_db *db, uint32_t number)
{
    __builtin_prefetch(&db->arrays.sets[set_index_of(db, number)]);
}

const struct block *pool_prefetch_frame(const hail_db *db, uint32_t number)
{
    const struct frame *frame = find_in_set(db, set_index_of(db, number), number);
    if (frame == NULL)
        return NULL;
    __builtin_prefetch(frame);
    return frame_block(db, frame);
}

static int read_block(hail_db *db, uint32_t number, struct block *block)
{
    const char *path = db->data.path;
    struct block *packed = (void *)db->write_buffer; /* aligned for direct I/O */
    size_t got = 0;
    COUNT(db, pool_misses, 1);
    TRY(file_read(db, &db->data, packed, db->block_bytes, block_offset(db->block_bytes, number),
                  HAIL_FOR_MISS, &got));
    COUNT(db, blocks_read, 1);
    if (!block_is_sound(packed, number, db->block_bytes)) {
        if (got < db->block_bytes)
            return FAIL(db, HAIL_ETRUNCATED, "%s is truncated at block %u", path, number);
        return FAIL(db, HAIL_ECORRUPT, "block %u of %s is damaged: wrong checksum", number, path);
    }
    if (packed->stamp > journal_end(db))
        return FAIL(db, HAIL_ECORRUPT, "block %u of %s is newer than the journal's end", number,
                    path);
    block_unpack(block, packed, db->block_bytes);
    if (!node_is_well_formed((struct node *)block, db->block_bytes))
        return FAIL(db, HAIL_ECORRUPT, "block %u of %s is damaged: bad layout", number, path);
    return HAIL_OK;
}

/*
 * A frame whose eviction would wait for a sync of the journal gets another lap. Only one: or the
 * few clean frames would be reused so fast that a change could never hold all its views at once.
 */
static bool try_spare(const hail_db *db, struct frame *frame)
{
    uint64_t stamp = atomic_load(&frame->stamp);
    return !journal_is_durable(db, stamp) && atomic_exchange(&frame->spared_stamp, stamp) != stamp;
}

/* The clock: an empty frame, or the first cold one, cooling the others. NULL if all are busy. */
static struct frame *choose_victim(hail_db *db, uint32_t set_index)
{
    struct frame *victim = find_in_set(db, set_index, 0);
    struct frame_set *set = &db->arrays.sets[set_index];
    struct frame *frames = &db->arrays.frames[(size_t)set_index * POOL_WAYS];
    uint32_t hand = atomic_load_explicit(&set->hand, memory_order_relaxed);
    for (uint32_t step = 0; victim == NULL && step < (HEAT_INNER + 2) * POOL_WAYS; step++) {
        struct frame *frame = &frames[hand++ % POOL_WAYS];
        uint8_t heat = atomic_load_explicit(&frame->heat, memory_order_relaxed);
        if (heat > 0)
            atomic_store_explicit(&frame->heat, heat - 1, memory_order_relaxed);
        else if (!latch_word_is_held(latch_peek(&frame->latch) | latch_peek(&frame->write_latch)) &&
                 !try_spare(db, frame))
            victim = frame;
    }
    atomic_store_explicit(&set->hand, hand, memory_order_relaxed);
    return victim;
}

struct frame *pool_future_victim(const hail_db *db, uint32_t set_index, uint32_t skip)
{
    uint32_t hand = atomic_load(&db->arrays.sets[set_index].hand);
    for (uint32_t heat = 0; heat <= HEAT_LEAF; heat++) {
        for (uint32_t step = 0; step < POOL_WAYS; step++) {
            struct frame *frame =
                &db->arrays.frames[(size_t)set_index * POOL_WAYS + (hand + step) % POOL_WAYS];
            if (atomic_load(&frame->block) == 0)
                return NULL; /* the set is not full yet */
            if (atomic_load(&frame->heat) == heat && skip-- == 0)
                return frame;
        }
    }
    return NULL;
}

static void name_frame(hail_db *db, struct frame *frame, uint32_t number)
{
    size_t index = (size_t)(frame - db->arrays.frames);
    atomic_store(&frame->block, number);
    atomic_store(&db->arrays.sets[index / POOL_WAYS].blocks[index % POOL_WAYS], number);
}

/* With every frame busy, waiting on each in turn also finds an owner that has died. */
static int wait_for_set(hail_db *db, uint32_t set_index)
{
    uint64_t version = 0;
    for (size_t way = 0; way < POOL_WAYS; way++) {
        struct frame *frame = &db->arrays.frames[(size_t)set_index * POOL_WAYS + way];
        TRY(latch_read(db, &frame->latch, &version));
        TRY(latch_read(db, &frame->write_latch, &version));
    }
    return HAIL_RETRY;
}

/*
 * Random access to a large pool misses the TLB unless its pages are huge. They are asked for as the
 * pool fills, so that a small database does not take it all, and one ahead, since the kernel gives
 * up on a page that other processes are using.
 */
static void ask_for_huge_pages(hail_db *db, const struct frame *frame)
{
    uint8_t *base = (uint8_t *)db->region;
    size_t stride = frame_stride_bytes(db->block_bytes);
    size_t offset = (size_t)((uint8_t *)frame_block(db, frame) - base);
    if (db->system->region_make_huge == NULL || offset % HUGE_PAGE_BYTES >= stride)
        return;
    size_t page = offset - offset % HUGE_PAGE_BYTES;
    size_t pool_end = (size_t)(db->arrays.blocks - base) + region_frame_count(db->region) * stride;
    size_t pages = page + HUGE_PAGE_BYTES < pool_end ? 2 : 1;
    SYSTEM(db, region_make_huge, base + page, pages * HUGE_PAGE_BYTES);
    if ((frame - db->arrays.frames) % POOL_WAYS == 0) /* the frame table and the journal buffer */
        SYSTEM(db, region_make_huge, base,
               (size_t)(db->arrays.journal_batch - base) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES);
}

/* Gives a clean frame to block `number`, latched. HAIL_RETRY if anybody got in the way. */
static int take_frame(hail_db *db, uint32_t number, bool to_read, struct view *view)
{
    uint32_t set_index = set_index_of(db, number);
    struct frame *frame = choose_victim(db, set_index);
    if (frame == NULL)
        return wait_for_set(db, set_index);
    if (frame_is_dirty(frame)) {
        read_ahead_of_eviction(db, set_index, frame, to_read ? number : 0);
        TRY(flush_frame(db, frame, HAIL_FOR_EVICTION));
    }
    uint64_t version = 0;
    TRY(latch_read(db, &frame->latch, &version));

    struct latch *set_latch = &db->arrays.sets[set_index].latch;
    TRY(latch_acquire(db, set_latch));
    bool taken = find_in_set(db, set_index, number) == NULL && !frame_is_dirty(frame) &&
                 latch_upgrade(&frame->latch, version, db->owner);
    if (taken)
        name_frame(db, frame, number);
    latch_release(db, set_latch);
    if (!taken)
        return HAIL_RETRY;

    COUNT(db, buffers_allocated, 1);
    if (version == 0)
        ask_for_huge_pages(db, frame);
    atomic_store_explicit(&frame->heat, 0, memory_order_relaxed);
    *view = (struct view){frame_block(db, frame), frame, version};
    return HAIL_OK;
}

static void mark_clean(struct frame *frame, uint64_t stamp)
{
    atomic_store(&frame->stamp, stamp);
    atomic_store(&frame->clean_stamp, stamp);
}

static int load(hail_db *db, uint32_t number, struct view *view)
{
    TRY(take_frame(db, number, true, view));
    int result = read_block(db, number, view->block);
    if (result == HAIL_OK)
        mark_clean(view->frame, view->block->stamp);
    else
        name_frame(db, view->frame, 0);
    latch_release(db, &view->frame->latch);
    view->version += LATCH_VERSION_STEP;
    read_ahead_note_miss(db);
    return result;
}

/*
 * A read-only handle's miss. The file's copy is current and at rest as long as the block is not in
 * the pool, and the set's version shows whether it stayed out.
 */
static int load_privately(hail_db *db, uint32_t number, struct view *view)
{
    uint32_t set_index = set_index_of(db, number);
    struct latch *set_latch = &db->arrays.sets[set_index].latch;
    uint64_t version = 0;
    TRY(latch_read(db, set_latch, &version));
    if (find_in_set(db, set_index, number) != NULL)
        return HAIL_RETRY;
    *view = (struct view){.block = scratch(db, SCRATCH_MISS)};
    int result = read_block(db, number, view->block);
    TRY(region_check_running(db));
    return latch_unchanged(set_latch, version) ? result : HAIL_RETRY;
}

/* With no session there is no pool. A writer changes the header before it changes any block. */
static int load_unshared(hail_db *db, uint32_t number, struct view *view)
{
    *view = (struct view){.block = scratch(db, SCRATCH_MISS)};
    int result = read_block(db, number, view->block);
    struct header header;
    TRY(header_read(db, &db->control, &header));
    if (header.sequence == db->region->header.sequence)
        return result;
    atomic_store(&db->region->state, REGION_ENDED);
    return HAIL_RETRY;
}

int pool_view(hail_db *db, uint32_t number, enum heat heat, struct view *view)
{
    if (number == 0 ||
        number > atomic_load_explicit(&db->region->allocation.block_count, memory_order_relaxed))
        return FAIL(db, HAIL_ECORRUPT, "%s refers to block %u, which it does not have",
                    db->data.path, number);
    if (db->region->set_count == 0)
        return load_unshared(db, number, view);

    for (;;) {
        struct frame *frame = find_in_set(db, set_index_of(db, number), number);
        if (frame == NULL) {
            int result = db->read_only ? load_privately(db, number, view) : load(db, number, view);
            if (result != HAIL_RETRY)
                return result;
            TRY(region_check_running(db));
        } else if (try_view_frame(db, frame, number, view)) {
            COUNT(db, pool_hits, 1);
            frame_warm(db, frame, heat);
            return HAIL_OK;
        } else if (latch_word_is_held(view->version)) {
            TRY(latch_wait(db, &frame->latch, view->version));
        }
    }
}

int pool_copy(hail_db *db, uint32_t number, struct block *copy, struct view *view)
{
    do {
        TRY(pool_view(db, number, HEAT_SCAN, view));
        memcpy(copy, view->block, db->block_bytes);
    } while (!view_is_valid(view));
    return HAIL_OK;
}

int pool_claim(hail_db *db, uint32_t number, struct view *view)
{
    int result = HAIL_RETRY;
    while (result == HAIL_RETRY) {
        /* Only a damaged tree can have sent somebody looking for this block already. */
        if (pool_try_view(db, number, view))
            return FAIL(db, HAIL_ECORRUPT, "block %u of %s is used twice", number, db->data.path);
        TRY(region_check_running(db));
        result = take_frame(db, number, false, view);
    }
    if (result == HAIL_OK)
        mark_clean(view->frame, 0);
    return result;
}

bool views_try_latch(hail_db *db, const struct view *views, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!view_try_latch(db, &views[i])) {
            views_release(db, views, i);
            return false;
        }
    }
    return true;
}

void views_release(hail_db *db, const struct view *views, size_t count)
{
    for (size_t i = 0; i < count; i++)
        latch_release(db, &views[i].frame->latch);
}
