#include "engine/journal/writer.h"

#include "engine/format/compression.h"
#include "engine/journal/room.h"
#include "engine/os/checksum.h"

#include <inttypes.h>

static unsigned open_flags(const struct journal *journal)
{
    return HAIL_OPEN_WRITE | HAIL_OPEN_NOFOLLOW |
           (journal->shared->settings.sync_io ? HAIL_OPEN_DIRECT | HAIL_OPEN_DSYNC : 0);
}

/* Another process may have switched generations since we last wrote. */
static int use_generation(struct journal *journal, uint64_t generation)
{
    if (journal->file.is_open && journal->file.generation == generation)
        return HAIL_OK;
    TRY(file_close(journal->os, &journal->file));
    return generation_open(journal->os, journal_chain(journal), generation, open_flags(journal),
                           &journal->file);
}

static uint64_t first_batch_offset(const struct journal *journal)
{
    return round_up(sizeof(struct generation_header), journal->shared->alignment_bytes);
}

/* The copies for those without the latch. If a death leaves them behind, the next call mends it. */
static void announce_tail(struct journal *journal)
{
    struct journal_mark end = journal_tail(journal)->end;
    shared_store_release(&journal->shared->generation, end.generation);
    shared_store(&journal->shared->written, end.position);
}

static void set_tail(struct journal *journal, struct journal_tail tail)
{
    struct shared_journal *shared = journal->shared;
    uint32_t other = 1 - shared_load(&shared->current_tail);
    shared->tails[other] = tail;
    shared_store_release(&shared->current_tail, other);
    announce_tail(journal);
}

/* ---- Batches ---- */

/* What the batch buffer holds after the header. */
struct payload {
    size_t records_bytes;
    size_t stored_bytes;
    hail_codec codec;
};

/* Writes the batch that is in the buffer, and advances `at` past it. */
static int write_batch(struct journal *journal, struct journal_mark *at, enum batch_kind kind,
                       struct payload payload, hail_reason reason)
{
    struct shared_journal *shared = journal->shared;
    uint8_t *buffer = journal->batch;
    size_t used = sizeof(struct batch_header) + payload.stored_bytes;
    size_t size = round_up(at->file_offset + used, shared->alignment_bytes) - at->file_offset;
    uint64_t salt = batch_salt(shared->chain.id, at->generation, at->file_offset);
    struct batch_header batch = {
        .records_checksum = checksum32(buffer + sizeof batch, payload.stored_bytes, salt),
        .stored_bytes = (uint32_t)payload.stored_bytes,
        .padding_bytes = (uint16_t)(size - used),
        .kind = (uint8_t)kind,
        .codec = (uint8_t)payload.codec,
        .position = at->position,
        .durable = shared_load(&shared->durable),
        .time_ns = unix_time_ns(journal->os),
    };
    batch_header_seal(&batch, salt);
    memcpy(buffer, &batch, sizeof batch);
    memset(buffer + used, 0, size - used);

    TRY(file_write_at(journal->os, &journal->file, buffer, size, at->file_offset, reason));
    shared_store_release(&shared->confirmed, batch.durable);
    shared_add(&shared->overhead_bytes, size - payload.stored_bytes);
    shared_add(&shared->stored_bytes, size);
    at->file_offset += size;
    at->position += payload.records_bytes;
    return HAIL_OK;
}

/* Records that compression would not shrink are stored as they are. */
static struct payload take_from_ring(struct journal *journal, uint64_t position, size_t size)
{
    const struct journal_settings *settings = &journal->shared->settings;
    uint64_t offset = position & (settings->ring_bytes - 1);
    size_t before_wrap = min_u64(size, settings->ring_bytes - offset);
    const hail_bytes parts[] = {{journal->ring + offset, before_wrap},
                                {journal->ring, size - before_wrap}};
    uint8_t *stored = journal->batch + sizeof(struct batch_header);
    CHECK(size <= settings->ring_bytes, "the ring is never overrun");
    size_t compressed =
        settings->compression == HAIL_CODEC_LZ4 ? compress_records(parts, stored) : 0;
    if (compressed > 0)
        return (struct payload){size, compressed, HAIL_CODEC_LZ4};
    copy_bytes(copy_bytes(stored, parts[0]), parts[1]);
    return (struct payload){size, size, HAIL_CODEC_NONE};
}

/* ---- Syncs ---- */

/* With sync_io each write has already waited for the disk. */
static bool needs_sync(const struct journal *journal)
{
    return (journal->file.flags & HAIL_OPEN_DSYNC) == 0;
}

int journal_sync(struct journal *journal, struct journal_mark end, hail_reason reason)
{
    struct shared_journal *shared = journal->shared;
    /* An empty batch moves the offset and not the position, and a seal must not follow a lost one.
     */
    if (journal_is_durable(journal, end.position) &&
        (!needs_sync(journal) || shared_load(&shared->synced_offset) >= end.file_offset))
        return HAIL_OK;
    CHECK(!journal->member->has_seen_stop, "failure is sticky");
    CHECK(journal->file.generation == end.generation, "a sync is of the file that was written");
    if (needs_sync(journal)) {
        CHECK(latch_is_ours(journal->member, &shared->sync_latch), "one sync at a time");
        shared_store(&shared->sync_is_unanswered, true);
        TRY(member_stop_on(journal->member, file_sync(journal->os, &journal->file, reason)));
        shared_store_release(&shared->synced_offset, end.file_offset);
        shared_store_release(&shared->sync_is_unanswered, false);
    }

    /* THE COMMIT POINT: every record up to `end` now survives a power cut. Tell the group. */
    shared_store_release(&shared->synced_ns, now_ns(journal->os));
    shared_store(&shared->durable, end.position);
    COUNT(journal->os, journal_syncs, 1);
    NOTE(journal->os, NOTE_JOURNAL_SYNCED, 0);
    return HAIL_OK;
}

/* Reads a batch back, and writes it again if it is what was written. Advances `*offset`. */
static int rewrite_batch(struct journal *journal, uint64_t *offset, hail_reason reason)
{
    struct os *os = journal->os;
    struct file *file = &journal->file;
    struct batch_header batch;
    uint64_t salt = batch_salt(journal->shared->chain.id, file->generation, *offset);
    TRY(file_read_at(os, file, &batch, sizeof batch, *offset, reason, NULL));
    if (batch_header_is_sound(&batch, salt) &&
        batch.stored_bytes <= journal->shared->settings.ring_bytes) {
        size_t size = sizeof batch + batch.stored_bytes;
        TRY(file_read_at(os, file, journal->batch, size, *offset, reason, NULL));
        if (memcmp(journal->batch, &batch, sizeof batch) == 0 &&
            checksum32(journal->batch + sizeof batch, batch.stored_bytes, salt) ==
                batch.records_checksum) {
            TRY(file_write_at(os, file, journal->batch, size, *offset, reason));
            *offset += size + batch.padding_bytes;
            return HAIL_OK;
        }
    }
    return FAIL(os, HAIL_ERECOVER,
                "a process died while it was syncing %s, and the bytes at offset %" PRIu64
                " were lost; recovery is needed",
                file->path, *offset);
}

/*
 * Linux may report a failed writeback only once, and then counts the pages as clean. If the one who
 * was told has died, our own sync would succeed and prove nothing. So we write those batches again,
 * which makes our sync answer for them. Their checksums say whether the page cache still has them.
 */
int journal_rewrite_if_in_doubt(struct journal *journal, hail_reason reason)
{
    struct shared_journal *shared = journal->shared;
    if (!shared_load(&shared->sync_is_unanswered))
        return HAIL_OK;
    uint64_t offset = max_u64(shared_load(&shared->synced_offset), first_batch_offset(journal));
    while (offset < journal_tail(journal)->end.file_offset)
        TRY(member_stop_on(journal->member, rewrite_batch(journal, &offset, reason)));
    return HAIL_OK;
}

/* ---- Generations ---- */

static int choose_alignment(struct journal *journal)
{
    const struct journal_settings *settings = &journal->shared->settings;
    const struct file *file = &journal->file;
    uint64_t unit = MIN_WRITE_UNIT;
    if (settings->sync_io && file->status.direct_alignment_bytes == 0)
        return FAIL(journal->os, HAIL_EUNSUPPORTED,
                    "sync_io needs direct I/O, which %s cannot have", file->path);
    if (settings->sync_io)
        unit = max_u64(unit, file->status.direct_alignment_bytes);
    /* Some filesystems give their best transfer size as their block size: ZFS 128 KiB, NFS 1 MiB.
     */
    if (settings->sync_io)
        unit = max_u64(unit, min_u64(file->status.fs_block_bytes, PAGE_BYTES));
    if (settings->full_block_writes)
        unit = max_u64(unit, file->status.fs_block_bytes);
    if (unit > MAX_WRITE_UNIT || (unit & (unit - 1)) != 0)
        return FAIL(journal->os, HAIL_EUNSUPPORTED,
                    "cannot align the writes of %s to %" PRIu64 " bytes", file->path, unit);
    journal->shared->alignment_bytes = (uint32_t)unit;
    return HAIL_OK;
}

/* The lowest that will do, so that older releases can read whatever they understand. */
static uint32_t version_needed(const struct shared_journal *shared)
{
    if (shared_load(&shared->has_large_values))
        return LARGE_VALUES_JOURNAL_VERSION;
    return shared->settings.compression != HAIL_CODEC_NONE ? COMPRESSED_JOURNAL_VERSION
                                                           : HAIL_FORMAT_VERSION;
}

/* The file has its full size at once, so that a sync never has a new size to record. */
static int format_generation(struct journal *journal, uint64_t first_position)
{
    struct os *os = journal->os;
    struct file *file = &journal->file;
    TRY(choose_alignment(journal));
    struct generation_header header = {
        .version = version_needed(journal->shared),
        .chain = journal->shared->chain.id,
        .generation = file->generation,
        .first_position = first_position,
        .file_bytes = journal->shared->settings.switch_bytes,
        .first_offset = (uint32_t)first_batch_offset(journal),
        .max_batch_bytes = (uint32_t)journal->shared->settings.ring_bytes,
    };
    generation_header_seal(&header);
    if (header.version == LARGE_VALUES_JOURNAL_VERSION)
        journal->shared->generation_for_large_values = file->generation;
    memset(journal->batch, 0, header.first_offset);
    memcpy(journal->batch, &header, sizeof header);

    TRY(file_resize(os, file, header.file_bytes));
    TRY(file_write_at(os, file, journal->batch, header.first_offset, 0, HAIL_FOR_SWITCH));
    TRY(file_sync(os, file, HAIL_FOR_SWITCH));
    return file_sync_name(os, file->path, HAIL_FOR_SWITCH);
}

/* Makes `generation` the current one. `before` is the end of the last, if that needs a seal. */
static int begin_generation(struct journal *journal, uint64_t generation, uint64_t position,
                            struct journal_mark before)
{
    struct os *os = journal->os;
    struct shared_journal *shared = journal->shared;
    char path[PATH_MAX];
    TRY(generation_path(os, &shared->chain, generation, path));
    TRY(file_close(os, &journal->file));
    TRY(generation_remove_stillborn(os, &shared->chain, generation));
    journal->file.generation = generation;
    int result =
        file_create_like(os, &journal->file, path, open_flags(journal), journal->member->file);
    if (result == HAIL_OK)
        result = format_generation(journal, position);
    if (result == HAIL_EUNSUPPORTED) /* O_DIRECT is refused only after the file has been made */
        (void)SYSTEM(os, remove, path);
    TRY(result);

    shared->allocated_bytes = 0;
    shared->zeroed_bytes = 0;
    shared_store(&shared->synced_offset, 0);
    set_tail(journal,
             (struct journal_tail){{generation, first_batch_offset(journal), position}, before});
    return HAIL_OK;
}

static int write_seal(struct journal *journal, struct journal_mark *end, enum batch_kind kind)
{
    TRY(write_batch(journal, end, kind, (struct payload){0}, HAIL_FOR_SWITCH));
    return needs_sync(journal) ? file_sync(journal->os, &journal->file, HAIL_FOR_SWITCH) : HAIL_OK;
}

/*
 * The seal comes after the successor is made, so a reader that finds a seal and no successor knows
 * that a file is missing. The file is cut to size only when nobody will write the seal again:
 * a short file with a torn seal would look truncated.
 */
static int seal_last_generation(struct journal *journal)
{
    struct journal_tail tail = *journal_tail(journal);
    if (tail.unsealed.generation == 0)
        return HAIL_OK;
    TRY(use_generation(journal, tail.unsealed.generation));
    TRY(write_seal(journal, &tail.unsealed, BATCH_SEAL_SWITCHED));
    set_tail(journal, (struct journal_tail){.end = tail.end});
    return file_resize(journal->os, &journal->file, tail.unsealed.file_offset);
}

/* Takes up the work where the last holder of the write latch left it, living or dead. */
static int resume(struct journal *journal)
{
    TRY(seal_last_generation(journal));
    if (shared_load(&journal->shared->written) != journal_tail(journal)->end.position)
        announce_tail(journal);
    return use_generation(journal, journal_tail(journal)->end.generation);
}

static int sync_and_switch(struct journal *journal)
{
    struct journal_mark end = journal_tail(journal)->end;
    TRY(member_check_running(journal->member)); /* the sync that we waited for may have failed */
    TRY(journal_rewrite_if_in_doubt(journal, HAIL_FOR_SWITCH));
    TRY(journal_sync(journal, end, HAIL_FOR_SWITCH));
    TRY(begin_generation(journal, end.generation + 1, end.position, end));
    COUNT(journal->os, journal_switches, 1);
    return resume(journal);
}

/* Of two syncs at once, the kernel may tell only one that data were lost. So they take turns. */
static int switch_generation(struct journal *journal)
{
    struct latch *latch = &journal->shared->sync_latch;
    if (latch_is_ours(journal->member, latch))
        return sync_and_switch(journal);
    TRY(latch_acquire(journal->member, latch, LATCH_JOURNAL_SYNC));
    int result = member_stop_on(journal->member, sync_and_switch(journal));
    (void)latch_release(journal->member, latch, LATCH_JOURNAL_SYNC);
    return result;
}

/* ---- Writing the ring out ---- */

static int write_records(struct journal *journal, size_t size, hail_reason reason)
{
    struct shared_journal *shared = journal->shared;
    size_t batch_bytes = round_up(sizeof(struct batch_header) + size, shared->alignment_bytes);
    uint64_t offset = journal_tail(journal)->end.file_offset;
    bool is_full = offset > first_batch_offset(journal) &&
                   offset + batch_bytes > shared->settings.switch_bytes;
    bool is_outdated = shared_load(&shared->has_large_values) &&
                       shared->generation_for_large_values != journal->file.generation;
    if (is_full || is_outdated)
        TRY(switch_generation(journal));

    struct journal_mark end = journal_tail(journal)->end;
    TRY(journal_allocate(journal, end.file_offset + batch_bytes));
    struct payload payload = take_from_ring(journal, end.position, size);
    TRY(write_batch(journal, &end, BATCH_RECORDS, payload, reason));
    set_tail(journal, (struct journal_tail){.end = end});
    NOTE(journal->os, NOTE_JOURNAL_WRITTEN, 0);
    return journal_zero_ahead(journal, end.file_offset, batch_bytes, reason);
}

int journal_write(struct journal *journal, uint64_t filled, hail_reason reason)
{
    struct member *member = journal->member;
    CHECK(latch_is_ours(member, &journal->shared->write_latch), "one writer at a time");
    TRY(member_check_running(member));
    TRY(member_stop_on(member, resume(journal)));
    uint64_t written = journal_tail(journal)->end.position;
    if (filled > written)
        TRY(member_stop_on(member, write_records(journal, filled - written, reason)));
    return needs_sync(journal) ? HAIL_OK
                               : journal_sync(journal, journal_tail(journal)->end, reason);
}

int journal_confirm(struct journal *journal)
{
    TRY(member_check_running(journal->member));
    TRY(member_stop_on(journal->member, resume(journal)));
    return member_stop_on(journal->member, write_records(journal, 0, HAIL_FOR_TIMER));
}

/* ---- The beginning and the end of a session ---- */

int journal_start(struct journal *journal, uint64_t generation, bool is_off)
{
    uint64_t position = journal_end(journal);
    journal->shared->settings.is_off = is_off;
    if (!is_off)
        return begin_generation(journal, generation, position, (struct journal_mark){0});
    set_tail(journal,
             (struct journal_tail){.end = {.generation = generation, .position = position}});
    return HAIL_OK;
}

/* As journal_rewrite_if_in_doubt(): the reader may have found these bytes only in the cache. */
static int rewrite_unconfirmed(struct journal *journal, uint64_t offset, uint64_t end)
{
    while (offset < end) {
        size_t size = min_u64(end - offset, journal->shared->settings.ring_bytes);
        TRY(file_read_at(journal->os, &journal->file, journal->batch, size, offset,
                         HAIL_FOR_RECOVERY, NULL));
        TRY(file_write_at(journal->os, &journal->file, journal->batch, size, offset,
                          HAIL_FOR_RECOVERY));
        offset += size;
    }
    return file_sync(journal->os, &journal->file, HAIL_FOR_RECOVERY);
}

/* The crashed session may have had another alignment than ours, so its file is never direct. */
static int use_crashed_generation(struct journal *journal, uint64_t generation)
{
    TRY(file_close(journal->os, &journal->file));
    return generation_open(journal->os, journal_chain(journal), generation,
                           HAIL_OPEN_WRITE | HAIL_OPEN_NOFOLLOW, &journal->file);
}

int journal_start_after_crash(struct journal *journal, const struct journal_reader *reader)
{
    struct journal_mark end = reader->next_batch;
    journal_format(journal->shared, NULL, end.position);
    TRY(use_crashed_generation(journal, end.generation));
    TRY(rewrite_unconfirmed(journal, reader->confirmed_offset, end.file_offset));
    TRY(begin_generation(journal, end.generation + 1, end.position, end));
    TRY(use_crashed_generation(journal, end.generation));
    return resume(journal);
}

int journal_finish(struct journal *journal, bool seal)
{
    if (journal->shared->settings.is_off)
        return HAIL_OK;
    struct journal_mark end = journal_tail(journal)->end;
    TRY(generation_remove_stillborn(journal->os, journal_chain(journal), end.generation + 1));
    if (!seal)
        return HAIL_OK;
    TRY(resume(journal));
    TRY(write_seal(journal, &end, BATCH_SEAL_CLOSED));
    return file_resize(journal->os, &journal->file, end.file_offset);
}
