/* The pool's part of the shared region. */
#include "engine/pool/pool.h"

#include "engine/pool/data_file.h"
#include "engine/pool/eviction.h"

/*
 * An optimistic reader can follow nonsense offsets out of its block, but they have only 16 bits.
 * This much slack after the last block keeps it inside the mapping.
 */
enum {
    SLACK_BYTES = 512 * 1024
};

static size_t bitmap_offset(uint32_t set_count)
{
    return sizeof(struct shared_pool) + (size_t)set_count * sizeof(struct frame_set);
}

static size_t frames_offset(uint32_t set_count)
{
    return bitmap_offset(set_count) +
           round_up(set_bitmap_words(set_count) * sizeof(shared_u64), CACHE_LINE_BYTES);
}

static size_t blocks_offset(uint32_t set_count)
{
    return frames_offset(set_count) + (size_t)set_count * POOL_WAYS * sizeof(struct frame);
}

uint32_t pool_frames_for(const hail_options *options)
{
    if (options == NULL)
        return 0;
    return (uint32_t)round_down(options->pool_bytes / options->block_bytes, POOL_WAYS);
}

size_t pool_shared_bytes(const hail_options *options)
{
    if (options == NULL)
        return sizeof(struct shared_pool);
    uint32_t frames = pool_frames_for(options);
    return blocks_offset(frames / POOL_WAYS) + frames * frame_stride_bytes(options->block_bytes) +
           SLACK_BYTES;
}

void pool_format(struct shared_pool *shared, const hail_options *options,
                 const struct header *header)
{
    if (options != NULL)
        shared->settings = (struct pool_settings){
            .set_count = pool_frames_for(options) / POOL_WAYS,
            .direct = options->direct,
            .full_block_writes = options->full_block_writes,
            .async_io = options->async_io,
            .eviction = options->eviction,
            .background_max_blocks = options->background_max_blocks,
            .background_delay_ns = options->background_delay_ms * NS_PER_MS,
            .background_multiplier = options->background_multiplier,
        };
    shared->settings.block_bytes = header->block_bytes;
    shared->header_sequence = header->sequence;
    shared->allocated_blocks = header->checkpoint.block_count;
    shared_store(&shared->block_count, header->checkpoint.block_count);
}

int pool_attach(struct pool *pool, struct journal *journal, struct shared_pool *shared)
{
    const struct pool_settings *settings = &shared->settings;
    *pool = (struct pool){
        .os = journal->os,
        .member = journal->member,
        .journal = journal,
        .shared = shared,
        .sets_to_clean = (void *)((uint8_t *)shared + bitmap_offset(settings->set_count)),
        .frames = (void *)((uint8_t *)shared + frames_offset(settings->set_count)),
        .blocks = (uint8_t *)shared + blocks_offset(settings->set_count),
        .block_bytes = settings->block_bytes,
        .set_count = settings->set_count,
    };
    queue_init(&pool->queue, pool->os, pool->member->file, settings->async_io);
    TRY(eviction_attach(pool));
    pool->io_buffer = os_allocate(pool->os, WRITE_BUFFER_BYTES);
    pool->spare_block = os_allocate_zeroed(pool->os, pool->block_bytes + OVERREAD_BYTES);
    if (pool->io_buffer == NULL || pool->spare_block == NULL)
        return HAIL_ENOMEM;
    return data_file_open(pool);
}

int pool_detach(struct pool *pool, int result)
{
    if (pool->os == NULL)
        return result;
    result = queue_close(&pool->queue, result);
    os_free(pool->os, pool->io_buffer);
    os_free(pool->os, pool->spare_block);
    result = file_close_after(pool->os, &pool->file, result);
    pool->os = NULL;
    return result;
}

void pool_report(const struct pool *pool, hail_statistics *statistics)
{
    statistics->database_bytes = database_bytes(pool->block_bytes, pool_block_count(pool));
    statistics->blocks = pool_block_count(pool);
    statistics->pool_blocks = pool_frame_count(pool);
    /* A frame can be counted clean just before it is counted dirty. */
    uint32_t dirty = shared_load(&pool->shared->dirty_count);
    statistics->pool_dirty_blocks = dirty <= pool_frame_count(pool) ? dirty : 0;
}

uint64_t pool_frames_allocated(const struct pool *pool)
{
    uint64_t allocated = 0;
    for (uint32_t index = 0; index < members_slots_used(pool->member); index++)
        allocated += pool->member->shared->slots[index].counters.buffers_allocated;
    return allocated;
}

static void make_huge(struct pool *pool, uint8_t *from, const uint8_t *end)
{
    uint8_t *page = from - (uintptr_t)from % HUGE_PAGE_BYTES;
    SYSTEM(pool->os, region_make_huge, page, round_up((size_t)(end - page), HUGE_PAGE_BYTES));
}

/*
 * Random access to a large pool misses the TLB unless its pages are huge. They are asked for as the
 * pool fills, so that a small database does not take it all, and one ahead, since the kernel gives
 * up on a page that other processes are using. A region this large is made of whole huge pages.
 */
void pool_ask_for_huge_pages(struct pool *pool, const struct frame *frame)
{
    size_t stride = frame_stride_bytes(pool->block_bytes);
    uint8_t *block = (void *)frame_block(pool, frame);
    if (pool->os->system->region_make_huge == NULL || (uintptr_t)block % HUGE_PAGE_BYTES >= stride)
        return;
    size_t bytes_left = (size_t)(pool->blocks - block) + pool_frame_count(pool) * stride;
    make_huge(pool, block, block + min_u64(bytes_left, HUGE_PAGE_BYTES + 1));
    if ((frame - pool->frames) % POOL_WAYS == 0) {
        make_huge(pool, (void *)pool->shared, pool->blocks);
        journal_ask_for_huge_pages(pool->journal);
    }
}
