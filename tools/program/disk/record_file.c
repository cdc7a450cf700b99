/* A record as a file of its own, so that a crash can be replayed after the run. All numbers are 64
 * bits wide and little-endian:
 *
 *     "cbrecord", version, number of events
 *     for each event: kind, disk, offset, bytes; and after those of a write, its data */
#include "tools/program/disk/record.h"

#include "workloads/support/number.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "cbrecord"
#define VERSION 1
#define LARGEST_WRITE_BYTES (64 * MIB)

static bool put_number(FILE *stream, uint64_t number)
{
    number = htole64(number);
    return fwrite(&number, sizeof number, 1, stream) == 1;
}

static bool get_number(FILE *stream, uint64_t *number)
{
    if (fread(number, sizeof *number, 1, stream) != 1)
        return false;
    *number = le64toh(*number);
    return true;
}

static bool put_event(FILE *stream, const struct record *record, const struct event *event)
{
    if (!put_number(stream, event->kind) || !put_number(stream, event->disk) ||
        !put_number(stream, event->offset) || !put_number(stream, event->bytes))
        return false;
    if (event->kind != EVENT_WRITE)
        return true;
    g_autofree void *data = g_malloc(event->bytes);
    errno = read_all_at(record_file(record), data, event->stored_at, event->bytes);
    return errno == 0 && fwrite(data, event->bytes, 1, stream) == 1;
}

bool record_save(const struct record *record, const char *path, struct failure *why)
{
    FILE *stream = fopen(path, "wxe");
    if (!stream)
        return failed_errno(why, "cannot create %s", path);
    uint64_t count = record_position(record);
    bool done =
        fputs(MAGIC, stream) >= 0 && put_number(stream, VERSION) && put_number(stream, count);
    for (uint64_t i = 0; done && i < count; i++)
        done = put_event(stream, record, record_event(record, i));
    if (!done)
        failure_set(why, errno, "cannot write %s", path);
    if (fclose(stream) != 0 && done)
        done = failed_errno(why, "cannot write %s", path);
    if (!done)
        unlink(path);
    return done;
}

static bool get_event(FILE *stream, struct event *event)
{
    uint64_t kind, disk;
    if (!get_number(stream, &kind) || !get_number(stream, &disk) ||
        !get_number(stream, &event->offset) || !get_number(stream, &event->bytes))
        return false;
    event->kind = (enum event_kind)kind;
    event->disk = (unsigned)disk;
    return kind <= EVENT_FLUSH && (event->offset | event->bytes) % DISK_SECTOR_BYTES == 0 &&
           event->offset < INT64_MAX && event->bytes < INT64_MAX - event->offset &&
           (kind != EVENT_WRITE || event->bytes <= LARGEST_WRITE_BYTES);
}

static bool load_event(FILE *stream, struct record *record, struct failure *why)
{
    struct event event = {0};
    if (!get_event(stream, &event))
        return failed(why, "it is damaged or cut short");
    size_t bytes = event.kind == EVENT_WRITE ? event.bytes : 0;
    void *data = g_malloc(bytes + 1); /* never NULL */
    bool done = (fread(data, 1, bytes, stream) == bytes || failed(why, "it is cut short")) &&
                (record_append(record, &event, data) == 0 || record_is_whole(record, why));
    g_free(data);
    return done;
}

static bool load_events(FILE *stream, struct record *record, struct failure *why)
{
    char magic[sizeof MAGIC - 1];
    uint64_t version, count;
    if (fread(magic, sizeof magic, 1, stream) != 1 || memcmp(magic, MAGIC, sizeof magic) != 0 ||
        !get_number(stream, &version) || !get_number(stream, &count))
        return failed(why, "it is not a record of writes");
    if (version != VERSION)
        return failed(why, "it is of version %s, and this program reads version %d",
                      format_count(version).text, VERSION);
    bool done = true;
    for (uint64_t i = 0; done && i < count; i++)
        done = load_event(stream, record, why);
    return done;
}

struct record *record_load(const char *path, const char *directory, struct failure *why)
{
    FILE *stream = fopen(path, "re");
    if (!stream) {
        failure_set(why, errno, "cannot open %s", path);
        return NULL;
    }
    struct record *record = record_create(directory, why);
    if (record && !load_events(stream, record, why)) {
        failure_prefix(why, "cannot read %s", path);
        g_clear_pointer(&record, record_free);
    }
    fclose(stream);
    return record;
}
