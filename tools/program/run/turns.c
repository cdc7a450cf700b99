/* Which cases may take turns, and the order in which they get them. */
#include "tools/program/run/turns.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/machine.h"
#include "workloads/stores/settings.h"
#include "workloads/support/random.h"

#include <string.h>

enum {
    /* Beyond this a cycle takes so long that the drift is back. */
    OPEN_CASES_MAX = 64,
    OPEN_WORKERS_MAX = 1000,
};

/* A cap or a small pool would leave evicted blocks to the kernel's writeback. Whoever sets the
 * epochs wants to see them at work, by a clock that does not stop for rests. */
static bool writes_only_in_its_turn(const struct plan *plan, const struct run_case *one)
{
    const struct case_settings *common = &one->common;
    return one->needs.can_take_turns && one->store.commit == STORE_COMMIT_SYNC &&
           (store_engine(&one->store)->capabilities & STORE_RESTS) &&
           one->store.journal != STORE_JOURNAL_OFF && one->store.batch <= 1 &&
           !common->memory_bytes && !common->dirty_bytes && !common->dirty_background_bytes &&
           (one->needs.data_bytes <= one->store.buffers_bytes ||
            !store_setting_applies(&one->store, "buffers")) &&
           strcmp(json_get_text(one->identity, "background-writer"), "on") != 0 &&
           !run_options_include(plan->options, "epoch") &&
           !run_options_include(plan->options, "epoch-size");
}

static bool has_room(const struct plan *plan, const struct target *target)
{
    double bytes = 0;
    for (size_t i = 0; target->filesystem.total_bytes && i < plan->case_count; i++)
        if (plan->cases[i].takes_turns)
            bytes += case_bytes_on(&plan->cases[i], target, true);
    return bytes <= (double)target->filesystem.free_bytes;
}

/* Why the chosen cases cannot all be open at once; NULL if they can. */
static const char *obstacle(const struct plan *plan)
{
    double memory_bytes = 0, timed_s = 0, epoch_s = 0;
    uint64_t workers = 0;
    if (plan->turn_takers > OPEN_CASES_MAX)
        return "they are too many";
    for (const struct run_case *one = plan->cases; one < plan->cases + plan->case_count; one++) {
        if (!one->takes_turns)
            continue;
        if (!has_room(plan, one->targets) || !has_room(plan, case_journal_target(one)))
            return "a target may lack the space for all at once";
        memory_bytes += (double)one->space.memory_bytes;
        workers += one->common.workers;
        timed_s += case_timed_s(one);
        if (store_setting_applies(&one->store, "epoch"))
            epoch_s = one->store.epoch_s;
    }
    if (workers > OPEN_WORKERS_MAX || memory_bytes > (double)machine_usable_memory_bytes() / 2)
        return "together they need too much of the machine";
    return epoch_s > 0 && timed_s > epoch_s ? "a round would outlast an epoch" : NULL;
}

void turns_choose(struct plan *plan)
{
    bool wanted = plan->options->turns && !plan->options->trace;
    plan->turn_takers = 0;
    for (struct run_case *one = plan->cases; one < plan->cases + plan->case_count; one++) {
        one->takes_turns = wanted && writes_only_in_its_turn(plan, one);
        plan->turn_takers += one->takes_turns;
    }
    plan->turns_obstacle = plan->turn_takers > 1 ? obstacle(plan) : NULL;
    if (plan->turn_takers > 1 && !plan->turns_obstacle)
        return;
    plan->turn_takers = 0;
    for (size_t i = 0; i < plan->case_count; i++)
        plan->cases[i].takes_turns = false;
}

/* Each cycle has its own order, so that no case always follows the same one. */
void turns_deal(struct supervision **trials, bool *wants_turn, size_t count, uint64_t seed)
{
    size_t *order = g_malloc0_n(count, sizeof *order);
    struct random random = random_seeded(seed, count);
    for (bool any = true; any;) {
        any = false;
        random_permutation(&random, order, count);
        for (size_t *next = order; next < order + count && !interrupt_count(); next++) {
            if (!wants_turn[*next])
                continue;
            supervision_give_turn(trials[*next]);
            wants_turn[*next] = supervision_await_rest(trials[*next]);
            any |= wants_turn[*next];
        }
    }
    g_free(order);
}
