/*
 * Switching between two instructions. A checked engine calls us before each step on shared memory.
 *
 * Stopping at steps evenly would spend nearly all its stops in the few lines that every read runs.
 * The races that survive testing are in lines that seldom run. So a place in the source is the less
 * likely to stop the more often it has been passed, and each gets a few stops in every run.
 */
#include "engine/sim/call.h"

#include "engine/os/check.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    VISITS_PER_STOP = 4, /* at the first visit; at the nth, n times as many */
    MAX_VISITS_COUNTED = 1000,
    SHORTEST_STOP_NS = 2000,
    STOP_DOUBLINGS = 14, /* the longest lets another process open the database and commit */
};

static bool stops_at(struct sim *sim, unsigned site)
{
    uint16_t *visits = &sim->visits[site * UINT32_C(0x9e3779b1) >> (32 - SITE_BITS)];
    *visits += *visits < MAX_VISITS_COUNTED;
    return dice_below(&sim->dice, (uint64_t)VISITS_PER_STOP * *visits) == 0;
}

static void before_step(void *context, unsigned site)
{
    struct sim *sim = context;
    process_count_effort(sim, 1);
    if (!sim_is_alive(sim) || sim->settings.switching == SIM_AT_CALLS)
        return;
    bool stops = stops_at(sim, site);
    if (stops || sim->settings.switching == SIM_AT_EVERY_STEP)
        step_meets_fault(sim);
    if (stops)
        sim_sleep(sim, dice_below(&sim->dice, (uint64_t)SHORTEST_STOP_NS
                                                  << dice_below(&sim->dice, STOP_DOUBLINGS)));
}

static void name_seed(void *context)
{
    const struct sim *sim = context;
    (void)fprintf(stderr, "on the simulated machine of seed %" PRIu64 ", at moment %" PRIu64 "\n",
                  sim->settings.seed, sim->calls);
}

void steps_watch(struct sim *sim)
{
    check_hooks = (struct check_hooks){sim, before_step, name_seed};
}

void steps_forget(const struct sim *sim)
{
    if (check_hooks.context == sim)
        check_hooks = (struct check_hooks){0};
}
