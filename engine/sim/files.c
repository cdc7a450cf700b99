/* The simulated machine's file calls: descriptors, locks, and what each call does to the disk. */
#include "engine/sim/call.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

/* Using a descriptor that is not the caller's is a fault that no test may overlook. */
static struct descriptor *descriptor_of(struct sim *sim, int file)
{
    if (file < 0 || (size_t)file >= sim->descriptors.count)
        abort();
    struct descriptor *descriptor = &sim->descriptors.items[file];
    if (descriptor->inode == NULL || descriptor->owner != sim->current->process)
        abort();
    return descriptor;
}

static bool is_directory(const char *path, size_t length)
{
    return (length == strlen(SIM_DIRECTORY) && strncmp(path, SIM_DIRECTORY, length) == 0) ||
           (length == strlen(SIM_OTHER_DIRECTORY) &&
            strncmp(path, SIM_OTHER_DIRECTORY, length) == 0);
}

static int check_new_name(const struct sim *sim, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (strlen(path) >= SIM_PATH_BYTES)
        return -ENAMETOOLONG;
    if (slash == NULL || !is_directory(path, (size_t)(slash - path)))
        return -ENOENT;
    return disk_find(&sim->disk, path) != NULL ? -EEXIST : 0;
}

static bool is_sync_of_epoch(struct sim *sim, hail_reason reason)
{
    if (reason == HAIL_FOR_EPOCH)
        sim->epoch_syncs_due = 3; /* its blocks, and each copy of the header */
    if (sim->epoch_syncs_due == 0)
        return false;
    sim->epoch_syncs_due--;
    return true;
}

static bool skips_sync(struct sim *sim, const char *path, hail_reason reason)
{
    unsigned applies = 0;
    if (file_kind_of(path) == HAIL_FILE_JOURNAL)
        applies = SIM_SKIP_JOURNAL_SYNCS |
                  (reason == HAIL_FOR_WRITE_AHEAD ? SIM_SKIP_WRITE_AHEAD_SYNCS : 0) |
                  (reason == HAIL_FOR_COMMIT ? SIM_SKIP_COMMIT_SYNCS : 0);
    else
        applies =
            SIM_SKIP_DATABASE_SYNCS | (is_sync_of_epoch(sim, reason) ? SIM_SKIP_EPOCH_SYNCS : 0);
    return (sim->settings.sabotage & applies) != 0 || call_meets(sim, SIM_POWER_CUT);
}

static void record_sync(struct sim *sim, const char *path, enum sim_action action,
                        hail_reason reason, bool is_skipped)
{
    size_t event = call_record(sim, path, (struct sim_event){.action = action, .reason = reason});
    if (is_skipped && event < sim->disk.log.count)
        sim->disk.log.items[event].fate = SIM_DROPPED;
}

/* ---- Descriptors and locks ---- */

static int add_descriptor(struct sim *sim, const char *path, unsigned flags)
{
    struct inode *inode = disk_find(&sim->disk, path);
    if (inode == NULL)
        return -ENOENT;
    size_t file = 0;
    while (file < sim->descriptors.count && sim->descriptors.items[file].inode != NULL)
        file++;
    if (file == sim->descriptors.count)
        LIST_ADD(&sim->descriptors, (struct descriptor){0});
    struct descriptor *descriptor = &sim->descriptors.items[file];
    *descriptor =
        (struct descriptor){.inode = inode, .owner = sim->current->process, .flags = flags};
    snprintf(descriptor->path, sizeof descriptor->path, "%s", path);
    inode->open_count++;
    return (int)file;
}

static int open_file(void *context, const char *path, unsigned flags, uint32_t mode)
{
    (void)mode;
    struct sim *sim = context;
    bool creates = (flags & HAIL_OPEN_NEW) != 0;
    int result = call_begin(sim, creates ? CALL_NEEDS_SPACE : CALL_PLAIN);
    if (result == 0 && creates)
        result = check_new_name(sim, path);
    if (result == 0 && creates)
        disk_create(&sim->disk, path,
                    call_record(sim, path, (struct sim_event){.action = SIM_CREATE}));
    return (int)call_end(sim, result == 0 ? add_descriptor(sim, path, flags) : result);
}

static void release_locks(struct sim *sim, int file, uint64_t first_byte, uint64_t last_byte)
{
    for (size_t i = sim->locks.count; i-- > 0;) {
        const struct byte_lock *lock = &sim->locks.items[i];
        if (lock->file == file && lock->byte >= first_byte && lock->byte <= last_byte)
            LIST_REMOVE(&sim->locks, i);
    }
    processes_wake(sim, &sim->locks);
}

static void drop_descriptor(struct sim *sim, int file)
{
    release_locks(sim, file, 0, UINT64_MAX);
    sim->descriptors.items[file].inode->open_count--;
    sim->descriptors.items[file].inode = NULL;
}

void files_close_all(struct sim *sim, const struct process *owner)
{
    for (size_t i = 0; i < sim->descriptors.count; i++) {
        if (sim->descriptors.items[i].inode != NULL && sim->descriptors.items[i].owner == owner)
            drop_descriptor(sim, (int)i);
    }
}

static int close_file(void *context, int file)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    if (sim_is_alive(sim) && descriptor_of(sim, file) != NULL) /* even a failed close closes */
        drop_descriptor(sim, file);
    return (int)call_end(sim, result);
}

static int is_locked(void *context, int file, uint64_t first_byte, uint64_t bytes)
{
    struct sim *sim = context;
    if (!sim_is_alive(sim))
        return -EIO;
    const struct inode *inode = descriptor_of(sim, file)->inode;
    for (size_t i = 0; i < sim->locks.count; i++) {
        const struct byte_lock *lock = &sim->locks.items[i];
        if (lock->file != file && sim->descriptors.items[lock->file].inode == inode &&
            lock->byte >= first_byte && lock->byte - first_byte < bytes)
            return 1;
    }
    return 0;
}

static int take_lock(struct sim *sim, int file, uint64_t byte, bool waits)
{
    int locked = 0;
    while ((locked = is_locked(sim, file, byte, 1)) == 1 && waits)
        process_await(sim, &sim->locks, 100 * NS_PER_MS);
    if (locked != 0)
        return locked == 1 ? -EAGAIN : locked;
    struct byte_lock lock = {file, byte};
    LIST_ADD(&sim->locks, lock);
    return 0;
}

static int lock_byte(void *context, int file, uint64_t byte, enum hail_lock_action action)
{
    struct sim *sim = context;
    int result = (int)call_end(sim, call_begin(sim, CALL_PLAIN));
    if (result != 0)
        return result;
    if (action != HAIL_LOCK_RELEASE)
        return take_lock(sim, file, byte, action == HAIL_LOCK_WAIT);
    release_locks(sim, file, byte, byte);
    return 0;
}

static int file_status(void *context, int file, struct hail_file_status *status)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    if (result == 0) {
        const struct inode *inode = descriptor_of(sim, file)->inode;
        *status = (struct hail_file_status){
            .size_bytes = inode->cached.size_bytes,
            .device = 1,
            .inode = inode->number,
            .fs_block_bytes = sim->settings.fs_block_bytes,
            .direct_alignment_bytes = sim->settings.direct_alignment_bytes,
            .is_regular = true,
            .access = {.mode = 0644},
        };
    }
    return (int)call_end(sim, result);
}

static int grant(void *context, int file, const struct hail_access *access)
{
    (void)file;
    (void)access;
    return (int)call_end(context, call_begin(context, CALL_PLAIN));
}

/* ---- Bytes ---- */

/* What a read or write must be a multiple of; 0 if this one is not. */
static size_t transfer_unit(struct sim *sim, int file, const void *data, size_t size,
                            uint64_t offset)
{
    if ((descriptor_of(sim, file)->flags & HAIL_OPEN_DIRECT) == 0)
        return 1;
    size_t unit = sim->settings.direct_alignment_bytes;
    return ((uintptr_t)data | size | offset) % unit == 0 ? unit : 0;
}

static int64_t read_file(void *context, int file, void *data, size_t size, uint64_t offset,
                         hail_reason reason)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    size_t unit = result == 0 ? transfer_unit(sim, file, data, size, offset) : 0;
    if (unit == 0)
        return call_end(sim, result != 0 ? result : -EINVAL);
    if (call_meets(sim, SIM_SHORT_CALLS) && (size = call_shorten(sim, size, unit)) == 0)
        return call_end(sim, -EINTR);

    const struct descriptor *descriptor = descriptor_of(sim, file);
    const struct sparse *cached = &descriptor->inode->cached;
    size = offset < cached->size_bytes ? min_u64(size, cached->size_bytes - offset) : 0;
    sparse_read(cached, data, size, offset);
    struct sim_event event = {
        .action = SIM_READ, .offset = offset, .length = size, .reason = reason};
    call_record(sim, descriptor->path, event);
    return call_end(sim, (int64_t)size);
}

static int64_t write_file(void *context, int file, const void *data, size_t size, uint64_t offset,
                          hail_reason reason)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_NEEDS_SPACE);
    if (!sim_is_alive(sim))
        return result;
    const struct descriptor *descriptor = descriptor_of(sim, file);
    size_t unit = transfer_unit(sim, file, data, size, offset);
    if (unit == 0 || (descriptor->flags & HAIL_OPEN_WRITE) == 0)
        return call_end(sim, unit == 0 ? -EINVAL : -EBADF);

    if (result != 0 || call_meets(sim, SIM_SHORT_CALLS))
        size = call_shorten(sim, size, unit);
    else if (call_is_fatal(sim) && !call_meets(sim, SIM_POWER_CUT))
        size = call_shorten(sim, size, max_u64(unit, SIM_SECTOR_BYTES));
    if (size == 0)
        return call_end(sim, result != 0 ? result : -EINTR);

    struct sim_event event = {
        .action = SIM_WRITE, .offset = offset, .length = size, .reason = reason};
    disk_write(&sim->disk, descriptor->inode, (hail_bytes){data, size}, offset,
               call_record(sim, descriptor->path, event));
    sim->now_ns += size * sim->settings.write_ns_per_kib / 1024;
    if (result == 0 && (descriptor->flags & HAIL_OPEN_DSYNC) != 0 &&
        !skips_sync(sim, descriptor->path, reason))
        disk_sync_last_write(&sim->disk, descriptor->inode);
    return call_end(sim, result != 0 ? result : (int64_t)size);
}

/* A ring has no state here. It makes a batch's calls one by one, in an order of its own. */
static int ring_open(void *context, uint32_t depth, int locked_file, void **ring)
{
    (void)depth;
    (void)locked_file;
    struct sim *sim = context;
    /* The host outlives its death, and would wait for ever for threads that did not. */
    if (sim->settings.no_io_uring && sim->current->process != &sim->host)
        return -EPERM;
    *ring = sim;
    return 0;
}

static int ring_run(void *context, void *ring, const struct hail_batch *batch)
{
    struct sim *sim = ring;
    uint64_t first = dice_below(&sim->dice, batch->count);
    uint64_t stride = dice_percent(&sim->dice, 50) ? 1 : batch->count - 1;
    for (uint64_t i = 0; i < batch->count; i++) {
        struct hail_transfer *it = &batch->transfers[(first + i * stride) % batch->count];
        it->result =
            batch->kind == HAIL_IO_READ
                ? read_file(context, batch->file, it->data, it->size, it->offset, batch->reason)
                : write_file(context, batch->file, it->data, it->size, it->offset, batch->reason);
    }
    return 0;
}

static int ring_close(void *context, void *ring)
{
    (void)context;
    (void)ring;
    return 0;
}

static int sync_file(void *context, int file, hail_reason reason)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_SYNC);
    if (!sim_is_alive(sim))
        return result;
    const struct descriptor *descriptor = descriptor_of(sim, file);
    bool is_skipped = skips_sync(sim, descriptor->path, reason);
    record_sync(sim, descriptor->path, SIM_SYNC, reason, is_skipped);
    sim->now_ns += is_skipped ? 0 : sim->settings.sync_ns;
    /*
     * A block that the kernel loses and then serves in its old state, before anyone has been told,
     * would deceive any engine. So the database's lost pages stay until the machine restarts.
     */
    if (result != 0)
        disk_fail_sync(&sim->disk, descriptor->inode,
                       file_kind_of(descriptor->path) == HAIL_FILE_JOURNAL);
    else if (!is_skipped)
        disk_sync(&sim->disk, descriptor->inode);
    return (int)call_end(sim, result);
}

static void set_size(struct sim *sim, int file, uint64_t size_bytes)
{
    const struct descriptor *descriptor = descriptor_of(sim, file);
    struct sim_event event = {.action = SIM_RESIZE, .length = size_bytes};
    disk_resize(descriptor->inode, size_bytes, call_record(sim, descriptor->path, event));
}

static int resize_file(void *context, int file, uint64_t size_bytes)
{
    int result = call_begin(context, CALL_PLAIN);
    if (result == 0)
        set_size(context, file, size_bytes);
    return (int)call_end(context, result);
}

static int allocate_file(void *context, int file, uint64_t offset, uint64_t size_bytes)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_NEEDS_SPACE);
    if (result == 0 && sim->settings.no_fallocate)
        result = -EOPNOTSUPP;
    if (result == 0 && sim->database_space_bytes > 0 &&
        file_kind_of(descriptor_of(sim, file)->path) == HAIL_FILE_DATABASE &&
        offset + size_bytes > sim->database_space_bytes)
        result = -ENOSPC;
    if (result == 0 && offset + size_bytes > descriptor_of(sim, file)->inode->cached.size_bytes)
        set_size(sim, file, offset + size_bytes);
    return (int)call_end(sim, result);
}

/* ---- Names ---- */

static int resolve_path(void *context, const char *path, char *resolved)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    if (result == 0 && !is_directory(path, strlen(path)) && disk_find(&sim->disk, path) == NULL)
        result = -ENOENT;
    if (result == 0)
        snprintf(resolved, PATH_MAX, "%s", path);
    return (int)call_end(sim, result);
}

static int rename_file(void *context, const char *from, const char *to)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_NEEDS_SPACE);
    if (result == 0)
        result = disk_find(&sim->disk, from) == NULL ? -ENOENT : check_new_name(sim, to);
    if (result == 0)
        disk_rename(&sim->disk, from, to,
                    call_record(sim, to, (struct sim_event){.action = SIM_RENAME}));
    return (int)call_end(sim, result);
}

static int remove_file(void *context, const char *path)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    if (result == 0 && disk_find(&sim->disk, path) == NULL)
        result = -ENOENT;
    if (result == 0)
        disk_rename(&sim->disk, path, "",
                    call_record(sim, path, (struct sim_event){.action = SIM_REMOVE}));
    return (int)call_end(sim, result);
}

static int sync_directory(void *context, const char *path, hail_reason reason)
{
    struct sim *sim = context;
    int result = call_begin(sim, CALL_PLAIN);
    if (result == 0 && !is_directory(path, strlen(path)))
        result = -ENOENT;
    if (result != 0)
        return (int)call_end(sim, result);
    bool is_skipped =
        (sim->settings.sabotage & SIM_SKIP_DIRECTORY_SYNCS) != 0 || call_meets(sim, SIM_POWER_CUT);
    record_sync(sim, path, SIM_SYNC_DIRECTORY, reason, is_skipped);
    sim->now_ns += is_skipped ? 0 : sim->settings.sync_ns;
    if (!is_skipped)
        disk_sync_directory(&sim->disk, path);
    return (int)call_end(sim, 0);
}

void files_install(struct hail_system *system)
{
    system->open = open_file;
    system->close = close_file;
    system->status = file_status;
    system->read = read_file;
    system->write = write_file;
    system->ring_open = ring_open;
    system->ring_run = ring_run;
    system->ring_close = ring_close;
    system->sync = sync_file;
    system->resize = resize_file;
    system->allocate = allocate_file;
    system->grant = grant;
    system->resolve = resolve_path;
    system->rename = rename_file;
    system->remove = remove_file;
    system->sync_directory = sync_directory;
    system->lock = lock_byte;
    system->is_locked = is_locked;
}
