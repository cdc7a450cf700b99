#include "engine/format/block.h"

#include "engine/os/checksum.h"
#include "engine/os/shared_word.h"

void block_pack(struct block *packed, const struct block *block, uint32_t block_bytes)
{
    const volatile struct block *changing = block;
    size_t front = min_u64(changing->front_bytes, block_bytes);
    size_t back = min_u64(changing->back_bytes, block_bytes - front);
    memcpy(packed, block, front);
    SHARED_STEP();
    memcpy((uint8_t *)packed + front, (const uint8_t *)block + block_bytes - back, back);
}

static uint32_t checksum_of(const struct block *packed)
{
    return checksum32((const uint8_t *)packed + sizeof packed->checksum,
                      block_used_bytes(packed) - sizeof packed->checksum, 0);
}

void block_seal(struct block *packed)
{
    packed->checksum = checksum_of(packed);
}

bool block_is_sound(const struct block *packed, uint32_t number, uint32_t block_bytes)
{
    return packed->number == number && packed->codec == 0 &&
           packed->front_bytes >= sizeof *packed && block_used_bytes(packed) <= block_bytes &&
           packed->checksum == checksum_of(packed);
}

void block_unpack(struct block *block, const struct block *packed, uint32_t block_bytes)
{
    memcpy(block, packed, packed->front_bytes);
    memcpy((uint8_t *)block + block_bytes - packed->back_bytes,
           (const uint8_t *)packed + packed->front_bytes, packed->back_bytes);
}

void block_replace(struct block *block, const struct block *contents, uint32_t block_bytes)
{
    struct block identity = *block;
    size_t back_start = block_bytes - contents->back_bytes;
    memcpy(block, contents, contents->front_bytes);
    SHARED_STEP();
    memcpy((uint8_t *)block + back_start, (const uint8_t *)contents + back_start,
           contents->back_bytes);
    block->number = identity.number;
    block->stamp = identity.stamp;
}
