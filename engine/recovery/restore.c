#include "engine/recovery/restore.h"

#include "engine/format/block.h"

int restoration_begin(struct restoration *restoration, struct os *os, const struct header *header,
                      struct file *file, hail_reason reason)
{
    *restoration = (struct restoration){
        .os = os,
        .file = file,
        .reason = reason,
        .block_bytes = header->block_bytes,
        .checkpoint = header->checkpoint,
        .restored = block_set_new(os, header->checkpoint.block_count),
        .buffer = os_allocate(os, max_u64(header->block_bytes, PAGE_BYTES)),
    };
    return restoration->restored != NULL && restoration->buffer != NULL ? HAIL_OK : HAIL_ENOMEM;
}

void restoration_end(struct restoration *restoration)
{
    os_free(restoration->os, restoration->restored);
    os_free(restoration->os, restoration->buffer);
}

static int restore_block(struct restoration *restoration, struct journal_reader *reader,
                         hail_bytes image)
{
    const uint32_t block_bytes = restoration->block_bytes;
    uint32_t number = packed_block_number(image);
    uint64_t offset = block_offset(block_bytes, number);
    struct block *block = (void *)restoration->buffer;
    TRY(file_read_at(restoration->os, restoration->file, block, block_bytes, offset,
                     restoration->reason, NULL));
    restoration->torn_blocks_mended += !block_is_sound(block, number, block_bytes);

    memset(copy_bytes(restoration->buffer, image), 0, block_bytes - image.size);
    if (block_used_bytes(block) != image.size)
        return reader_reject_record(reader);
    block_seal(block);
    restoration->blocks_restored++;
    block_set_add(restoration->restored, number);
    return file_write_at(restoration->os, restoration->file, block, block_bytes, offset,
                         restoration->reason);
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
    return HAIL_OK;
}
