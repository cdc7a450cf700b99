/* hail_read_journal(): the journal's records, for people and tools to look at. */
#include "engine/api/handle.h"
#include "engine/format/block.h"
#include "engine/journal/reader.h"

struct listing {
    hail_record_visitor *visit;
    void *context;
};

static int list_updates(struct journal_reader *reader, hail_bytes updates, hail_record shown,
                        const struct listing *listing)
{
    shown.in_transaction = true;
    while (updates.size > 0) {
        size_t before = updates.size;
        struct record update;
        if (!record_take(&updates, &update) || !record_is_update(&update))
            return reader_reject_record(reader);
        shown.type = update.type == RECORD_PUT ? HAIL_RECORD_PUT : HAIL_RECORD_DELETE;
        if (reader->batch.codec == HAIL_CODEC_NONE)
            shown.file_offset += shown.bytes;
        shown.bytes = before - updates.size;
        shown.key = update.body;
        shown.value = update.value;
        TRY(listing->visit(listing->context, &shown));
    }
    return HAIL_OK;
}

static int list_record(struct journal_reader *reader, const struct record *record,
                       const struct listing *listing)
{
    uint64_t into_batch = reader->position - reader->record_bytes - reader->batch_start.position;
    hail_record shown = {
        .position = reader->position,
        .bytes = reader->record_bytes,
        .generation = reader->batch_start.generation,
        .file_offset = reader->batch_start.file_offset,
        .time_ns = reader->batch.time_ns,
    };
    if (reader->batch.codec == HAIL_CODEC_NONE)
        shown.file_offset += sizeof reader->batch + into_batch;
    switch (record->type) {
    case RECORD_PUT:
    case RECORD_DELETE:
        shown.type = record->type == RECORD_PUT ? HAIL_RECORD_PUT : HAIL_RECORD_DELETE;
        shown.key = record->body;
        shown.value = record->value;
        break;
    case RECORD_TRANSACTION:
        shown.type = HAIL_RECORD_TRANSACTION;
        shown.bytes -= record->body.size;
        TRY(listing->visit(listing->context, &shown));
        return list_updates(reader, record->body, shown, listing);
    case RECORD_IMAGE:
        if (record->body.size < sizeof(struct block))
            return reader_reject_record(reader);
        shown.type = HAIL_RECORD_BEFORE_IMAGE;
        shown.block = packed_block_number(record->body);
        shown.image = record->body;
        break;
    case RECORD_EPOCH:
        shown.type = HAIL_RECORD_EPOCH;
        break;
    case RECORD_STEP:
    case RECORD_PUT_REFERENCE: /* never journaled */
        return HAIL_OK;
    }
    return listing->visit(listing->context, &shown);
}

static int list_file(struct os *os, const char *path, const struct listing *listing)
{
    struct journal_reader reader;
    int result = reader_open_file(&reader, os, path);
    while (result == HAIL_OK) {
        struct record record;
        result = reader_next(&reader, &record);
        if (result == HAIL_END_OF_JOURNAL)
            return reader_close(&reader, HAIL_OK);
        if (result == HAIL_OK)
            result = list_record(&reader, &record, listing);
    }
    return reader_close(&reader, result);
}

static int list_chain(struct session *session, const struct header *header,
                      const struct listing *listing)
{
    struct os *os = &session->os;
    const char *directory = session->options.journal_directory;
    struct chain chain;
    TRY(chain_locate(os, session->file.path,
                     directory != NULL ? directory : header->journal_directory, header->chain,
                     &chain));

    uint64_t needed = header->checkpoint.mark.generation;
    uint64_t generation = needed;
    bool exists = true;
    while (exists && generation > 1) {
        TRY(generation_exists(os, &chain, generation - 1, &exists));
        generation -= exists;
    }
    for (;; generation++) {
        char path[PATH_MAX];
        TRY(generation_path(os, &chain, generation, path));
        TRY(generation_exists(os, &chain, generation, &exists));
        if (!exists && generation == needed && header->is_open &&
            header->journal_mode != HAIL_JOURNAL_OFF)
            return FAIL(os, HAIL_ENOJOURNAL, "the journal %s is missing", path);
        if (generation > needed || (generation == needed && !header->is_open))
            TRY(generation_was_used(os, &chain, generation, &exists));
        if (!exists)
            return HAIL_OK;
        TRY(list_file(os, path, listing));
    }
}

static int list(struct session *session, const char *path, const struct listing *listing)
{
    struct os *os = &session->os;
    session->read_only = true;
    TRY(session_open_file(session, path));
    char magic[sizeof JOURNAL_MAGIC];
    TRY(file_read_at(os, &session->file, magic, sizeof magic, 0, HAIL_FOR_HEADER, NULL));
    if (memcmp(magic, JOURNAL_MAGIC, sizeof magic) == 0)
        return list_file(os, session->file.path, listing);
    struct header header;
    TRY(header_read(os, &session->file, &header));
    return list_chain(session, &header, listing);
}

int hail_read_journal(const char *path, const hail_options *options, hail_record_visitor *visit,
                      void *context, hail_error *error)
{
    if (path == NULL || visit == NULL)
        return FAIL_INTO(error, HAIL_EINVAL, "a path and a visitor are needed");
    hail_db *db = NULL;
    TRY(handle_new(options, &db, error));
    return handle_free(db, list(&db->session, path, &(struct listing){visit, context}), error);
}
