#include "engine/recovery/restore.h"

#include "engine/pool/flush.h"

#include <stdlib.h>

uint8_t *block_set_new(hail_db *db, uint32_t block_count)
{
    uint8_t *set = calloc((size_t)block_count / 8 + 1, 1);
    if (set == NULL)
        error_describe(&db->error, HAIL_ENOMEM, "out of memory");
    return set;
}

static int restore_block(struct journal_reader *reader, hail_bytes image, struct file *file,
                         hail_recovery_report *report)
{
    hail_db *db = reader->db;
    uint32_t number = packed_block_number(image);
    uint64_t offset = block_offset(db->block_bytes, number);
    hail_reason reason = file == &db->data ? HAIL_FOR_RECOVERY : HAIL_FOR_BACKUP;
    struct block *block = (void *)db->write_buffer;
    TRY(file_read(db, file, block, db->block_bytes, offset, reason, NULL));
    report->torn_blocks_mended += !block_is_sound(block, number, db->block_bytes);

    memset(copy_bytes(db->write_buffer, image), 0, db->block_bytes - image.size);
    if (block_used_bytes(block) != image.size)
        return reader_reject_record(reader);
    block_seal(block);
    report->blocks_restored++;
    return file_write(db, file, block, db->block_bytes, offset, reason);
}

int restore_before_images(struct journal_reader *reader, const struct checkpoint *checkpoint,
                          uint64_t end, struct file *file, uint8_t *restored,
                          hail_recovery_report *report)
{
    while (reader->position < end) {
        struct record record;
        int result = reader_next(reader, &record);
        if (result == HAIL_ENOTFOUND)
            break;
        TRY(result);
        if (record.type != RECORD_IMAGE || reader->position <= checkpoint->position)
            continue;
        if (record.body.size < sizeof(struct block) || record.body.size > reader->db->block_bytes ||
            packed_block_number(record.body) == 0)
            return reader_reject_record(reader);
        uint32_t number = packed_block_number(record.body);
        if (number <= checkpoint->block_count && !block_set_has(restored, number)) {
            TRY(restore_block(reader, record.body, file, report));
            block_set_add(restored, number);
        }
    }
    if (reader->position < (end == UINT64_MAX ? checkpoint->position : end))
        return FAIL(reader->db, HAIL_ECORRUPT,
                    "the journal %s is damaged: it ends before a position that was durable",
                    reader->file.path);
    return HAIL_OK;
}
