#include "engine/format/compression.h"

#include <lz4.h>

struct piece {
    uint32_t records_bytes;
    uint32_t stored_bytes;
};

size_t compress_records(const hail_bytes parts[2], uint8_t *stored)
{
    const size_t limit = parts[0].size + parts[1].size;
    size_t used = 0;
    for (size_t i = 0; i < 2 && parts[i].size > 0; i++) {
        size_t start = used + sizeof(struct piece);
        int size = start >= limit
                       ? 0
                       : LZ4_compress_default(parts[i].data, (char *)stored + start,
                                              (int)parts[i].size, (int)(limit - start - 1));
        if (size <= 0)
            return 0;
        struct piece piece = {(uint32_t)parts[i].size, (uint32_t)size};
        memcpy(stored + used, &piece, sizeof piece);
        used = start + piece.stored_bytes;
    }
    return used;
}

static bool take_piece(hail_bytes *stored, struct piece *piece, hail_bytes *block)
{
    hail_bytes head;
    if (!take_bytes(stored, sizeof *piece, &head))
        return false;
    memcpy(piece, head.data, sizeof *piece);
    return piece->records_bytes <= LZ4_MAX_INPUT_SIZE &&
           take_bytes(stored, piece->stored_bytes, block);
}

uint64_t expanded_bytes(hail_bytes stored)
{
    uint64_t total = 0;
    for (struct piece piece; stored.size > 0; total += piece.records_bytes) {
        hail_bytes block;
        if (!take_piece(&stored, &piece, &block))
            return UINT64_MAX;
    }
    return total;
}

bool expand_records(hail_bytes stored, uint8_t *records)
{
    for (struct piece piece; stored.size > 0; records += piece.records_bytes) {
        hail_bytes block;
        if (!take_piece(&stored, &piece, &block) ||
            LZ4_decompress_safe(block.data, (char *)records, (int)block.size,
                                (int)piece.records_bytes) != (int)piece.records_bytes)
            return false;
    }
    return true;
}
