/* Keeps the host informed of what a trial without workers does. */
#include "workloads/trial/step.h"

#include "workloads/support/clock.h"
#include "workloads/trial/coordinator.h"

bool trial_goes_on(const struct trial *trial, struct failure *why)
{
    return !trial->coordinator->host->status->interrupted || failed(why, "interrupted");
}

bool step_begin(struct trial *trial, struct step *step, struct failure *why)
{
    const struct trial_host *host = trial->coordinator->host;
    bool timed = step->timed_s > 0;
    if (!trial_goes_on(trial, why) || (timed && host->ready && !host->ready(host->context, why)))
        return false;
    step->start_ns = clock_now_ns();
    coordinator_announce(trial->coordinator, step->name, 0,
                         timed ? step->start_ns + ns_from_seconds(step->timed_s) : 0);
    return true;
}

bool step_tick(struct trial *trial, uint64_t done, struct failure *why)
{
    const struct trial_host *host = trial->coordinator->host;
    host->status->done = done;
    if (host->tick)
        host->tick(host->context, NULL);
    return trial_goes_on(trial, why);
}

double step_end(struct trial *trial, const struct step *step)
{
    uint64_t end_ns = clock_now_ns();
    coordinator_add_span(trial->coordinator, step->name, step->timed_s > 0, step->start_ns, end_ns);
    return seconds_from_ns(end_ns - step->start_ns);
}
