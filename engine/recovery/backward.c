#include "engine/recovery/backward.h"

#include "engine/epoch/lineage.h"
#include "engine/journal/writer.h"
#include "engine/recovery/replay.h"
#include "engine/recovery/restore.h"
#include "engine/recovery/shortage.h"

static int find_journal(struct epoch *epoch, const char *directory)
{
    struct header *header = epoch_header(epoch);
    bool may_be_anothers = header->journal_directory[0] != '\0' && lineage_file_has_moved(epoch);
    if (directory == NULL && may_be_anothers)
        return FAIL(epoch->os, HAIL_ENOJOURNAL,
                    "%s was copied or moved after a crash, so the journal in %s may be another "
                    "database's; name the journal directory to recover from it",
                    epoch->member->file->path, header->journal_directory);
    TRY(lineage_locate_journal(epoch));
    if (directory == NULL)
        return HAIL_OK;

    /* The directory may be meant for the new session, with the old journal still where it was. */
    bool still_there = false;
    TRY(generation_exists(epoch->os, journal_chain(epoch->journal),
                          header->checkpoint.mark.generation, &still_there));
    if (still_there && may_be_anothers)
        header->journal_keep = true; /* if we are a copy, the original needs it too */
    return still_there ? HAIL_OK : lineage_set_directory(epoch, directory);
}

static int open_at_epoch(struct epoch *epoch, struct journal_reader *reader)
{
    return reader_open(reader, epoch->os, journal_chain(epoch->journal),
                       epoch_header(epoch)->checkpoint.mark);
}

static int read_to_end(struct journal_reader *reader, uint64_t durable_position)
{
    int result = HAIL_OK;
    for (struct record record; result == HAIL_OK;)
        result = reader_next(reader, &record);
    if (result != HAIL_END_OF_JOURNAL)
        return result;
    return reader->position < durable_position ? reader_reject_end(reader) : HAIL_OK;
}

/*
 * The write-ahead rule holds for recovery too. After a kill, the journal's end may be only in the
 * page cache. If we restored a block from an image there and the power then failed, the block could
 * be torn and its image gone. The header may likewise be only in the cache, or have one copy torn.
 */
static int make_journal_durable(struct epoch *epoch, hail_recovery_report *report)
{
    struct journal_reader reader;
    int result = open_at_epoch(epoch, &reader);
    if (result == HAIL_OK)
        result = read_to_end(&reader, epoch_header(epoch)->checkpoint.position);
    if (result == HAIL_OK)
        result = epoch_write_header(epoch);
    if (result == HAIL_OK)
        result = journal_start_after_crash(epoch->journal, &reader);
    report->generations_read = reader.generations_read;
    report->journal_bytes_read = reader.bytes_read;
    NOTE(epoch->os, NOTE_JOURNAL_READ, 0);
    return reader_close(&reader, result);
}

static int restore_epoch(struct epoch *epoch, hail_recovery_report *report)
{
    struct restoration restoration;
    int result = restoration_begin(&restoration, &epoch->pool->queue, epoch_header(epoch),
                                   &epoch->pool->file, HAIL_FOR_RECOVERY);
    if (result == HAIL_OK) {
        struct journal_reader reader;
        result = open_at_epoch(epoch, &reader);
        if (result == HAIL_OK)
            result = restore_before_images(&restoration, &reader, journal_end(epoch->journal));
        result = reader_close(&reader, result);
    }
    restoration_end(&restoration);
    report->blocks_restored = restoration.blocks_restored;
    report->torn_blocks_mended = restoration.torn_blocks_mended;
    return result;
}

/* It stops where the crashed session did, and does not go on into its own records. */
static int replay_since_epoch(struct epoch *epoch, hail_recovery_report *report)
{
    struct header *header = epoch_header(epoch);
    struct journal_reader reader;
    struct replay replay = {.tree = epoch->tree,
                            .reader = &reader,
                            .limit.position = journal_end(epoch->journal),
                            .reached.position = header->checkpoint.position,
                            .report = report};
    int result = open_at_epoch(epoch, &reader);
    if (result == HAIL_OK)
        result = replay_skip_applied(&replay);
    if (result == HAIL_OK && replay.limit.position > replay.reached.position)
        result = replay_updates(&replay);
    if (report->last_position != report->first_position) /* so it is no longer a mere copy */
        header->origin = (struct origin){0};
    return reader_close(&reader, result);
}

int recover_backward(struct epoch *epoch, const char *directory, hail_recovery_report *report)
{
    struct journal_mark mark = epoch_header(epoch)->checkpoint.mark;
    epoch_set_journal_mode(epoch, HAIL_JOURNAL_BEFORE);
    TRY(find_journal(epoch, directory));
    int result = make_journal_durable(epoch, report);
    if (result == HAIL_OK)
        result = restore_epoch(epoch, report);
    if (result == HAIL_OK)
        result = replay_since_epoch(epoch, report);
    if (result == HAIL_OK)
        result = epoch_close_database(epoch);
    if (result == HAIL_ENOSPC)
        return explain_shortage(epoch, journal_chain(epoch->journal), mark, report->updates_redone);
    report->recovered = result == HAIL_OK;
    return result;
}
