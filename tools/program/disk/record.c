/* The events are an array in shared memory, and the data of the writes lies end to end in a file.
 * Each disk's server takes its places in both with an atomic addition, so none waits for another.
 */
#include "tools/program/disk/record.h"

#include "tools/program/machine/filesystem.h"
#include "workloads/support/child.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    MOST_EVENTS = 1 << 22
};

/* Only the pages that are used take memory. */
struct shared_part {
    _Atomic uint64_t count, stored_bytes;
    _Atomic int error;
    struct event events[MOST_EVENTS];
};

struct record {
    struct shared_part *shared;
    int file;
    char *directory;
};

struct record *record_create(const char *directory, struct failure *why)
{
    int file = filesystem_open_nameless(directory);
    if (file < 0) {
        failure_set(why, errno, "cannot keep a record of writes in %s", directory);
        return NULL;
    }
    struct record *record = g_new(struct record, 1);
    *record = (struct record){shared_memory_create(sizeof *record->shared, why), file,
                              g_strdup(directory)};
    if (!record->shared)
        g_clear_pointer(&record, record_free);
    return record;
}

void record_free(struct record *record)
{
    if (!record)
        return;
    shared_memory_release(record->shared, sizeof *record->shared);
    close(record->file);
    g_free(record->directory);
    g_free(record);
}

uint64_t record_position(const struct record *record)
{
    uint64_t count = record->shared->count;
    return MIN(count, (uint64_t)MOST_EVENTS);
}

bool record_is_whole(const struct record *record, struct failure *why)
{
    errno = record->shared->error;
    return errno == 0 ||
           failed_errno(why, "cannot keep the record of writes in %s", record->directory);
}

const struct event *record_event(const struct record *record, uint64_t index)
{
    return &record->shared->events[index];
}

static int store_data(struct record *record, struct event *event, const void *data)
{
    event->stored_at = atomic_fetch_add(&record->shared->stored_bytes, event->bytes);
    if (event->stored_at + event->bytes > RECORD_MOST_BYTES)
        return EFBIG;
    return write_all_at(record->file, data, event->stored_at, event->bytes);
}

static int store_event(struct record *record, const struct event *event)
{
    uint64_t index = atomic_fetch_add(&record->shared->count, 1);
    if (index >= MOST_EVENTS)
        return EFBIG;
    record->shared->events[index] = *event;
    return 0;
}

int record_append(struct record *record, struct event *event, const void *data)
{
    int error = event->kind == EVENT_WRITE ? store_data(record, event, data) : 0;
    if (error == 0)
        error = store_event(record, event);
    if (error != 0)
        record->shared->error = error;
    return error;
}

int record_file(const struct record *record)
{
    return record->file;
}

const char *record_directory(const struct record *record)
{
    return record->directory;
}
