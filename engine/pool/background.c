#include "engine/pool/background.h"

#include "engine/pool/eviction.h"
#include "engine/pool/flush.h"

/* Demand is believed at once when it rises, and forgotten over this many rounds. */
#define SMOOTHING_ROUNDS 16.0

static double update_demand(struct pool *pool)
{
    struct background *background = &pool->shared->background;
    uint64_t allocated = pool_frames_allocated(pool);
    double recent = (double)(allocated - background->buffers_allocated);
    background->buffers_allocated = allocated;
    background->demand +=
        (recent - background->demand) / (recent > background->demand ? 1.0 : SMOOTHING_ROUNDS);
    return background->demand;
}

int background_write_if_due(struct pool *pool)
{
    struct background *background = &pool->shared->background;
    const struct pool_settings *settings = &pool->shared->settings;
    uint64_t now = now_ns(pool->os);
    if (settings->background_max_blocks == 0 ||
        now < background->last_round_ns + settings->background_delay_ns)
        return HAIL_OK;
    background->last_round_ns = now;

    /* Misses fall on sets at random, so we go round all the sets, one frame deeper each time. */
    double wanted = update_demand(pool) * settings->background_multiplier;
    uint64_t frames = wanted < pool_frame_count(pool) ? (uint64_t)wanted : pool_frame_count(pool);
    uint32_t written = 0;
    for (uint64_t seen = 0; seen < frames; seen++) {
        if (written == settings->background_max_blocks) {
            COUNT(pool->os, background_rounds_stopped, 1);
            break;
        }
        background->next_set = (background->next_set + 1) % pool->set_count;
        struct frame *victims[POOL_WAYS];
        size_t depth = seen / pool->set_count;
        if (set_is_full(pool, background->next_set) &&
            next_victims(pool, background->next_set, victims, depth + 1) > depth &&
            frame_is_dirty(victims[depth])) {
            TRY(flush_frame(pool, victims[depth], HAIL_FOR_BACKGROUND));
            written++;
        }
    }
    return HAIL_OK;
}
