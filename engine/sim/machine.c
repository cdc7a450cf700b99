/* Making the machine, crashing it, and looking inside. */
#include "engine/sim/machine.h"

struct sim *sim_new(const struct sim_settings *settings)
{
    struct sim *sim = must_have(calloc(1, sizeof *sim));
    sim->settings = *settings;
    if (settings->direct_alignment_bytes == 0)
        sim->settings.direct_alignment_bytes = SIM_SECTOR_BYTES;
    if (settings->fs_block_bytes == 0)
        sim->settings.fs_block_bytes = PAGE_BYTES;
    sim->dice.seed = settings->seed;
    sim->disk.dice.seed = dice_next(&sim->dice);
    sim->now_ns = 1000 * NS_PER_MS;
    sim->threads[0].process = &sim->host;
    sim->thread_count = 1;
    sim->current = &sim->threads[0];
    sim->system.context = sim;
    files_install(&sim->system);
    segments_install(&sim->system);
    processes_install(&sim->system);
    memory_install(&sim->system);
    sim->disk.never_tears = settings->never_tears;
    sim_sabotage(sim, settings->sabotage);
    steps_watch(sim);
    return sim;
}

void sim_free(struct sim *sim)
{
    sim_crash(sim, SIM_KILL_ALL);
    segments_free_unused(sim);
    processes_free(sim);
    memory_free_all(sim, &sim->host);
    steps_forget(sim);
    disk_free(&sim->disk);
    free(sim->descriptors.items);
    free(sim->locks.items);
    free(sim->segments.items);
    free(sim->attachments.items);
    free(sim->allocations.items);
    free(sim);
}

const struct hail_system *sim_system(struct sim *sim)
{
    return &sim->system;
}

uint64_t sim_calls(const struct sim *sim)
{
    return sim->calls;
}

void sim_arm(struct sim *sim, enum sim_fault fault, uint64_t nth_call)
{
    sim_arm_for(sim, SIM_ANY_PROCESS, fault, nth_call);
}

void sim_arm_for(struct sim *sim, int process, enum sim_fault fault, uint64_t nth_call)
{
    sim->target = process;
    sim->sequel = SIM_NO_FAULT;
    sim->fault = fault;
    sim->fault_call = sim->calls + nth_call;
    sim->struck = false;
}

void sim_arm_sequel(struct sim *sim, enum sim_fault fault, uint64_t nth_call)
{
    sim->sequel = fault;
    sim->sequel_calls = nth_call;
}

void sim_limit_database(struct sim *sim, uint64_t size_bytes)
{
    sim->database_space_bytes = size_bytes;
}

bool sim_was_killed(const struct sim *sim, int process)
{
    return sim->processes[process].was_killed;
}

bool sim_fault_has_struck(const struct sim *sim)
{
    return sim->struck;
}

void sim_disarm(struct sim *sim)
{
    sim->fault = sim->sequel = SIM_NO_FAULT;
}

void sim_sabotage(struct sim *sim, unsigned sabotage)
{
    sim->settings.sabotage = sabotage;
    sim->system.omits_images = (sabotage & SIM_SKIP_IMAGES) != 0;
}

void sim_crash(struct sim *sim, enum sim_fault fault)
{
    for (int i = 0; i < sim->process_count; i++)
        process_kill(sim, &sim->processes[i]);
    process_kill(sim, &sim->host);
    if (fault == SIM_POWER_CUT)
        disk_cut_power(&sim->disk);
}

void sim_restart(struct sim *sim)
{
    sim_disarm(sim);
    segments_free_unused(sim);
    disk_evict_some_lost_pages(&sim->disk);
    sim->host.dead = false;
    memset(sim->visits, 0, sizeof sim->visits);
}

static void pass_note_on(void *machine, const struct hail_note *note)
{
    const struct sim *sim = machine;
    sim->watcher(sim->watcher_context, note);
}

void sim_watch(struct sim *sim, sim_watcher *watcher, void *context)
{
    sim->watcher = watcher;
    sim->watcher_context = context;
    sim->system.note = watcher != NULL ? pass_note_on : NULL;
}

struct sim *sim_copy_after_cut(const struct sim *sim, enum sim_luck luck)
{
    struct sim *copy = sim_new(&sim->settings);
    copy->now_ns = sim->now_ns;
    disk_copy_after_cut(&copy->disk, &sim->disk, luck);
    return copy;
}

void sim_peek(const struct sim *sim, const char *path, void *data, size_t size, uint64_t offset)
{
    const struct inode *inode = disk_find(&sim->disk, path);
    memset(data, 0, size);
    if (inode != NULL && offset < inode->cached.size_bytes)
        sparse_read(&inode->cached, data, min_u64(size, inode->cached.size_bytes - offset), offset);
}

uint64_t sim_now_ns(const struct sim *sim)
{
    return sim->now_ns;
}

const struct sim_event *sim_log(const struct sim *sim, size_t *count)
{
    *count = sim->disk.log.count;
    return sim->disk.log.items;
}

const char *sim_file_path(const struct sim *sim, size_t index)
{
    const name_list *names = &sim->disk.cached_names;
    return index < names->count ? names->items[index].path : NULL;
}
