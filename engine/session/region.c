#include "engine/session/region.h"

#include <errno.h>

/* Releases share a region only if they agree on all of it. Raise the first number at any change. */
#define REGION_LAYOUT                                                                              \
    (UINT64_C(5) << 32 | (sizeof(struct region) + sizeof(struct shared_epoch) +                    \
                          sizeof(struct shared_journal) + sizeof(struct shared_pool)))

struct offsets {
    size_t gate, notice, tree, members, epoch, journal, pool, end;
};

/* Here and below, `settings` is NULL for a stand-in. */
static size_t largest_commit_bytes(const hail_options *settings)
{
    return settings != NULL ? max_body_bytes_in(settings->journal_buffer_bytes) : 0;
}

static struct offsets lay_out(const hail_options *settings)
{
    struct offsets at = {.gate = round_up(sizeof(struct region), CACHE_LINE_BYTES)};
    at.notice = at.gate + sizeof(struct shared_gate);
    at.tree = at.notice + notice_shared_bytes(largest_commit_bytes(settings));
    at.members = at.tree + sizeof(struct shared_tree);
    at.epoch = at.members + members_shared_bytes(settings != NULL ? SLOT_COUNT : 0);
    at.journal = round_up(at.epoch + epoch_shared_bytes(settings), PAGE_BYTES);
    at.pool = at.journal + journal_shared_bytes(settings);
    at.end = at.pool + pool_shared_bytes(settings);
    if (at.end > HUGE_PAGE_BYTES)
        at.end = round_up(at.end, HUGE_PAGE_BYTES);
    return at;
}

static const hail_options *settings_of(const struct region *region)
{
    return region->is_private ? NULL : &region->settings;
}

struct region_parts region_parts(struct region *region)
{
    struct offsets at = lay_out(settings_of(region));
    uint8_t *base = (uint8_t *)region;
    return (struct region_parts){
        (void *)(base + at.gate),    (void *)(base + at.notice), (void *)(base + at.tree),
        (void *)(base + at.members), (void *)(base + at.epoch),  (void *)(base + at.journal),
        (void *)(base + at.pool),
    };
}

/* The parts that are not named here begin as zeros. */
static void format_parts(struct os *os, struct region *region, const struct header *header)
{
    struct region_parts parts = region_parts(region);
    parts.notice->capacity_bytes = (uint32_t)largest_commit_bytes(settings_of(region));
    journal_format(parts.journal, settings_of(region), header->checkpoint.position);
    pool_format(parts.pool, settings_of(region), header);
    tree_format(parts.tree, &header->checkpoint);
    epoch_format(parts.epoch, settings_of(region), header, now_ns(os));
}

static int explain_no_memory(struct os *os, const struct file *file, size_t size, int failure)
{
    char cause[128];
    const char *why = failure == -EINVAL ? "that is more than the sysctl kernel.shmmax allows"
                      : failure == -ENOSPC
                          ? "the sysctl kernel.shmall or kernel.shmmni allows no more"
                          : strerror_r(-failure, cause, sizeof cause);
    return FAIL(os, HAIL_ENOMEM, "cannot get %zu bytes of shared memory for the pool of %s: %s",
                size, file->path, why);
}

int region_create(struct os *os, const struct file *file, const hail_options *options,
                  const struct header *header, struct region **region)
{
    struct region identity = {.layout = REGION_LAYOUT,
                              .device = file->status.device,
                              .inode = file->status.inode,
                              .settings = *options};
    hail_options *settings = &identity.settings;
    settings->observer = NULL;
    settings->observer_context = NULL;
    settings->system = NULL;
    settings->journal_directory = NULL;
    settings->block_bytes = header->block_bytes;
    TRY(hail_check_options(settings, &os->error));
    TRY(os_random(os, &identity.token));

    struct header with_region = *header;
    with_region.region_token = identity.token;
    size_t size = lay_out(settings).end;
    void *memory = NULL;
    int result =
        SYSTEM(os, region_create, size, &file->status.access, &with_region.region_id, &memory);
    if (result < 0)
        return explain_no_memory(os, file, size, result);
    *region = memory;
    **region = identity;
    format_parts(os, *region, &with_region);
    return HAIL_OK;
}

static bool is_named_by(const struct region *region, size_t size, const struct header *header)
{
    return size >= offsetof(struct region, is_private) && region->token == header->region_token;
}

/* A copy of an open database names the original's region, so the file must match too. */
static bool is_of_file(const struct region *region, const struct file *file)
{
    return region->device == file->status.device && region->inode == file->status.inode;
}

int region_attach(struct os *os, const struct file *file, const struct header *header,
                  bool writable, struct region **region)
{
    void *memory = NULL;
    size_t size = 0;
    int result = SYSTEM(os, region_attach, header->region_id, writable, &memory, &size);
    if (result == -EINVAL || result == -EIDRM || result == -ENOENT)
        return HAIL_NO_REGION;
    if (result < 0)
        return fail_system(&os->error, result, "attach the shared memory of", file->path);

    struct region *found = memory;
    if (!is_named_by(found, size, header) || !is_of_file(found, file)) {
        result = HAIL_NO_REGION;
    } else if (found->layout != REGION_LAYOUT) {
        result = FAIL(os, HAIL_EVERSION, "%s is open in another release of hailstone", file->path);
    } else {
        *region = found;
        return HAIL_OK;
    }
    (void)SYSTEM(os, region_detach, memory);
    return result;
}

bool region_serves_another_file(struct os *os, const struct file *file, const struct header *header)
{
    void *memory = NULL;
    size_t size = 0;
    if (SYSTEM(os, region_attach, header->region_id, false, &memory, &size) < 0)
        return false;
    bool serves = is_named_by(memory, size, header) && !is_of_file(memory, file);
    (void)SYSTEM(os, region_detach, memory);
    return serves;
}

int region_stand_in(struct os *os, const struct header *header, struct region **region)
{
    *region = os_allocate_zeroed(os, lay_out(NULL).end);
    if (*region == NULL)
        return HAIL_ENOMEM;
    (*region)->is_private = true;
    format_parts(os, *region, header);
    return HAIL_OK;
}

int region_detach(struct os *os, const struct file *file, struct region *region, int result)
{
    if (region->is_private) {
        os_free(os, region);
        return result;
    }
    int detached = SYSTEM(os, region_detach, region);
    if (result == HAIL_OK && detached < 0)
        return fail_system(&os->error, detached, "detach the shared memory of", file->path);
    return result;
}
