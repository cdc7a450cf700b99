/* Keeps a client to its timetable. */
#include "workloads/bank/pacer.h"

#include "workloads/support/clock.h"

#include <sys/prctl.h>

/* A client that is idle looks this often whether it should stop. */
#define LONGEST_SLEEP_NS (20 * NS_PER_MS)

static void take_turn(struct pacer *pacer, uint64_t turn)
{
    pacer->turn = turn;
    pacer->due_ns = pacer->worker->phase_start_ns + (uint64_t)((double)turn * pacer->spacing_ns);
}

struct pacer pacer_new(const struct worker *worker, double rate_per_s, uint32_t client,
                       uint32_t clients, struct histogram *latency)
{
    struct pacer pacer = {.worker = worker, .latency = latency, .clients = clients};
    if (rate_per_s > 0) {
        pacer.spacing_ns = (double)NS_PER_S / rate_per_s;
        /* Linux lets a sleep run 50 us over, which would count as latency. If it will not give
         * that up, the figures are merely a little higher. */
        (void)prctl(PR_SET_TIMERSLACK, 1UL);
    }
    take_turn(&pacer, client);
    return pacer;
}

/* A request that is due when the time is up belongs to no run. */
static bool is_in_time(const struct pacer *pacer)
{
    return !pacer->worker->phase_end_ns || pacer->due_ns < pacer->worker->phase_end_ns;
}

bool pacer_await(struct pacer *pacer)
{
    while (!worker_should_stop(pacer->worker)) {
        uint64_t now_ns = clock_now_ns();
        if (pacer->spacing_ns == 0)
            pacer->due_ns = now_ns;
        uint64_t wake_ns = is_in_time(pacer) ? pacer->due_ns : pacer->worker->phase_end_ns;
        if (wake_ns > now_ns)
            clock_sleep_until_ns(MIN(wake_ns, now_ns + LONGEST_SLEEP_NS));
        if (wake_ns <= now_ns + LONGEST_SLEEP_NS)
            return is_in_time(pacer);
    }
    return false;
}

void pacer_served(struct pacer *pacer)
{
    histogram_record(pacer->latency, clock_now_ns() - pacer->due_ns);
    take_turn(pacer, pacer->turn + pacer->clients);
}

double pacer_achieved_rate(double asked_per_s, uint64_t served, double elapsed_s)
{
    double rate_per_s = (double)served / elapsed_s;
    return asked_per_s > 0 ? MIN(rate_per_s, asked_per_s) : rate_per_s;
}

uint64_t pacer_finish(struct pacer *pacer)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t unserved = 0;
    for (; pacer->spacing_ns > 0 && pacer->due_ns < now_ns && is_in_time(pacer); unserved++) {
        histogram_record(pacer->latency, now_ns - pacer->due_ns);
        take_turn(pacer, pacer->turn + pacer->clients);
    }
    return unserved;
}
