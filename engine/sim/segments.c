/* The simulated machine's shared memory. A segment's id is its index, and ids are reused. */
#include "engine/sim/machine.h"

#include <errno.h>
#include <sys/mman.h>

static bool is_attached(const struct sim *sim, size_t segment)
{
    for (size_t i = 0; i < sim->attachments.count; i++) {
        if ((size_t)sim->attachments.items[i].segment == segment)
            return true;
    }
    return false;
}

static int segment_create(void *context, size_t size, const struct hail_access *access, int *id,
                          void **memory)
{
    (void)access;
    struct sim *sim = context;
    if (!sim_is_alive(sim))
        return -EIO;
    *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*memory == MAP_FAILED)
        return -ENOMEM;

    size_t index = 0;
    while (index < sim->segments.count && sim->segments.items[index].memory != NULL)
        index++;
    if (index == sim->segments.count)
        LIST_ADD(&sim->segments, (struct segment){0});
    sim->segments.items[index] = (struct segment){*memory, size};
    *id = (int)index;
    struct attachment attachment = {*id, sim->current->process};
    LIST_ADD(&sim->attachments, attachment);
    return 0;
}

static int segment_attach(void *context, int id, bool writable, void **memory, size_t *size)
{
    (void)writable;
    struct sim *sim = context;
    if (!sim_is_alive(sim))
        return -EIO;
    if (id < 0 || !is_attached(sim, (size_t)id))
        return -EINVAL;
    *memory = sim->segments.items[id].memory;
    *size = sim->segments.items[id].size;
    struct attachment attachment = {id, sim->current->process};
    LIST_ADD(&sim->attachments, attachment);
    return 0;
}

static int segment_detach(void *context, void *memory)
{
    struct sim *sim = context;
    for (size_t i = 0; i < sim->attachments.count; i++) {
        const struct attachment *attachment = &sim->attachments.items[i];
        if (attachment->owner == sim->current->process &&
            sim->segments.items[attachment->segment].memory == memory) {
            LIST_REMOVE(&sim->attachments, i);
            return 0;
        }
    }
    return -EINVAL;
}

void segments_detach_all(struct sim *sim, const struct process *owner)
{
    for (size_t i = sim->attachments.count; i-- > 0;) {
        if (sim->attachments.items[i].owner == owner)
            LIST_REMOVE(&sim->attachments, i);
    }
}

void segments_free_unused(struct sim *sim)
{
    for (size_t i = 0; i < sim->segments.count; i++) {
        struct segment *segment = &sim->segments.items[i];
        if (segment->memory == NULL || is_attached(sim, i))
            continue;
        if (munmap(segment->memory, segment->size) != 0)
            abort();
        segment->memory = NULL;
    }
}

size_t sim_region_count(const struct sim *sim)
{
    size_t count = 0;
    for (size_t i = 0; i < sim->segments.count; i++)
        count += is_attached(sim, i);
    return count;
}

void segments_install(struct hail_system *system)
{
    system->region_create = segment_create;
    system->region_attach = segment_attach;
    system->region_detach = segment_detach;
}
