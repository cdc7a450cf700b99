#include "engine/sim/probe.h"

#include "engine/session/session.h"
#include "engine/sim/support.h"

static const struct session *session_of(const struct os *os)
{
    return (const void *)((const char *)os - offsetof(struct session, os));
}

uint32_t probe_block_count(const struct os *os)
{
    return pool_block_count(&session_of(os)->pool);
}

const struct node *probe_pool(const struct os *os, uint32_t number, bool *is_dirty)
{
    const struct pool *pool = &session_of(os)->pool;
    for (uint32_t index = 0; index < pool_frame_count(pool); index++) {
        const struct frame *frame = &pool->frames[index];
        if (shared_load(&frame->block) == number) {
            *is_dirty = frame_is_dirty(frame);
            return (const void *)frame_block(pool, frame);
        }
    }
    return NULL;
}

void probe_journal_buffer(const struct os *os, hail_record_visitor *visit, void *context)
{
    static const hail_record_type types[] = {[RECORD_PUT] = HAIL_RECORD_PUT,
                                             [RECORD_DELETE] = HAIL_RECORD_DELETE,
                                             [RECORD_TRANSACTION] = HAIL_RECORD_TRANSACTION,
                                             [RECORD_IMAGE] = HAIL_RECORD_BEFORE_IMAGE,
                                             [RECORD_EPOCH] = HAIL_RECORD_EPOCH};
    const struct journal *journal = &session_of(os)->journal;
    uint64_t start = shared_load(&journal->shared->written), end = journal_end(journal);
    uint8_t *bytes = must_have(malloc(end - start + 1));
    for (uint64_t position = start; position < end; position++)
        bytes[position - start] = journal->ring[position % journal->shared->settings.ring_bytes];

    struct record record;
    for (hail_bytes rest = {bytes, end - start}; record_take(&rest, &record);) {
        if (record.type >= RECORD_STEP)
            continue;
        hail_record shown = {
            .type = types[record.type], .position = end - rest.size, .value = record.value};
        if (record.type == RECORD_IMAGE) {
            shown.block = packed_block_number(record.body);
            shown.image = record.body;
        } else {
            shown.key = record.body;
        }
        (void)visit(context, &shown);
    }
    free(bytes);
}

enum probed_block probe_file(const struct sim *sim, const char *path, uint32_t block_bytes,
                             uint32_t number, struct node *node)
{
    struct block *packed = must_have(malloc(block_bytes));
    sim_peek(sim, path, packed, block_bytes, block_offset(block_bytes, number));
    enum probed_block found = block_is_sound(packed, number, block_bytes) ? PROBED_SOUND
                              : packed->number == 0                       ? PROBED_BLANK
                                                                          : PROBED_TORN;
    if (found == PROBED_SOUND)
        block_unpack(&node->block, packed, block_bytes);
    free(packed);
    return found;
}
