#include "engine/base/file.h"

#include "engine/handle.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

const char *hail_reason_name(hail_reason reason)
{
#define REASON_NAME(constant, name) [constant] = (name),
    static const char *const names[] = {HAIL_REASONS(REASON_NAME)};
    return (unsigned)reason < HAIL_REASON_COUNT ? names[reason] : "unknown";
}

static void count_io(hail_db *db, const struct file *file, const hail_io_event *event)
{
    bool of_journal = file->kind != HAIL_FILE_DATABASE;
    bool waits_for_disk = event->kind == HAIL_IO_SYNC || (file->flags & HAIL_OPEN_DSYNC) != 0;
    uint64_t bytes = event->result > 0 ? (uint64_t)event->result : 0;

    if (event->kind == HAIL_IO_READ)
        COUNT(db, read_ns, event->duration_ns);
    else if (of_journal && waits_for_disk)
        COUNT(db, journal_sync_ns, event->duration_ns);
    else if (of_journal)
        COUNT(db, journal_write_ns, event->duration_ns);
    else if (waits_for_disk)
        COUNT(db, database_sync_ns, event->duration_ns);
    else
        COUNT(db, database_write_ns, event->duration_ns);
    if (db->is_helper)
        COUNT(db, helper_io_ns, event->duration_ns);

    if (event->kind == HAIL_IO_WRITE && of_journal) {
        COUNT(db, journal_writes, 1);
        COUNT(db, journal_bytes_written, bytes);
    } else if (event->kind == HAIL_IO_WRITE) {
        COUNT(db, database_bytes_written, bytes);
    } else if (event->kind == HAIL_IO_SYNC && !of_journal) {
        COUNT(db, database_syncs, 1);
    }
}

static hail_io_event begin_io(hail_db *db, hail_io_kind kind, hail_reason reason, uint64_t offset,
                              uint64_t length)
{
    return (hail_io_event){
        .kind = kind, .reason = reason, .offset = offset, .length = length, .start_ns = now_ns(db)};
}

static void finish_io(hail_db *db, const struct file *file, hail_io_event *event)
{
    event->duration_ns = now_ns(db) - event->start_ns;
    event->file = file->kind;
    event->path = file->path;
    event->generation = file->generation;
    count_io(db, file, event);
    if (db->options.observer != NULL)
        db->options.observer(db->options.observer_context, event);
}

static int check(hail_db *db, const struct file *file, int64_t result, const char *action)
{
    return result < 0 ? fail_system(&db->error, result, action, file->path) : HAIL_OK;
}

static int open_with_mode(hail_db *db, struct file *file, const char *path, unsigned flags,
                          uint32_t mode)
{
    TRY(path_format(db, file->path, "%s", path));
    int descriptor = SYSTEM(db, open, path, flags, mode);
    if (descriptor == -EINVAL && (flags & HAIL_OPEN_DIRECT) != 0)
        return FAIL(db, HAIL_EUNSUPPORTED, "the filesystem of %s has no direct I/O", path);
    TRY(check(db, file, descriptor, (flags & HAIL_OPEN_NEW) != 0 ? "create" : "open"));
    file->is_open = true;
    file->descriptor = descriptor;
    file->flags = flags;

    int result = file_refresh_status(db, file);
    if (result == HAIL_OK && !file->status.is_regular)
        result = FAIL(db, HAIL_EFOREIGN, "%s is not a regular file", path);
    return result == HAIL_OK ? HAIL_OK : file_close_after(db, file, result);
}

int file_open(hail_db *db, struct file *file, const char *path, unsigned flags)
{
    return open_with_mode(db, file, path, flags, 0666);
}

int file_create_like_database(hail_db *db, struct file *file, const char *path, unsigned flags)
{
    TRY(file_refresh_status(db, &db->control));
    TRY(open_with_mode(db, file, path, flags | HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0600));
    return check(db, file, SYSTEM(db, grant, file->descriptor, &db->control.status.access),
                 "set the permissions of");
}

int file_close_after(hail_db *db, struct file *file, int result)
{
    if (!file->is_open)
        return result;
    file->is_open = false;
    int closed = SYSTEM(db, close, file->descriptor);
    return result != HAIL_OK ? result : check(db, file, closed, "close");
}

int file_close(hail_db *db, struct file *file)
{
    return file_close_after(db, file, HAIL_OK);
}

int file_refresh_status(hail_db *db, struct file *file)
{
    return check(db, file, SYSTEM(db, status, file->descriptor, &file->status), "examine");
}

int file_read(hail_db *db, struct file *file, void *data, size_t size, uint64_t offset,
              hail_reason reason, size_t *got)
{
    uint8_t *bytes = data;
    size_t done = 0;
    while (done < size) {
        hail_io_event event = begin_io(db, HAIL_IO_READ, reason, offset + done, size - done);
        event.result =
            SYSTEM(db, read, file->descriptor, bytes + done, size - done, offset + done, reason);
        finish_io(db, file, &event);
        if (event.result == -EINTR)
            continue;
        TRY(check(db, file, event.result, "read"));
        if (event.result == 0)
            break;
        done += (size_t)event.result;
    }
    memset(bytes + done, 0, size - done);
    if (got != NULL)
        *got = done;
    return HAIL_OK;
}

int file_write(hail_db *db, struct file *file, const void *data, size_t size, uint64_t offset,
               hail_reason reason)
{
    const uint8_t *bytes = data;
    /* A short write is no failure: the next call writes the rest, or gives the cause. */
    for (size_t done = 0; done < size;) {
        hail_io_event event = begin_io(db, HAIL_IO_WRITE, reason, offset + done, size - done);
        event.result =
            SYSTEM(db, write, file->descriptor, bytes + done, size - done, offset + done, reason);
        finish_io(db, file, &event);
        if (event.result == -EINTR)
            continue;
        TRY(check(db, file, event.result == 0 ? -EIO : event.result, "write"));
        done += (size_t)event.result;
    }
    return HAIL_OK;
}

int file_sync(hail_db *db, struct file *file, hail_reason reason)
{
    hail_io_event event = begin_io(db, HAIL_IO_SYNC, reason, 0, 0);
    event.result = SYSTEM(db, sync, file->descriptor, reason);
    finish_io(db, file, &event);
    return check(db, file, event.result, "sync");
}

int file_resize(hail_db *db, struct file *file, uint64_t size_bytes)
{
    return check(db, file, SYSTEM(db, resize, file->descriptor, size_bytes), "resize");
}

int file_allocate(hail_db *db, struct file *file, uint64_t offset, uint64_t size_bytes)
{
    int result = SYSTEM(db, allocate, file->descriptor, offset, size_bytes);
    if (result != -EOPNOTSUPP)
        return check(db, file, result, "extend");
    COUNT(db, preallocations_refused, 1);
    TRY(file_refresh_status(db, file));
    uint64_t end = offset + size_bytes;
    return file->status.size_bytes < end ? file_resize(db, file, end) : HAIL_OK;
}

int file_lock(hail_db *db, struct file *file, uint64_t byte)
{
    return check(db, file, SYSTEM(db, lock, file->descriptor, byte, HAIL_LOCK_WAIT), "lock");
}

int file_unlock_after(hail_db *db, struct file *file, uint64_t byte, int result)
{
    int unlocked = SYSTEM(db, lock, file->descriptor, byte, HAIL_LOCK_RELEASE);
    return result != HAIL_OK ? result : check(db, file, unlocked, "unlock");
}

int file_sync_name(hail_db *db, const char *path, hail_reason reason)
{
    struct file directory = {.kind = HAIL_FILE_DIRECTORY};
    path_split(path, directory.path);
    hail_io_event event = begin_io(db, HAIL_IO_SYNC, reason, 0, 0);
    event.result = SYSTEM(db, sync_directory, directory.path, reason);
    finish_io(db, &directory, &event);
    return check(db, &directory, event.result, "sync");
}

int file_remove(hail_db *db, const char *path)
{
    int result = SYSTEM(db, remove, path);
    return result == 0 || result == -ENOENT ? HAIL_OK
                                            : fail_system(&db->error, result, "remove", path);
}

int path_resolve(hail_db *db, const char *path, char *resolved)
{
    int result = SYSTEM(db, resolve, path, resolved);
    return result < 0 ? fail_system(&db->error, result, "open", path) : HAIL_OK;
}

int path_format(hail_db *db, char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        return FAIL(db, HAIL_ELIMIT, "the path is too long: %.200s...", path);
    return HAIL_OK;
}

const char *path_split(const char *path, char *directory)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL) {
        memcpy(directory, ".", sizeof ".");
        return path;
    }
    size_t length = min_u64(slash == path ? 1 : (size_t)(slash - path), PATH_MAX - 1);
    memcpy(directory, path, length);
    directory[length] = '\0';
    return slash + 1;
}
