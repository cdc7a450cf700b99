#include "engine/os/file.h"

#include <errno.h>

const char *hail_reason_name(hail_reason reason)
{
#define REASON_NAME(constant, name) [constant] = (name),
    static const char *const names[] = {HAIL_REASONS(REASON_NAME)};
    return (unsigned)reason < HAIL_REASON_COUNT ? names[reason] : "unknown";
}

static void count_time(struct os *os, const struct file *file, hail_io_kind kind, uint64_t spent_ns)
{
    bool of_journal = file->kind != HAIL_FILE_DATABASE;
    bool waits_for_disk = kind == HAIL_IO_SYNC || (file->flags & HAIL_OPEN_DSYNC) != 0;
    if (kind == HAIL_IO_READ)
        COUNT(os, read_ns, spent_ns);
    else if (of_journal && waits_for_disk)
        COUNT(os, journal_sync_ns, spent_ns);
    else if (of_journal)
        COUNT(os, journal_write_ns, spent_ns);
    else if (waits_for_disk)
        COUNT(os, database_sync_ns, spent_ns);
    else
        COUNT(os, database_write_ns, spent_ns);
    if (os->is_helper)
        COUNT(os, helper_io_ns, spent_ns);
}

static void count_and_show(struct os *os, const struct file *file, hail_io_event *event)
{
    bool of_journal = file->kind != HAIL_FILE_DATABASE;
    uint64_t bytes = event->result > 0 ? (uint64_t)event->result : 0;
    if (event->kind == HAIL_IO_WRITE && of_journal) {
        COUNT(os, journal_writes, 1);
        COUNT(os, journal_bytes_written, bytes);
    } else if (event->kind == HAIL_IO_WRITE) {
        COUNT(os, database_bytes_written, bytes);
    } else if (event->kind == HAIL_IO_SYNC && !of_journal) {
        COUNT(os, database_syncs, 1);
    }

    event->file = file->kind;
    event->path = file->path;
    event->generation = file->generation;
    if (os->observer != NULL)
        os->observer(os->observer_context, event);
}

static hail_io_event begin_io(struct os *os, hail_io_kind kind, hail_reason reason, uint64_t offset,
                              uint64_t length)
{
    return (hail_io_event){
        .kind = kind, .reason = reason, .offset = offset, .length = length, .start_ns = now_ns(os)};
}

static void finish_io(struct os *os, const struct file *file, hail_io_event *event)
{
    event->duration_ns = now_ns(os) - event->start_ns;
    count_time(os, file, event->kind, event->duration_ns);
    count_and_show(os, file, event);
}

void file_note_batch(struct os *os, const struct file *file, const struct hail_batch *batch,
                     uint64_t start_ns)
{
    hail_io_event event = {.kind = batch->kind,
                           .reason = batch->reason,
                           .start_ns = start_ns,
                           .duration_ns = now_ns(os) - start_ns};
    count_time(os, file, event.kind, event.duration_ns);
    for (uint32_t i = 0; i < batch->count; i++) {
        event.offset = batch->transfers[i].offset;
        event.length = batch->transfers[i].size;
        event.result = batch->transfers[i].result;
        count_and_show(os, file, &event);
    }
}

static int check(struct os *os, const struct file *file, int64_t result, const char *action)
{
    return result < 0 ? fail_system(&os->error, result, action, file->path) : HAIL_OK;
}

static int open_with_mode(struct os *os, struct file *file, const char *path, unsigned flags,
                          uint32_t mode)
{
    TRY(path_format(os, file->path, "%s", path));
    int descriptor = SYSTEM(os, open, path, flags, mode);
    if (descriptor == -EINVAL && (flags & HAIL_OPEN_DIRECT) != 0)
        return FAIL(os, HAIL_EUNSUPPORTED, "the filesystem of %s has no direct I/O", path);
    TRY(check(os, file, descriptor, (flags & HAIL_OPEN_NEW) != 0 ? "create" : "open"));
    file->is_open = true;
    file->descriptor = descriptor;
    file->flags = flags;

    int result = file_refresh_status(os, file);
    if (result == HAIL_OK && !file->status.is_regular)
        result = FAIL(os, HAIL_EFOREIGN, "%s is not a regular file", path);
    return result == HAIL_OK ? HAIL_OK : file_close_after(os, file, result);
}

int file_open(struct os *os, struct file *file, const char *path, unsigned flags)
{
    return open_with_mode(os, file, path, flags, 0666);
}

int file_create_like(struct os *os, struct file *file, const char *path, unsigned flags,
                     struct file *model)
{
    TRY(file_refresh_status(os, model));
    TRY(open_with_mode(os, file, path, flags | HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0600));
    return check(os, file, SYSTEM(os, grant, file->descriptor, &model->status.access),
                 "set the permissions of");
}

int file_close_after(struct os *os, struct file *file, int result)
{
    if (!file->is_open)
        return result;
    file->is_open = false;
    int closed = SYSTEM(os, close, file->descriptor);
    return result != HAIL_OK ? result : check(os, file, closed, "close");
}

int file_close(struct os *os, struct file *file)
{
    return file_close_after(os, file, HAIL_OK);
}

int file_refresh_status(struct os *os, struct file *file)
{
    return check(os, file, SYSTEM(os, status, file->descriptor, &file->status), "examine");
}

int file_read_at(struct os *os, struct file *file, void *data, size_t size, uint64_t offset,
                 hail_reason reason, size_t *got)
{
    uint8_t *bytes = data;
    size_t done = 0;
    while (done < size) {
        hail_io_event event = begin_io(os, HAIL_IO_READ, reason, offset + done, size - done);
        event.result =
            SYSTEM(os, read, file->descriptor, bytes + done, size - done, offset + done, reason);
        finish_io(os, file, &event);
        if (event.result == -EINTR)
            continue;
        TRY(check(os, file, event.result, "read"));
        if (event.result == 0)
            break;
        done += (size_t)event.result;
    }
    memset(bytes + done, 0, size - done);
    if (got != NULL)
        *got = done;
    return HAIL_OK;
}

int file_write_at(struct os *os, struct file *file, const void *data, size_t size, uint64_t offset,
                  hail_reason reason)
{
    const uint8_t *bytes = data;
    /* A short write is no failure: the next call writes the rest, or gives the cause. */
    for (size_t done = 0; done < size;) {
        hail_io_event event = begin_io(os, HAIL_IO_WRITE, reason, offset + done, size - done);
        event.result =
            SYSTEM(os, write, file->descriptor, bytes + done, size - done, offset + done, reason);
        finish_io(os, file, &event);
        if (event.result == -EINTR)
            continue;
        TRY(check(os, file, event.result == 0 ? -EIO : event.result, "write"));
        done += (size_t)event.result;
    }
    return HAIL_OK;
}

int file_sync(struct os *os, struct file *file, hail_reason reason)
{
    hail_io_event event = begin_io(os, HAIL_IO_SYNC, reason, 0, 0);
    event.result = SYSTEM(os, sync, file->descriptor, reason);
    finish_io(os, file, &event);
    return check(os, file, event.result, "sync");
}

int file_resize(struct os *os, struct file *file, uint64_t size_bytes)
{
    return check(os, file, SYSTEM(os, resize, file->descriptor, size_bytes), "resize");
}

int file_allocate(struct os *os, struct file *file, uint64_t offset, uint64_t size_bytes)
{
    int result = SYSTEM(os, allocate, file->descriptor, offset, size_bytes);
    if (result != -EOPNOTSUPP)
        return check(os, file, result, "extend");
    COUNT(os, preallocations_refused, 1);
    TRY(file_refresh_status(os, file));
    uint64_t end = offset + size_bytes;
    return file->status.size_bytes < end ? file_resize(os, file, end) : HAIL_OK;
}

int file_lock(struct os *os, struct file *file, uint64_t byte)
{
    return check(os, file, SYSTEM(os, lock, file->descriptor, byte, HAIL_LOCK_WAIT), "lock");
}

int file_unlock_after(struct os *os, struct file *file, uint64_t byte, int result)
{
    int unlocked = SYSTEM(os, lock, file->descriptor, byte, HAIL_LOCK_RELEASE);
    return result != HAIL_OK ? result : check(os, file, unlocked, "unlock");
}

int file_is_locked(struct os *os, struct file *file, uint64_t first_byte, uint64_t bytes,
                   bool *locked)
{
    int answer = SYSTEM(os, is_locked, file->descriptor, first_byte, bytes);
    *locked = answer != 0;
    return check(os, file, answer, "test the locks of");
}

int file_sync_name(struct os *os, const char *path, hail_reason reason)
{
    struct file directory = {.kind = HAIL_FILE_DIRECTORY};
    path_split(path, directory.path);
    hail_io_event event = begin_io(os, HAIL_IO_SYNC, reason, 0, 0);
    event.result = SYSTEM(os, sync_directory, directory.path, reason);
    finish_io(os, &directory, &event);
    return check(os, &directory, event.result, "sync");
}

int file_remove(struct os *os, const char *path)
{
    int result = SYSTEM(os, remove, path);
    return result == 0 || result == -ENOENT ? HAIL_OK
                                            : fail_system(&os->error, result, "remove", path);
}
