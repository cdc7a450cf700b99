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
    sim->current = &sim->host;
    sim->system.context = sim;
    files_install(&sim->system);
    segments_install(&sim->system);
    processes_install(&sim->system);
    return sim;
}

void sim_free(struct sim *sim)
{
    sim_crash(sim, SIM_KILL_ALL);
    segments_free_unused(sim);
    processes_free(sim);
    disk_free(&sim->disk);
    free(sim->descriptors.items);
    free(sim->locks.items);
    free(sim->segments.items);
    free(sim->attachments.items);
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
    sim->fault = fault;
    sim->fault_call = sim->calls + nth_call;
    sim->struck = false;
}

bool sim_fault_has_struck(const struct sim *sim)
{
    return sim->struck;
}

void sim_disarm(struct sim *sim)
{
    sim->fault = SIM_NO_FAULT;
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
    sim->host.dead = false;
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
