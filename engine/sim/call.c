#include "engine/sim/call.h"

#include <errno.h>
#include <stdio.h>

enum {
    USUAL_DELAY_NS = 40000,
    RARE_DELAY_NS = 3000000,
    RARE_PERCENT = 3
};

/* Now and then a call is slow, which lets the others get far ahead. */
static void take_time(struct sim *sim)
{
    bool rare = dice_percent(&sim->dice, RARE_PERCENT);
    sim_sleep(sim, dice_below(&sim->dice, rare ? RARE_DELAY_NS : USUAL_DELAY_NS));
}

bool call_meets(const struct sim *sim, enum sim_fault fault)
{
    bool lasts = fault == SIM_DISK_FULL || fault == SIM_SHORT_CALLS;
    return sim_is_alive(sim) && sim->fault == fault &&
           (lasts ? sim->calls >= sim->fault_call : sim->calls == sim->fault_call);
}

bool call_is_fatal(const struct sim *sim)
{
    return call_meets(sim, SIM_POWER_CUT) || call_meets(sim, SIM_KILL_ONE) ||
           call_meets(sim, SIM_KILL_ALL);
}

int call_begin(struct sim *sim, bool needs_space)
{
    if (sim_is_alive(sim))
        take_time(sim);
    if (!sim_is_alive(sim))
        return -EIO;
    sim->calls++;
    sim->idle_waits = 0;
    sim->struck |= sim->fault != SIM_NO_FAULT && call_meets(sim, sim->fault);
    if (call_meets(sim, SIM_IO_ERROR))
        return -EIO;
    return needs_space && call_meets(sim, SIM_DISK_FULL) ? -ENOSPC : 0;
}

size_t call_shorten(struct sim *sim, size_t size, size_t unit)
{
    return dice_below(&sim->dice, size / unit + 1) * unit;
}

hail_file_kind file_kind_of(const char *path)
{
    return strstr(path, ".journal") != NULL ? HAIL_FILE_JOURNAL : HAIL_FILE_DATABASE;
}

size_t call_record(struct sim *sim, const char *path, struct sim_event event)
{
    if (!sim->settings.keep_log)
        return SIZE_MAX;
    bool is_sync = event.action == SIM_SYNC || event.action == SIM_SYNC_DIRECTORY;
    event.call = sim->calls;
    event.process = sim->current == &sim->host ? -1 : (int)(sim->current - sim->processes);
    event.file = event.action == SIM_SYNC_DIRECTORY ? HAIL_FILE_DIRECTORY : file_kind_of(path);
    event.fate = is_sync || event.action == SIM_READ ? SIM_DONE : SIM_UNSYNCED;
    snprintf(event.path, sizeof event.path, "%s", path);
    LIST_ADD(&sim->disk.log, event);
    return sim->disk.log.count - 1;
}

int64_t call_end(struct sim *sim, int64_t result)
{
    if (!sim_is_alive(sim))
        return -EIO;
    if (call_meets(sim, SIM_KILL_ONE))
        process_kill(sim, sim->current);
    else if (call_is_fatal(sim))
        sim_crash(sim, sim->fault);
    take_time(sim);
    return sim_is_alive(sim) ? result : -EIO;
}
