#include "engine/journal/writer.h"

#include "engine/base/checksum.h"
#include "engine/journal/generations.h"
#include "engine/journal/room.h"

static unsigned open_flags(const hail_db *db)
{
    return HAIL_OPEN_WRITE | HAIL_OPEN_NOFOLLOW |
           (db->region->settings.sync_io ? HAIL_OPEN_DIRECT | HAIL_OPEN_DSYNC : 0);
}

/* Another process may have switched generations since we last wrote. */
static int open_current(hail_db *db)
{
    uint64_t generation = db->region->journal.generation;
    if (db->journal.is_open && db->journal.generation == generation)
        return HAIL_OK;
    TRY(file_close(db, &db->journal));
    char path[PATH_MAX];
    TRY(generation_path(db, db->region->journal_prefix, generation, path));
    db->journal.generation = generation;
    return file_open(db, &db->journal, path, open_flags(db));
}

/* With sync_io each write has already waited for the disk. */
static int sync_unless_synchronous(hail_db *db, struct file *file, hail_reason reason)
{
    return (file->flags & HAIL_OPEN_DSYNC) != 0 ? HAIL_OK : file_sync(db, file, reason);
}

/* Writes a batch whose records are already in the batch buffer, and advances `at` past it. */
static int write_batch(hail_db *db, struct file *file, struct journal_mark *at,
                       enum batch_kind kind, size_t records_bytes, hail_reason reason)
{
    struct shared_journal *journal = &db->region->journal;
    uint8_t *buffer = db->arrays.journal_batch;
    size_t used = sizeof(struct batch_header) + records_bytes;
    size_t size = round_up(at->file_offset + used, journal->alignment_bytes) - at->file_offset;
    uint64_t salt = batch_salt(db->region->header.chain, at->generation, at->file_offset);
    struct batch_header batch = {
        .records_checksum = checksum32(buffer + sizeof batch, records_bytes, salt),
        .records_bytes = (uint32_t)records_bytes,
        .padding_bytes = (uint16_t)(size - used),
        .kind = (uint8_t)kind,
        .position = at->position,
        .durable = journal->durable,
        .time_ns = db->system->unix_time_ns(db->system->context),
    };
    batch_header_seal(&batch, salt);
    memcpy(buffer, &batch, sizeof batch);
    memset(buffer + used, 0, size - used);

    TRY(file_write(db, file, buffer, size, at->file_offset, reason));
    journal->confirmed = batch.durable;
    at->file_offset += size;
    at->position += records_bytes;
    return HAIL_OK;
}

static struct journal_mark current_end(const hail_db *db)
{
    const struct shared_journal *journal = &db->region->journal;
    return (struct journal_mark){journal->generation, journal->file_offset, journal->written};
}

static int seal(hail_db *db, struct file *file, struct journal_mark end, enum batch_kind kind)
{
    TRY(write_batch(db, file, &end, kind, 0, HAIL_FOR_SWITCH));
    TRY(sync_unless_synchronous(db, file, HAIL_FOR_SWITCH));
    return file_resize(db, file, end.file_offset);
}

static int choose_alignment(hail_db *db, const struct file *file)
{
    const hail_options *settings = &db->region->settings;
    uint64_t unit = MIN_WRITE_UNIT;
    if (settings->sync_io && file->status.direct_alignment_bytes == 0)
        return FAIL(db, HAIL_EUNSUPPORTED, "sync_io needs direct I/O, which %s cannot have",
                    file->path);
    if (settings->sync_io)
        unit = max_u64(unit, file->status.direct_alignment_bytes);
    if (settings->sync_io || settings->full_block_writes)
        unit = max_u64(unit, min_u64(file->status.fs_block_bytes, MAX_WRITE_UNIT));
    if (unit > MAX_WRITE_UNIT || (unit & (unit - 1)) != 0)
        return FAIL(db, HAIL_EUNSUPPORTED, "cannot align the writes of %s to %llu bytes",
                    file->path, (unsigned long long)unit);
    db->region->journal.alignment_bytes = (uint32_t)unit;
    return HAIL_OK;
}

/* The file has its full size at once, so that a sync never has a new size to record. */
static int format_generation(hail_db *db, struct file *file)
{
    struct region *region = db->region;
    TRY(choose_alignment(db, file));
    struct generation_header header = {
        .version = HAIL_FORMAT_VERSION,
        .chain = region->header.chain,
        .generation = file->generation,
        .first_position = region->journal.written,
        .file_bytes = region->settings.journal_switch_bytes,
        .first_offset = (uint32_t)round_up(sizeof header, region->journal.alignment_bytes),
        .max_batch_bytes = (uint32_t)region->settings.journal_buffer_bytes,
    };
    generation_header_seal(&header);
    uint8_t *buffer = db->arrays.journal_batch;
    memset(buffer, 0, header.first_offset);
    memcpy(buffer, &header, sizeof header);

    TRY(file_resize(db, file, header.file_bytes));
    TRY(file_write(db, file, buffer, header.first_offset, 0, HAIL_FOR_SWITCH));
    TRY(file_sync(db, file, HAIL_FOR_SWITCH));
    TRY(file_sync_name(db, file->path, HAIL_FOR_SWITCH));
    region->journal.generation = file->generation;
    region->journal.file_offset = header.first_offset;
    region->journal.allocated_bytes = 0;
    region->journal.zeroed_bytes = 0;
    return HAIL_OK;
}

int journal_begin_generation(hail_db *db, uint64_t generation)
{
    char path[PATH_MAX];
    TRY(generation_path(db, db->region->journal_prefix, generation, path));
    TRY(file_close(db, &db->journal));
    db->journal.generation = generation;
    int result = file_create_like_database(db, &db->journal, path, open_flags(db));
    if (result == HAIL_OK)
        result = format_generation(db, &db->journal);
    /* O_DIRECT is refused only after the file has been made. */
    if (result == HAIL_EUNSUPPORTED)
        (void)SYSTEM(db, remove, path);
    return result;
}

static int sync_written(hail_db *db, uint64_t written, hail_reason reason)
{
    struct shared_journal *journal = &db->region->journal;
    if (journal->durable >= written)
        return HAIL_OK;
    TRY(sync_unless_synchronous(db, &db->journal, reason));
    COUNT(db, journal_syncs, 1);
    journal->synced_ns = now_ns(db);
    journal->durable = written;
    return HAIL_OK;
}

/* Of two syncs at once, the kernel may tell only one that the file's data were lost. */
static int wait_for_other_sync(hail_db *db)
{
    struct latch *latch = &db->region->journal.sync_latch;
    uint64_t version = 0;
    if ((latch_peek(latch) & LATCH_OWNER_MASK) != db->owner)
        TRY(latch_read(db, latch, &version));
    return region_check_running(db);
}

/* The seal comes last, so a sealed generation proves that its successor once existed. */
static int switch_generation(hail_db *db)
{
    struct journal_mark end = current_end(db);
    TRY(wait_for_other_sync(db));
    TRY(sync_written(db, end.position, HAIL_FOR_SWITCH));
    struct file full = db->journal;
    db->journal.is_open = false;
    int result = journal_begin_generation(db, end.generation + 1);
    if (result == HAIL_OK)
        result = seal(db, &full, end, BATCH_SEAL_SWITCHED);
    COUNT(db, journal_switches, 1);
    return file_close_after(db, &full, result);
}

static int write_records(hail_db *db, uint64_t filled, hail_reason reason)
{
    struct region *region = db->region;
    struct shared_journal *journal = &region->journal;
    size_t size = filled - journal->written;
    size_t batch_bytes = round_up(sizeof(struct batch_header) + size, journal->alignment_bytes);
    bool has_batches = journal->allocated_bytes > 0;
    if (has_batches && journal->file_offset + batch_bytes > region->settings.journal_switch_bytes)
        TRY(switch_generation(db));
    TRY(journal_allocate(db, journal->file_offset + batch_bytes));

    uint64_t ring_bytes = region->settings.journal_buffer_bytes;
    uint64_t offset = journal->written & (ring_bytes - 1);
    size_t before_wrap = min_u64(size, ring_bytes - offset);
    uint8_t *records = db->arrays.journal_batch + sizeof(struct batch_header);
    memcpy(records, db->arrays.journal_ring + offset, before_wrap);
    memcpy(records + before_wrap, db->arrays.journal_ring, size - before_wrap);

    struct journal_mark end = current_end(db);
    TRY(write_batch(db, &db->journal, &end, BATCH_RECORDS, size, reason));
    journal->file_offset = end.file_offset;
    journal->written = end.position;
    return journal_zero_ahead(db, batch_bytes, reason);
}

static int write_up_to(hail_db *db, uint64_t filled, hail_reason reason)
{
    TRY(open_current(db));
    if (filled > db->region->journal.written)
        TRY(write_records(db, filled, reason));
    return db->region->settings.sync_io ? sync_written(db, db->region->journal.written, reason)
                                        : HAIL_OK;
}

int journal_write(hail_db *db, uint64_t filled, hail_reason reason)
{
    TRY(region_check_running(db));
    return region_stop_on(db, write_up_to(db, filled, reason));
}

int journal_sync(hail_db *db, uint64_t written, hail_reason reason)
{
    return region_stop_on(db, sync_written(db, written, reason));
}

int journal_confirm(hail_db *db)
{
    TRY(region_check_running(db));
    TRY(region_stop_on(db, open_current(db)));
    return region_stop_on(db, write_records(db, db->region->journal.written, HAIL_FOR_TIMER));
}

int journal_seal_closed(hail_db *db)
{
    TRY(open_current(db));
    return seal(db, &db->journal, current_end(db), BATCH_SEAL_CLOSED);
}

int journal_seal_crashed(hail_db *db, struct file *file, struct journal_mark end)
{
    return seal(db, file, end, BATCH_SEAL_SWITCHED);
}
