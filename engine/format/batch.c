#include "engine/format/batch.h"

#include "engine/os/checksum.h"

static uint32_t generation_checksum(const struct generation_header *header)
{
    const size_t first = offsetof(struct generation_header, chain);
    return checksum32((const uint8_t *)header + first, sizeof *header - first, header->version);
}

void generation_header_seal(struct generation_header *header)
{
    static const char magic[sizeof header->magic] = JOURNAL_MAGIC;
    memcpy(header->magic, magic, sizeof magic);
    header->checksum = generation_checksum(header);
}

bool generation_header_is_sound(const struct generation_header *header)
{
    return header->checksum == generation_checksum(header) &&
           header->first_offset >= sizeof *header && header->first_offset % MIN_WRITE_UNIT == 0 &&
           header->max_batch_bytes <= MAX_JOURNAL_BUFFER_BYTES;
}

uint64_t batch_salt(uint64_t chain, uint64_t generation, uint64_t file_offset)
{
    const uint64_t place[] = {chain, generation, file_offset};
    return checksum64(place, sizeof place, 0);
}

static uint32_t batch_checksum(const struct batch_header *batch, uint64_t salt)
{
    const size_t first = sizeof batch->checksum;
    return checksum32((const uint8_t *)batch + first, sizeof *batch - first, salt);
}

void batch_header_seal(struct batch_header *batch, uint64_t salt)
{
    batch->checksum = batch_checksum(batch, salt);
}

bool batch_header_is_sound(const struct batch_header *batch, uint64_t salt)
{
    return batch->kind >= BATCH_RECORDS && batch->kind <= BATCH_SEAL_CLOSED &&
           batch->codec <= HAIL_CODEC_LZ4 && batch->checksum == batch_checksum(batch, salt);
}
