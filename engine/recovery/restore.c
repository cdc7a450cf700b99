#include "engine/recovery/restore.h"

#include "engine/format/block.h"

int restoration_begin(struct restoration *restoration, struct queue *queue,
                      const struct header *header, struct file *file, hail_reason reason)
{
    struct os *os = queue->os;
    size_t depth = queue->is_deep ? QUEUE_DEPTH : 1;
    *restoration = (struct restoration){
        .queue = queue,
        .file = file,
        .reason = reason,
        .block_bytes = header->block_bytes,
        .checkpoint = header->checkpoint,
        .restored = block_set_new(os, header->checkpoint.block_count),
        .depth = (uint32_t)depth,
        .buffer = os_allocate(os, max_u64(2 * depth * header->block_bytes, PAGE_BYTES)),
    };
    return restoration->restored != NULL && restoration->buffer != NULL ? HAIL_OK : HAIL_ENOMEM;
}

void restoration_end(struct restoration *restoration)
{
    os_free(restoration->queue->os, restoration->restored);
    os_free(restoration->queue->os, restoration->buffer);
}

static struct block *in_buffer(const struct restoration *restoration, size_t index)
{
    return (void *)(restoration->buffer + index * restoration->block_bytes);
}

/* What the file has is read only to count the torn blocks. */
static int restore_waiting_blocks(struct restoration *restoration)
{
    const uint32_t block_bytes = restoration->block_bytes;
    const uint32_t count = restoration->waiting;
    struct hail_transfer transfers[QUEUE_DEPTH];
    restoration->waiting = 0;
    for (uint32_t i = 0; i < count; i++)
        transfers[i] = (struct hail_transfer){
            .data = in_buffer(restoration, restoration->depth + i),
            .size = block_bytes,
            .offset = block_offset(block_bytes, in_buffer(restoration, i)->number)};
    TRY(queue_read(restoration->queue, restoration->file, transfers, count, restoration->reason));

    for (uint32_t i = 0; i < count; i++) {
        struct block *image = in_buffer(restoration, i);
        restoration->torn_blocks_mended +=
            !block_is_sound(transfers[i].data, image->number, block_bytes);
        transfers[i].data = image;
    }
    restoration->blocks_restored += count;
    TRY(queue_write(restoration->queue, restoration->file, transfers, count, restoration->reason));
    for (uint32_t i = 0; i < count; i++)
        NOTE(restoration->queue->os, NOTE_RESTORED, in_buffer(restoration, i)->number);
    return HAIL_OK;
}

static int restore_block(struct restoration *restoration, struct journal_reader *reader,
                         hail_bytes image)
{
    struct block *block = in_buffer(restoration, restoration->waiting);
    memset(copy_bytes((uint8_t *)block, image), 0, restoration->block_bytes - image.size);
    if (block_used_bytes(block) != image.size)
        return reader_reject_record(reader);
    block_seal(block);
    block_set_add(restoration->restored, block->number);
    return ++restoration->waiting == restoration->depth ? restore_waiting_blocks(restoration)
                                                        : HAIL_OK;
}

int restore_before_images(struct restoration *restoration, struct journal_reader *reader,
                          uint64_t end)
{
    const struct checkpoint *checkpoint = &restoration->checkpoint;
    while (reader->position < end) {
        struct record record;
        int result = reader_next(reader, &record);
        if (result == HAIL_END_OF_JOURNAL)
            return reader_reject_end(reader);
        TRY(result);
        if (record.type != RECORD_IMAGE || reader->position <= checkpoint->position)
            continue;
        if (record.body.size < sizeof(struct block) ||
            record.body.size > restoration->block_bytes || packed_block_number(record.body) == 0)
            return reader_reject_record(reader);
        uint32_t number = packed_block_number(record.body);
        if (number <= checkpoint->block_count && !block_set_has(restoration->restored, number))
            TRY(restore_block(restoration, reader, record.body));
    }
    return restore_waiting_blocks(restoration);
}
