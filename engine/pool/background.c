#include "engine/pool/background.h"

#include "engine/pool/flush.h"

/* Demand is believed at once when it rises, and forgotten over this many rounds. */
#define SMOOTHING_ROUNDS 16.0

static double update_demand(struct region *region)
{
    struct shared_background *background = &region->background;
    uint64_t allocated = 0;
    for (uint32_t index = 0; index < atomic_load(&region->slots_used); index++)
        allocated += region->slots[index].counters.buffers_allocated;
    double recent = (double)(allocated - background->buffers_allocated);
    background->buffers_allocated = allocated;
    background->demand +=
        (recent - background->demand) / (recent > background->demand ? 1.0 : SMOOTHING_ROUNDS);
    return background->demand;
}

int background_write_if_due(hail_db *db)
{
    struct region *region = db->region;
    struct shared_background *background = &region->background;
    const hail_options *settings = &region->settings;
    uint64_t now = now_ns(db);
    if (settings->background_max_blocks == 0 ||
        now < background->last_round_ns + settings->background_delay_ms * NS_PER_MS)
        return HAIL_OK;
    background->last_round_ns = now;

    /* Misses fall on sets at random, so we go round all the sets, one frame deeper each time. */
    double wanted = update_demand(region) * settings->background_multiplier;
    uint64_t frames =
        wanted < region_frame_count(region) ? (uint64_t)wanted : region_frame_count(region);
    uint32_t written = 0;
    for (uint64_t seen = 0; seen < frames; seen++) {
        if (written == settings->background_max_blocks) {
            COUNT(db, background_rounds_stopped, 1);
            break;
        }
        background->next_set = (background->next_set + 1) % region->set_count;
        struct frame *frame =
            pool_future_victim(db, background->next_set, (uint32_t)(seen / region->set_count));
        if (frame != NULL && frame_is_dirty(frame)) {
            TRY(flush_frame(db, frame, HAIL_FOR_BACKGROUND));
            written++;
        }
    }
    return HAIL_OK;
}
