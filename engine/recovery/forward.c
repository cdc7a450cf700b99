#include "engine/recovery/forward.h"

#include "engine/epoch/lineage.h"
#include "engine/recovery/replay.h"
#include "engine/recovery/shortage.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

struct original {
    char path[PATH_MAX];
    struct chain chain;
    uint64_t known_position;   /* its journal once reached this far; 0 if we cannot tell */
    uint64_t known_generation; /* and had this one; 0 likewise */
};

/* The original may be lost, but its directory must be there. */
static int resolve_original(struct os *os, const char *path, char *resolved)
{
    if (path_resolve(os, path, resolved) == HAIL_OK)
        return HAIL_OK;
    char directory[PATH_MAX];
    char resolved_directory[PATH_MAX];
    const char *name = path_split(path, directory);
    if (path_resolve(os, directory, resolved_directory) != HAIL_OK)
        return path_format(os, resolved, "%s", path);
    return path_format(os, resolved, "%s/%s", resolved_directory, name);
}

/*
 * A journal that was closed and one whose later generations are missing end alike. Only the
 * original's header can tell them apart, if it can be read: it is no failure if it cannot. We ask
 * before the replay, since an original that is still in use goes on growing.
 */
static void ask_original(struct os *os, struct original *original)
{
    struct file file = {.kind = HAIL_FILE_DATABASE};
    struct header header = {0};
    int result = file_open(os, &file, original->path, 0);
    if (result == HAIL_OK)
        result = header_read(os, &file, &header);
    if (file_close_after(os, &file, result) != HAIL_OK || header.chain != original->chain.id)
        return;
    original->known_position = header.checkpoint.position;
    if (header.is_open && header.journal_mode != HAIL_JOURNAL_OFF)
        original->known_generation = header.checkpoint.mark.generation;
}

struct time_text {
    char text[sizeof "-9223372036-12-31T23:59:59.999999Z"];
};

static struct time_text describe_time(int64_t time_ns)
{
    const int64_t ns_per_second = 1000 * NS_PER_MS;
    struct time_text described = {"an unknown time"};
    time_t seconds = time_ns / ns_per_second;
    struct tm utc;
    if (time_ns > 0 && gmtime_r(&seconds, &utc) != NULL) {
        size_t length = strftime(described.text, sizeof described.text, "%FT%T", &utc);
        (void)snprintf(described.text + length, sizeof described.text - length, ".%06uZ",
                       (unsigned)(time_ns % ns_per_second / 1000));
    }
    return described;
}

/* Replay only goes forward, so a backup that is past the limit would not hold what was asked for.
 */
static int check_not_past_limit(struct epoch *epoch, const struct replay *replay)
{
    const char *path = epoch->member->file->path;
    hail_recovery_limit limit = replay->limit;
    if (limit.position != 0 && limit.position < replay->reached.position)
        return FAIL(epoch->os, HAIL_EINVAL, "%s is already at position %" PRIu64 ", past %" PRIu64,
                    path, replay->reached.position, limit.position);
    if (limit.time_ns != 0 && limit.time_ns < replay->report->last_time_ns)
        return FAIL(epoch->os, HAIL_EINVAL,
                    "%s holds the database as of %s, which is later than the time asked for; use "
                    "an earlier backup",
                    path, describe_time(replay->report->last_time_ns).text);
    return HAIL_OK;
}

static int check_nothing_is_missing(struct epoch *epoch, const struct original *original,
                                    const struct replay *replay)
{
    uint64_t last_read = replay->reader->generation.generation;
    bool is_whole = replay->reader->position >= original->known_position;
    if (is_whole && original->known_generation > last_read)
        TRY(generation_exists(epoch->os, &original->chain, original->known_generation, &is_whole));
    if (is_whole || !replay->met_end_of_journal)
        return HAIL_OK;
    return FAIL(epoch->os, HAIL_ENOJOURNAL,
                "%s was rolled forward only to position %" PRIu64 ", written at %s: %s went on "
                "further, but its journal after generation %" PRIu64 " is missing",
                epoch->member->file->path, replay->report->last_position,
                describe_time(replay->report->last_time_ns).text, original->path, last_read);
}

static int replay_in_session(struct epoch *epoch, const struct original *original,
                             struct replay *replay)
{
    struct header *header = epoch_header(epoch);
    hail_recovery_report *report = replay->report;
    TRY(replay_skip_applied(replay));
    TRY(check_not_past_limit(epoch, replay));
    if (header->origin.chain == 0) /* a plain copy of a closed database becomes a backup here */
        TRY(lineage_start_chain(epoch));

    TRY(lineage_open_database(epoch, HAIL_JOURNAL_BEFORE, false, NULL));
    int result = replay_updates(replay);
    report->generations_read = replay->reader->generations_read;
    report->journal_bytes_read = replay->reader->bytes_read;
    TRY(result);
    header->origin = replay->reached;
    TRY(epoch_close_database(epoch));
    report->recovered = report->transactions_redone > 0;
    return check_nothing_is_missing(epoch, original, replay);
}

int recover_forward(struct epoch *epoch, const char *original_path, const char *directory,
                    hail_recovery_limit limit, hail_recovery_report *report)
{
    struct os *os = epoch->os;
    const char *path = epoch->member->file->path;
    struct original original = {.known_position = 0};
    TRY(resolve_original(os, original_path, original.path));
    bool in_originals_place = strcmp(original.path, path) == 0;
    struct header header = *epoch_header(epoch);
    if (header.origin.chain == 0 && !lineage_file_has_moved(epoch) && !in_originals_place)
        return FAIL(os, HAIL_EINVAL, "%s is not a backup, or has been updated since it was made",
                    path);

    lineage_remember_origin(&header);
    struct journal_reader reader;
    struct replay replay = {epoch->tree, &reader, limit, header.origin, report, false};
    report->last_time_ns = header.origin_time_ns;
    TRY(check_not_past_limit(epoch, &replay));
    TRY(chain_locate(os, original.path,
                     directory != NULL ? directory : header.origin_journal_directory,
                     header.origin.chain, &original.chain));
    if (!in_originals_place)
        ask_original(os, &original);

    int result = reader_open(&reader, os, &original.chain, header.origin.mark);
    if (result == HAIL_OK)
        result = replay_in_session(epoch, &original, &replay);
    result = reader_close(&reader, result);
    return result == HAIL_ENOSPC ? explain_shortage(epoch, &original.chain, header.origin.mark,
                                                    report->updates_redone)
                                 : result;
}
