/* Three things put the old limits back: the run itself, its guardian if the run is killed, and the
 * next run if both are. All work from one record, written before anything changes and locked for
 * as long as the change lasts. */
#include "tools/program/machine/dirty_limits.h"

#include "tools/program/machine/guardian.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORD_NAME "dirty-limits"
#define RECORD_VERSION 1

/* A limit is either a ratio or a number of bytes: setting one makes the kernel zero the other, and
 * it refuses 0 bytes. So the ratios come first, and only what still differs is written. */
static const char *const limit_names[] = {"dirty_ratio", "dirty_background_ratio", "dirty_bytes",
                                          "dirty_background_bytes"};
enum {
    LIMIT_COUNT = G_N_ELEMENTS(limit_names)
};

struct dirty_limits {
    int record;
    struct guardian guardian;
};

static const char *vm_directory_or(const char *real)
{
    const char *imitation = getenv("COLLATZBENCH_VM_DIRECTORY");
    return imitation && *imitation ? imitation : real;
}

static const char *settings_directory(void)
{
    return vm_directory_or("/proc/sys/vm");
}

static char *record_path(void)
{
    return g_build_filename(vm_directory_or(STATE_DIRECTORY), RECORD_NAME, NULL);
}

/* A record from before the last boot describes limits that the boot has already reset. */
static char *record_heading(void)
{
    g_autofree char *boot = kernel_text("/proc/sys/kernel/random", "boot_id");
    return g_strdup_printf("version %d boot %s\n", RECORD_VERSION, boot ? boot : "unknown");
}

static int lock_record(int open_flags)
{
    g_autofree char *path = record_path();
    return lock_mark(path, O_RDWR | open_flags);
}

static bool write_record(int record, struct failure *why)
{
    g_autofree char *heading = record_heading();
    g_autoptr(GString) text = g_string_new(heading);
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        uint64_t value;
        if (!kernel_number(settings_directory(), limit_names[i], &value))
            return failed(why, "cannot read %s/%s", settings_directory(), limit_names[i]);
        g_string_append_printf(text, "%" PRIu64 "\n", value);
    }
    return descriptor_write(record, text->str, text->len) ||
           failed_errno(why, "cannot save the dirty-page limits");
}

static bool put_back(const uint64_t *saved, struct failure *why)
{
    bool done = true;
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        uint64_t now;
        if (!kernel_number(settings_directory(), limit_names[i], &now) || now != saved[i])
            done &= kernel_set_number(settings_directory(), limit_names[i], saved[i], why);
    }
    return done;
}

/* Closes the record, and removes it if the limits are back. An incomplete record was cut short
 * before anything changed. */
static bool restore_from(int record, struct failure *why)
{
    g_autofree char *path = record_path(), *heading = record_heading();
    g_autofree char *text = file_read(path, NULL, why);
    uint64_t saved[LIMIT_COUNT];
    bool done = text != NULL;
    if (text && g_str_has_prefix(text, heading) &&
        scan_numbers(text + strlen(heading), saved, LIMIT_COUNT) == LIMIT_COUNT)
        done = put_back(saved, why);
    done = done && (unlink(path) == 0 || failed_errno(why, "cannot remove %s", path));
    if (!done)
        failure_prefix(why, "cannot restore the dirty-page limits saved in %s", path);
    close(record);
    return done;
}

static bool recover(struct failure *why)
{
    int record = lock_record(0);
    return record < 0 || restore_from(record, why);
}

static bool recover_as_guardian(const void *unused)
{
    (void)unused;
    struct failure ignored;
    int record = lock_record(0);
    return record >= 0 ? restore_from(record, &ignored) : errno == ENOENT;
}

static bool can_change(const char *bytes_name, const char *ratio_name, struct failure *why)
{
    const char *directory = settings_directory();
    g_autofree char *path = g_build_filename(directory, bytes_name, NULL);
    uint64_t bytes = 0, ratio = 0;
    bool writable = access(path, W_OK) == 0 ||
                    failed_errno(why, "changing %s needs root, outside a container", path);
    kernel_number(directory, bytes_name, &bytes);
    kernel_number(directory, ratio_name, &ratio);
    return writable && (bytes > 0 || ratio > 0 ||
                        failed(why, "vm.%s and vm.%s are both 0, which could not be restored",
                               bytes_name, ratio_name));
}

bool dirty_limits_check(uint64_t dirty_bytes, uint64_t background_bytes, struct failure *why)
{
    uint64_t least_bytes = 2 * (uint64_t)sysconf(_SC_PAGESIZE);
    if (dirty_bytes > 0 && dirty_bytes < least_bytes)
        return failed(why, "--dirty-bytes must be at least %" PRIu64, least_bytes);
    return (dirty_bytes == 0 || can_change("dirty_bytes", "dirty_ratio", why)) &&
           (background_bytes == 0 ||
            can_change("dirty_background_bytes", "dirty_background_ratio", why));
}

static bool set_unless_zero(const char *name, uint64_t bytes, struct failure *why)
{
    return bytes == 0 || kernel_set_number(settings_directory(), name, bytes, why);
}

static bool save(struct dirty_limits *limits, struct failure *why)
{
    if (!directory_create(vm_directory_or(STATE_DIRECTORY), why))
        return false;
    limits->record = lock_record(O_CREAT | O_EXCL);
    if (limits->record < 0 && (errno == EEXIST || errno == EWOULDBLOCK))
        return failed(why, "another run has changed the dirty-page limits; wait for it to end");
    if (limits->record < 0)
        return failed_errno(why, "cannot save the dirty-page limits");
    return write_record(limits->record, why) &&
           guardian_start(&limits->guardian, recover_as_guardian, NULL, why);
}

struct dirty_limits *dirty_limits_apply(uint64_t dirty_bytes, uint64_t background_bytes,
                                        struct failure *why)
{
    struct dirty_limits *limits = g_malloc0(sizeof *limits);
    limits->record = -1;
    bool changes = dirty_bytes > 0 || background_bytes > 0;
    if (recover(why) && dirty_limits_check(dirty_bytes, background_bytes, why) &&
        (!changes || save(limits, why)) && set_unless_zero("dirty_bytes", dirty_bytes, why) &&
        set_unless_zero("dirty_background_bytes", background_bytes, why))
        return limits;
    dirty_limits_restore(limits, why);
    return NULL;
}

bool dirty_limits_restore(struct dirty_limits *limits, struct failure *why)
{
    if (!limits)
        return true;
    bool done = limits->record < 0 || restore_from(limits->record, why);
    if (done)
        guardian_dismiss(&limits->guardian);
    g_free(limits);
    return done;
}

static void add_setting(json_t *object, const char *name)
{
    uint64_t value;
    if (kernel_number(settings_directory(), name, &value))
        json_set_count(object, name, value);
}

json_t *dirty_limits_to_json(void)
{
    json_t *object = json_object();
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        add_setting(object, limit_names[i]);
    add_setting(object, "dirty_expire_centisecs");
    add_setting(object, "dirty_writeback_centisecs");
    return object;
}
