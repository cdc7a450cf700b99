/*
 * Changing blocks. Every change follows one recipe, which tree_update() shows in full:
 *
 *     TRY(pool_view(...));                  all that can miss, evict or fail comes first
 *     if (!views_try_latch(...)) ...        somebody was quicker: start again
 *     change_log(...);                      before-images, the record, the new stamp
 *     ...edit the blocks...                 which cannot fail
 *     views_release(...);
 *
 * The member is CHANGING from the first latch to the last release.
 */
#ifndef HAIL_CHANGE_H
#define HAIL_CHANGE_H

#include "engine/journal/append.h"
#include "engine/pool/data_file.h"
#include "engine/pool/view.h"

/* The record of a change that needs no replay, such as a split. It only takes up a position. */
extern const struct record step_record;

/* For a change that is wider than its latches. These nest. */
static inline void change_begin(struct pool *pool)
{
    if (pool->changes++ == 0)
        member_raise(pool->member, CHANGING);
}

static inline void change_end(struct pool *pool)
{
    if (--pool->changes == 0)
        member_lower(pool->member, CHANGING);
}

/* Latches the frame if the view is still valid. */
static inline bool view_try_latch(struct pool *pool, const struct view *view)
{
    CHECK(member_is(pool->member, IN_GATE), "blocks are changed only inside the gate");
    change_begin(pool);
    if (latch_upgrade(pool->member, &view->frame->latch, LATCH_FRAME, view->version))
        return true;
    change_end(pool);
    return false;
}

static inline void view_release(struct pool *pool, const struct view *view)
{
    (void)latch_release(pool->member, &view->frame->latch, LATCH_FRAME);
    change_end(pool);
}

/* Latches every view, or none. */
bool views_try_latch(struct pool *pool, const struct view *views, size_t count);
void views_release(struct pool *pool, const struct view *views, size_t count);

/* A new block at the end of the file, latched. The caller must log it, and fill it. */
int change_add_block(struct pool *pool, enum urgency urgency, struct view *view);

/* From now on, a block stamped up to `position` is journaled before it changes; or none is. */
static inline void change_take_images(struct pool *pool, bool images, uint64_t position)
{
    images = images && !pool->os->system->omits_images;
    shared_store(&pool->shared->images_below, images ? position + 1 : 0);
}

/* Whether the latched block has not changed since the epoch began. A new one needs no image. */
static inline bool change_needs_image(const struct pool *pool, const struct view *view)
{
    return view->block->stamp < shared_load_relaxed(&pool->shared->images_below);
}

int change_journal_image(struct pool *pool, const struct view *view);

/* Marks the latched block as changed by the record at `position`, and so as dirty. */
static inline void change_stamp(const struct pool *pool, const struct view *view, uint64_t position)
{
    CHECK(latch_is_ours(pool->member, &view->frame->latch),
          "a record is appended under its latches");
    CHECK(position > shared_load(&view->frame->stamp), "journal order is change order");
    view->block->stamp = position;
    shared_store_relaxed(&view->frame->stamp, position);
    frame_count_as(pool, view->frame, true);
}

/* Those three steps for several blocks: the images that are due, one record, and the stamps. */
int change_log(struct pool *pool, const struct view *latched, size_t count,
               const struct record *record, uint64_t *position);

#endif
