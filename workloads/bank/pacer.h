/* Issues one client's requests, back to back or at a fixed rate, and times them.
 *
 * At a fixed rate, every request has a moment at which it is due, and its latency counts from
 * then, not from when the client got round to it. Otherwise a stall of two seconds would be one
 * slow request among thousands, though real users would all have been waiting.
 *
 *     struct pacer pacer = pacer_new(worker, rate, client, clients, latency);
 *     while (pacer_await(&pacer)) {
 *         ...one request...
 *         pacer_served(&pacer);
 *     }
 *     unserved = pacer_finish(&pacer);
 */
#ifndef WORKLOADS_BANK_PACER_H
#define WORKLOADS_BANK_PACER_H

#include "workloads/workload.h"

struct pacer {
    const struct worker *worker;
    struct histogram *latency;
    double spacing_ns; /* between the requests of all clients together; 0 is back to back */
    uint64_t turn;     /* of this client's next request, among them all */
    uint32_t clients;
    uint64_t due_ns;
};

/* `rate_per_s` is for all `clients` together, who take turns; 0 is as fast as they can. */
struct pacer pacer_new(const struct worker *worker, double rate_per_s, uint32_t client,
                       uint32_t clients, struct histogram *latency);

/* Sleeps until the next request is due. False once the worker should stop. */
bool pacer_await(struct pacer *pacer);
void pacer_served(struct pacer *pacer);

/* Requests that are overdue at the end never run, but were the slowest of all: records how long
 * each has waited so far, and returns how many there are. */
uint64_t pacer_finish(struct pacer *pacer);

/* Requests a second. Each has a slot of 1 / `asked_per_s` and is due at its start, so a last slot
 * that the end cuts short does not lift the rate above the one asked for. */
double pacer_achieved_rate(double asked_per_s, uint64_t served, double elapsed_s);

#endif
