/* The simulated processes' private memory, which goes when they die. */
#include "engine/sim/machine.h"

static void *memory_get(void *context, size_t size, size_t alignment)
{
    struct sim *sim = context;
    struct allocation allocation = {.owner = sim->current->process};
    if (posix_memalign(&allocation.memory, alignment, size) != 0)
        return NULL;
    sim->memory_bytes += allocation.size = size;
    sim->peak_memory_bytes = max_u64(sim->peak_memory_bytes, sim->memory_bytes);
    LIST_ADD(&sim->allocations, allocation);
    return allocation.memory;
}

static void release(struct sim *sim, size_t index)
{
    sim->memory_bytes -= sim->allocations.items[index].size;
    free(sim->allocations.items[index].memory);
    LIST_REMOVE(&sim->allocations, index);
}

static void memory_free(void *context, void *memory)
{
    struct sim *sim = context;
    for (size_t i = sim->allocations.count; i-- > 0;) {
        if (sim->allocations.items[i].memory == memory) {
            release(sim, i);
            return;
        }
    }
    abort();
}

void memory_free_all(struct sim *sim, const struct process *owner)
{
    for (size_t i = sim->allocations.count; i-- > 0;) {
        if (sim->allocations.items[i].owner == owner)
            release(sim, i);
    }
}

size_t sim_peak_memory_bytes(const struct sim *sim)
{
    return sim->peak_memory_bytes;
}

void memory_install(struct hail_system *system)
{
    system->memory_get = memory_get;
    system->memory_free = memory_free;
}
