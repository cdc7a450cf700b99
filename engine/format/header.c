#include "engine/format/header.h"

#include "engine/os/checksum.h"

static const char magic[16] = HEADER_MAGIC;

static uint32_t checksum_of(const struct header *header)
{
    const size_t first = offsetof(struct header, sequence);
    return checksum32((const uint8_t *)header + first, sizeof *header - first, header->version);
}

void header_seal(struct header *header)
{
    memcpy(header->magic, magic, sizeof magic);
    header->checksum = checksum_of(header);
}

static bool has_magic(const struct header *header)
{
    return memcmp(header->magic, magic, sizeof magic) == 0;
}

static uint32_t version_for(const struct checkpoint *checkpoint)
{
    return checkpoint->large_values > 0 ? LARGE_VALUES_VERSION : HAIL_FORMAT_VERSION;
}

static bool is_sound(const struct header *header)
{
    const struct checkpoint *checkpoint = &header->checkpoint;
    uint32_t block_bytes = header->block_bytes;
    return has_magic(header) && header->version == version_for(checkpoint) && header->codec == 0 &&
           header->checksum == checksum_of(header) && block_bytes >= HAIL_MIN_BLOCK_BYTES &&
           block_bytes <= HAIL_MAX_BLOCK_BYTES && (block_bytes & (block_bytes - 1)) == 0 &&
           header->journal_mode <= HAIL_JOURNAL_OFF && checkpoint->block_count > 0 &&
           checkpoint->free_head <= checkpoint->block_count &&
           checkpoint->free_count < checkpoint->block_count &&
           checkpoint->mark.position <= checkpoint->position &&
           header->oldest_generation <= checkpoint->mark.generation &&
           header->journal_directory[HEADER_PATH_BYTES - 1] == '\0' &&
           header->origin_journal_directory[HEADER_PATH_BYTES - 1] == '\0';
}

static bool is_newer_format(const struct header *header)
{
    return has_magic(header) && (header->version > LARGE_VALUES_VERSION || header->codec != 0);
}

/* `newest` is the index of the copy to believe, or -1. */
static int read_copies(struct os *os, struct file *file, struct header copies[2], int *newest)
{
    *newest = -1;
    for (int i = 0; i < 2; i++) {
        TRY(file_read_at(os, file, &copies[i], sizeof copies[i], (uint64_t)i * HEADER_SPACING_BYTES,
                         HAIL_FOR_HEADER, NULL));
        if (is_sound(&copies[i]) && (*newest < 0 || copies[i].sequence >= copies[0].sequence))
            *newest = i;
    }
    return HAIL_OK;
}

static int explain(struct os *os, struct file *file, const struct header copies[2])
{
    if (!has_magic(&copies[0]) && !has_magic(&copies[1]))
        return FAIL(os, HAIL_EFOREIGN, "%s is not a hailstone database", file->path);
    for (int i = 0; i < 2; i++) {
        if (is_newer_format(&copies[i]))
            return FAIL(os, HAIL_EVERSION, "%s has format version %u; this release reads %d",
                        file->path, copies[i].version, LARGE_VALUES_VERSION);
    }
    if (file->status.size_bytes < FIRST_BLOCK_OFFSET)
        return FAIL(os, HAIL_ETRUNCATED, "%s is truncated inside its header", file->path);
    return FAIL(os, HAIL_ECORRUPT, "both copies of the header of %s are damaged", file->path);
}

int header_read(struct os *os, struct file *file, struct header *header)
{
    struct header copies[2];
    int newest = -1;
    /* Twice, because we may have met the writer at one copy and then at the other. */
    for (int attempt = 0; attempt < 2 && newest < 0; attempt++)
        TRY(read_copies(os, file, copies, &newest));
    if (newest < 0)
        return explain(os, file, copies);
    const struct header *other = &copies[1 - newest];
    if (is_newer_format(other) && other->checksum == checksum_of(other))
        return explain(os, file, copies);
    *header = copies[newest];
    return HAIL_OK;
}

int header_read_and_check_size(struct os *os, struct file *file, struct header *header)
{
    TRY(header_read(os, file, header));
    TRY(file_refresh_status(os, file));
    uint64_t expected = database_bytes(header->block_bytes, header->checkpoint.block_count);
    if (file->status.size_bytes < expected)
        return FAIL(os, HAIL_ETRUNCATED, "%s is truncated: it has %llu bytes of %llu", file->path,
                    (unsigned long long)file->status.size_bytes, (unsigned long long)expected);
    return HAIL_OK;
}

int header_write(struct os *os, struct file *file, struct header *header, bool full_blocks)
{
    struct header copies[2];
    int newest = -1;
    TRY(read_copies(os, file, copies, &newest));

    header->sequence++;
    header->version = version_for(&header->checkpoint);
    header_seal(header);
    uint8_t padded[HEADER_SPACING_BYTES] = {0};
    memcpy(padded, header, sizeof *header);
    size_t size = sizeof *header;
    if (full_blocks)
        size = min_u64(round_up(size, file->status.fs_block_bytes), sizeof padded);

    /* If one copy is damaged, a power cut while we wrote the other would leave none. So the
     * newest sound copy is written last, when its twin is safe. */
    for (int turn = 0; turn < 2; turn++) {
        uint64_t copy = (uint64_t)(newest == 0 ? 1 - turn : turn);
        TRY(file_write_at(os, file, padded, size, copy * HEADER_SPACING_BYTES, HAIL_FOR_HEADER));
        TRY(file_sync(os, file, HAIL_FOR_HEADER));
    }
    return HAIL_OK;
}
