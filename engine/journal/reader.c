#include "engine/journal/reader.h"

#include "engine/format/compression.h"
#include "engine/os/checksum.h"

#include <inttypes.h>

enum {
    SCAN_BYTES = 64 << 10,
    GENERATIONS_PROBED = 16, /* for survivors beyond one that is missing */
};

static int read_at(struct journal_reader *reader, void *data, size_t size, uint64_t offset)
{
    size_t got = 0;
    TRY(file_read_at(reader->os, &reader->file, data, size, offset, HAIL_FOR_RECOVERY, &got));
    reader->bytes_read += got;
    return HAIL_OK;
}

static int read_into_buffer(struct journal_reader *reader, size_t size, uint64_t offset)
{
    TRY(buffer_reserve(reader->os, &reader->buffer, 0, max_u64(size + OVERREAD_BYTES, SCAN_BYTES)));
    return read_at(reader, reader->buffer.data, size, offset);
}

static int open_file(struct journal_reader *reader, const char *path)
{
    struct os *os = reader->os;
    struct generation_header *header = &reader->generation;
    TRY(file_close(os, &reader->file));
    TRY(file_open(os, &reader->file, path, 0));
    TRY(read_at(reader, header, sizeof *header, 0));
    if (reader->file.status.size_bytes < sizeof *header)
        return FAIL(os, HAIL_ETRUNCATED, "the journal %s is truncated inside its header", path);
    if (memcmp(header->magic, JOURNAL_MAGIC, sizeof JOURNAL_MAGIC) != 0)
        return FAIL(os, HAIL_EFOREIGN, "%s is not a hailstone journal", path);
    if (header->version > LARGE_VALUES_JOURNAL_VERSION)
        return FAIL(os, HAIL_EVERSION,
                    "the journal %s has format version %u; this release reads %d", path,
                    header->version, LARGE_VALUES_JOURNAL_VERSION);
    if (!generation_header_is_sound(header))
        return FAIL(os, HAIL_ECORRUPT, "the header of the journal %s is damaged", path);
    reader->file.generation = header->generation;
    reader->next_batch =
        (struct journal_mark){header->generation, header->first_offset, header->first_position};
    reader->confirmed_offset = header->first_offset;
    reader->confirmed_position = header->first_position;
    reader->generations_read++;
    return HAIL_OK;
}

static int open_generation(struct journal_reader *reader, uint64_t generation)
{
    char path[PATH_MAX];
    TRY(generation_path(reader->os, reader->chain, generation, path));
    reader->file.generation = generation;
    int result = open_file(reader, path);
    if (result == HAIL_ENOENT)
        return FAIL(reader->os, HAIL_ENOJOURNAL, "the journal %s is missing", path);
    TRY(result);
    if (reader->generation.chain != reader->chain->id ||
        reader->generation.generation != generation)
        return FAIL(reader->os, HAIL_EFOREIGN,
                    "the journal %s belongs to another database or generation", path);
    return HAIL_OK;
}

/* Opens a generation that must carry the stream on from `from.position`. */
static int continue_at(struct journal_reader *reader, struct journal_mark from)
{
    TRY(open_generation(reader, from.generation));
    if (from.file_offset != 0) {
        reader->next_batch = from;
    } else if (reader->next_batch.position != from.position) {
        return FAIL(reader->os, HAIL_ENOJOURNAL,
                    "the journal %s begins at position %" PRIu64 ", not %" PRIu64
                    ": the updates between were not journaled in this chain",
                    reader->file.path, reader->next_batch.position, from.position);
    }
    reader->position = from.position;
    return HAIL_OK;
}

static void initialise(struct journal_reader *reader, struct os *os, const struct chain *chain)
{
    *reader = (struct journal_reader){.os = os, .chain = chain, .file.kind = HAIL_FILE_JOURNAL};
}

int reader_open(struct journal_reader *reader, struct os *os, const struct chain *chain,
                struct journal_mark from)
{
    initialise(reader, os, chain);
    return continue_at(reader, from);
}

int reader_open_file(struct journal_reader *reader, struct os *os, const char *path)
{
    initialise(reader, os, NULL);
    TRY(open_file(reader, path));
    reader->position = reader->next_batch.position;
    return HAIL_OK;
}

int reader_close(struct journal_reader *reader, int result)
{
    os_free(reader->os, reader->buffer.data);
    os_free(reader->os, reader->expanded.data);
    reader->buffer = reader->expanded = (struct buffer){0};
    return file_close_after(reader->os, &reader->file, result);
}

static uint64_t salt_at(const struct journal_reader *reader, uint64_t offset)
{
    return batch_salt(reader->generation.chain, reader->generation.generation, offset);
}

static uint64_t batch_file_bytes(const struct batch_header *batch)
{
    return sizeof *batch + (uint64_t)batch->stored_bytes + batch->padding_bytes;
}

/* The checksum was right, so what cannot be expanded is no torn tail. */
static int unpack_records(struct journal_reader *reader)
{
    hail_bytes stored = {reader->buffer.data, reader->batch.stored_bytes};
    if (reader->batch.codec == HAIL_CODEC_NONE) {
        reader->unread = stored;
        return HAIL_OK;
    }
    uint64_t size = expanded_bytes(stored);
    if (size > reader->generation.max_batch_bytes)
        return reader_reject_record(reader);
    TRY(buffer_reserve(reader->os, &reader->expanded, 0, size + OVERREAD_BYTES));
    if (!expand_records(stored, reader->expanded.data))
        return reader_reject_record(reader);
    reader->unread = (hail_bytes){reader->expanded.data, size};
    return HAIL_OK;
}

/* Reads the next batch. HAIL_END_OF_JOURNAL if there is no valid one there. */
static int read_batch(struct journal_reader *reader)
{
    struct journal_mark at = reader->next_batch;
    struct batch_header *batch = &reader->batch;
    uint64_t salt = salt_at(reader, at.file_offset);
    if (at.file_offset > INT64_MAX / 2)
        return HAIL_END_OF_JOURNAL;
    TRY(read_at(reader, batch, sizeof *batch, at.file_offset));
    if (!batch_header_is_sound(batch, salt) || batch->position != at.position ||
        batch->stored_bytes > reader->generation.max_batch_bytes)
        return HAIL_END_OF_JOURNAL;
    TRY(read_into_buffer(reader, batch->stored_bytes, at.file_offset + sizeof *batch));
    if (checksum32(reader->buffer.data, batch->stored_bytes, salt) != batch->records_checksum)
        return HAIL_END_OF_JOURNAL;

    /* A durable position does not vouch for an empty batch that lies at that same position. */
    if (batch->durable == batch->position && batch->position != reader->confirmed_position) {
        reader->confirmed_offset = at.file_offset;
        reader->confirmed_position = batch->position;
    }
    reader->batch_start = at;
    TRY(unpack_records(reader));
    if (batch->kind == BATCH_RECORDS) {
        reader->next_batch.file_offset += batch_file_bytes(batch);
        reader->next_batch.position += reader->unread.size;
    }
    return HAIL_OK;
}

/* Looks past an invalid batch, as far as the next one could be, for any that knows better. */
static int find_proof_of_durability(struct journal_reader *reader, bool *found)
{
    const uint64_t reach = 2 * ((uint64_t)reader->generation.max_batch_bytes + MAX_WRITE_UNIT);
    const size_t stride = SCAN_BYTES - sizeof(struct batch_header);
    uint64_t limit = reader->next_batch.file_offset + reach;
    for (uint64_t offset = reader->next_batch.file_offset;
         offset < min_u64(limit, reader->file.status.size_bytes) && !*found; offset += stride) {
        TRY(file_read_at(reader->os, &reader->file, reader->buffer.data, SCAN_BYTES, offset,
                         HAIL_FOR_RECOVERY, NULL));
        for (size_t at = 0; at < stride; at += MIN_WRITE_UNIT) {
            struct batch_header batch;
            memcpy(&batch, (uint8_t *)reader->buffer.data + at, sizeof batch);
            if (batch.kind == 0 || !batch_header_is_sound(&batch, salt_at(reader, offset + at)))
                continue;
            *found |= batch.durable > reader->next_batch.position;
            limit = offset + at + reach;
        }
    }
    return HAIL_OK;
}

static int check_is_torn_tail(struct journal_reader *reader)
{
    struct os *os = reader->os;
    uint64_t offset = reader->next_batch.file_offset;
    TRY(file_refresh_status(os, &reader->file));
    TRY(read_into_buffer(reader, 0, 0));
    bool was_durable = false;
    TRY(find_proof_of_durability(reader, &was_durable));
    if (was_durable)
        return FAIL(os, HAIL_ECORRUPT,
                    "the journal %s is damaged at offset %" PRIu64 ", where it was durable",
                    reader->file.path, offset);
    if (reader->file.status.size_bytes < reader->generation.file_bytes)
        return FAIL(os, HAIL_ETRUNCATED,
                    "the journal %s is truncated or has lost its seal: it has %" PRIu64
                    " bytes, and nothing valid after offset %" PRIu64,
                    reader->file.path, reader->file.status.size_bytes, offset);
    return HAIL_OK;
}

int generation_was_used(struct os *os, const struct chain *chain, uint64_t generation, bool *used)
{
    struct journal_reader reader;
    initialise(&reader, os, chain);
    int result = open_generation(&reader, generation);
    *used = false;
    if (result == HAIL_OK) {
        result =
            read_at(&reader, &reader.batch, sizeof reader.batch, reader.next_batch.file_offset);
        *used =
            batch_header_is_sound(&reader.batch, salt_at(&reader, reader.next_batch.file_offset));
    } else if (result == HAIL_ENOJOURNAL || result == HAIL_ETRUNCATED || result == HAIL_EFOREIGN ||
               result == HAIL_ECORRUPT) {
        result = HAIL_OK; /* a crash caught it while it was being made */
    }
    return reader_close(&reader, result);
}

int generations_used_from(struct os *os, const struct chain *chain, uint64_t first, bool *used)
{
    *used = false;
    for (uint64_t later = first; later < first + GENERATIONS_PROBED && !*used; later++)
        TRY(generation_was_used(os, chain, later, used));
    return HAIL_OK;
}

/* Reads the next batch of this file. HAIL_END_OF_JOURNAL at a torn tail. */
static int read_batch_or_explain(struct journal_reader *reader)
{
    int result = read_batch(reader);
    if (result != HAIL_END_OF_JOURNAL)
        return result;
    int verdict = check_is_torn_tail(reader);
    if (verdict == HAIL_OK)
        return HAIL_END_OF_JOURNAL;
    /* A live journal may have grown while we looked. */
    result = read_batch(reader);
    return result == HAIL_END_OF_JOURNAL ? verdict : result;
}

static int next_batch(struct journal_reader *reader)
{
    int result = read_batch_or_explain(reader);
    bool torn = result == HAIL_END_OF_JOURNAL;
    if (!torn && (result != HAIL_OK || reader->batch.kind == BATCH_RECORDS))
        return result;
    reader->unread.size = 0;
    if (reader->chain == NULL)
        return HAIL_END_OF_JOURNAL;

    uint64_t next = reader->generation.generation + 1;
    bool goes_on = !torn && reader->batch.kind == BATCH_SEAL_SWITCHED;
    if (!goes_on)
        TRY(generations_used_from(reader->os, reader->chain, next, &goes_on));
    if (!goes_on)
        return HAIL_END_OF_JOURNAL;
    return continue_at(
        reader, (struct journal_mark){.generation = next, .position = reader->next_batch.position});
}

int reader_next(struct journal_reader *reader, struct record *record)
{
    while (reader->unread.size == 0)
        TRY(next_batch(reader));
    size_t before = reader->unread.size;
    if (!record_take(&reader->unread, record))
        return reader_reject_record(reader);
    reader->record_bytes = before - reader->unread.size;
    reader->position += reader->record_bytes;
    return HAIL_OK;
}

int reader_reject_record(struct journal_reader *reader)
{
    return FAIL(reader->os, HAIL_ECORRUPT,
                "the journal %s has a malformed record in the batch at offset %" PRIu64,
                reader->file.path, reader->batch_start.file_offset);
}

int reader_reject_end(struct journal_reader *reader)
{
    return FAIL(reader->os, HAIL_ECORRUPT,
                "the journal %s is damaged: it ends before a position that was durable",
                reader->file.path);
}
