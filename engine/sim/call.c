#include "engine/sim/call.h"

#include <errno.h>
#include <stdio.h>

enum {
    USUAL_DELAY_NS = 40000,
    RARE_DELAY_NS = 3000000,
    RARE_PERCENT = 3,
    EFFORT_OF_A_CALL = 100,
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
           call_meets(sim, SIM_KILL_ALL) || call_meets(sim, SIM_UNHEARD_ERROR);
}

static bool can_strike(const struct sim *sim, enum call_kind kind)
{
    enum sim_fault fault = sim->fault;
    if (sim->target != SIM_ANY_PROCESS && sim->target != current_process_index(sim))
        return false;
    if (fault == SIM_UNHEARD_ERROR)
        return kind == CALL_SYNC;
    return kind != CALL_STEP || fault == SIM_POWER_CUT || fault == SIM_KILL_ONE ||
           fault == SIM_KILL_ALL;
}

/* A fault that cannot strike at its moment waits for the next. */
static void count_moment(struct sim *sim, enum call_kind kind)
{
    if (sim->struck && sim->sequel != SIM_NO_FAULT) {
        sim->fault = sim->sequel;
        sim->fault_call = sim->calls + sim->sequel_calls;
        sim->target = SIM_ANY_PROCESS;
        sim->sequel = SIM_NO_FAULT;
    }
    sim->calls++;
    bool is_anothers = sim->target != SIM_ANY_PROCESS && sim->target != current_process_index(sim);
    if ((sim->calls < sim->fault_call && is_anothers) ||
        (sim->calls == sim->fault_call && !can_strike(sim, kind)))
        sim->fault_call++;
    sim->struck |= sim->fault != SIM_NO_FAULT && call_meets(sim, sim->fault);
}

static void die_if_struck(struct sim *sim)
{
    if (call_meets(sim, SIM_KILL_ONE) || call_meets(sim, SIM_UNHEARD_ERROR)) {
        sim->current->process->was_killed = true;
        process_kill(sim, sim->current->process);
    } else if (call_is_fatal(sim)) {
        sim_crash(sim, sim->fault);
    }
}

void step_meets_fault(struct sim *sim)
{
    count_moment(sim, CALL_STEP);
    die_if_struck(sim);
    if (!sim_is_alive(sim))
        sim_sleep(sim, 0);
}

int call_begin(struct sim *sim, enum call_kind kind)
{
    process_count_effort(sim, EFFORT_OF_A_CALL);
    if (sim_is_alive(sim))
        take_time(sim);
    if (!sim_is_alive(sim))
        return -EIO;
    count_moment(sim, kind);
    sim->idle_waits = 0;
    if (call_meets(sim, SIM_IO_ERROR) || call_meets(sim, SIM_UNHEARD_ERROR))
        return -EIO;
    return kind != CALL_PLAIN && call_meets(sim, SIM_DISK_FULL) ? -ENOSPC : 0;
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
    event.process = current_process_index(sim);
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
    die_if_struck(sim);
    take_time(sim);
    return sim_is_alive(sim) ? result : -EIO;
}
