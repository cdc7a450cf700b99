/* One phase of a trial: the workers work, and the coordinator keeps the time and takes samples. */
#include "workloads/trial/coordinator.h"

#include "workloads/support/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TICK_NS (50 * NS_PER_MS)
/* A turn lasts a whole number of steps, less a little. Linux's throttle grants a step's worth of
 * I/O at the start of each, so a turn that ran on into the next would get that for nothing. */
#define TURN_STEP_NS (100 * NS_PER_MS)
#define TURN_SHORTFALL_NS (5 * NS_PER_MS)

enum {
    EPOCHS_LISTED_MAX = 1000,
    STUCK_AFTER_S = 20,
    /* With fewer, the workers' starting and stopping would be much of a turn. */
    TURN_UNITS_PER_WORKER = 10,
};

struct running_phase {
    struct trial *trial;
    const struct phase *phase;
    uint64_t start_ns, deadline_ns;
    bool deadline_passed;
    uint64_t turn_end_ns;            /* when to ask next whether the turn is over; 0 is never */
    uint64_t look_ns, last_progress; /* once the deadline has passed */
    unsigned idle_looks;
    struct store_stats stats_at_start;
    struct process_use server_at_start;
    struct histogram sampled_latency; /* as it was at the last sample */
    double epoch_start_s;             /* of the epoch in progress */
};

void coordinator_announce(struct coordinator *coordinator, const char *activity, uint64_t goal,
                          uint64_t deadline_ns)
{
    struct trial_status *status = coordinator->host->status;
    status->since_ns = 0;
    snprintf(status->activity, sizeof status->activity, "%s", activity);
    status->done = 0;
    status->goal = goal;
    status->deadline_ns = deadline_ns;
    status->since_ns = clock_now_ns();
}

void coordinator_add_span(struct coordinator *coordinator, const char *name, bool timed,
                          uint64_t start_ns, uint64_t end_ns)
{
    uint64_t origin_ns = coordinator->host->origin_ns + coordinator->rested_ns;
    json_array_append_new(coordinator->spans,
                          json_pack("{sssbsfsf}", "name", name, "timed", timed, "start_s",
                                    seconds_from_ns(start_ns - origin_ns), "end_s",
                                    seconds_from_ns(end_ns - origin_ns)));
}

static bool work_and_publish(struct worker *worker, struct failure *why)
{
    crew_task *work = *worker->trial->coordinator->work;
    struct failure later;
    bool worked = work(worker, why);
    /* After a failure too, since other workers may be waiting for this one's batch. */
    bool published = !worker->store || store_succeeded(worker->store, store_publish(worker->store),
                                                       worked ? why : &later);
    return worked && published;
}

/* Seconds of timed phases so far. */
static double timed_s(const struct running_phase *running, uint64_t now_ns)
{
    return running->trial->coordinator->timed.elapsed_s +
           seconds_from_ns(now_ns - running->start_ns);
}

static void take_sample(struct running_phase *running, uint64_t now_ns)
{
    struct coordinator *coordinator = running->trial->coordinator;
    struct crew_totals totals = crew_totals(coordinator->crew);
    struct sample sample = {.t_s = timed_s(running, now_ns),
                            .epochs = coordinator->stats.epochs_completed,
                            .database_bytes = coordinator->stats.database_bytes};
    snprintf(sample.phase, sizeof sample.phase, "%s", running->phase->name);
    for (size_t which = 0; which < WORKLOAD_COUNTS_MAX; which++)
        sample.counts[which] = coordinator->timed.counts[which] + totals.counts[which];
    if (running->trial->workload->latency_over_time) {
        struct histogram now, interval;
        crew_merge_latency(coordinator->crew, 0, &now);
        histogram_since(&interval, &now, &running->sampled_latency);
        running->sampled_latency = now;
        sample.has_latency = interval.count > 0;
        sample.p50_ns = histogram_percentile_ns(&interval, 50);
        sample.p99_ns = histogram_percentile_ns(&interval, 99);
        sample.max_ns = interval.max_ns;
    }
    samples_add(&coordinator->timed.samples, &sample);
}

/* Reads the store's counters, and notes the epochs that began or ended since the last time. */
static bool read_store(struct running_phase *running, bool note_epochs, struct failure *why)
{
    struct store *store = running->trial->store;
    struct coordinator *coordinator = running->trial->coordinator;
    struct store_stats *stats = &coordinator->stats;
    uint64_t begun = stats->epochs_begun, completed = stats->epochs_completed;
    if (store && !store_succeeded(store, store_read_stats(store, stats), why))
        return false;
    if (!note_epochs)
        return true;
    double now_s = timed_s(running, clock_now_ns());
    if (stats->epochs_completed > completed &&
        json_array_size(coordinator->timed.epochs) < EPOCHS_LISTED_MAX) {
        double start_s = begun > completed ? running->epoch_start_s : now_s;
        json_array_append_new(coordinator->timed.epochs,
                              json_pack("{sfsf}", "start_s", start_s, "end_s", now_s));
    }
    if (stats->epochs_begun > begun)
        running->epoch_start_s = now_s;
    return true;
}

/* Workers may take long to finish after their time is up, so long as they are getting somewhere.
 * This counts looks rather than seconds, so that Ctrl-Z does not look like being stuck. */
static bool is_stuck(struct running_phase *running, uint64_t now_ns)
{
    if (!running->deadline_ns || now_ns < MAX(running->deadline_ns, running->look_ns) + NS_PER_S)
        return false;
    struct process_use use = process_family_use(getpid());
    uint64_t progress =
        running->trial->coordinator->host->status->done + use.read_bytes + use.dirtied_bytes;
    bool idle = progress == running->last_progress && !use.waits_for_device;
    running->idle_looks = idle ? running->idle_looks + 1 : 0;
    running->last_progress = progress;
    running->look_ns = now_ns;
    return running->idle_looks >= STUCK_AFTER_S;
}

static bool tick(struct running_phase *running, struct failure *why)
{
    const struct phase *phase = running->phase;
    struct coordinator *coordinator = running->trial->coordinator;
    const struct trial_host *host = coordinator->host;
    if (host->status->interrupted)
        return failed(why, "interrupted");
    if (!read_store(running, !phase->untimed, why))
        return false;
    uint64_t now_ns = clock_now_ns();
    host->status->done = crew_totals(coordinator->crew).counts[0];
    if (is_stuck(running, now_ns))
        return failed(why,
                      "the workers are stuck: their time is up, and for %d s they have neither "
                      "finished nor done any work or I/O",
                      STUCK_AFTER_S);
    if (!phase->untimed && samples_are_due(&coordinator->timed.samples, timed_s(running, now_ns)))
        take_sample(running, now_ns);
    if (host->tick)
        host->tick(host->context, running->trial->store ? &coordinator->stats : NULL);
    return !phase->tick || phase->tick(running->trial, phase->context, why);
}

/* An epoch's writes belong to this trial, so it keeps the machine until the epoch is complete. */
static void consider_ending_turn(struct running_phase *running, uint64_t now_ns)
{
    struct coordinator *coordinator = running->trial->coordinator;
    uint64_t done = crew_totals(coordinator->crew).counts[0] - coordinator->timed.turns.latest.done;
    if (running->deadline_ns && now_ns + TURN_STEP_NS / 2 > running->deadline_ns) {
        running->turn_end_ns = 0;
    } else if (done < (uint64_t)TURN_UNITS_PER_WORKER * running->trial->workers ||
               coordinator->stats.epochs_begun > coordinator->stats.epochs_completed) {
        running->turn_end_ns += TURN_STEP_NS;
    } else {
        running->turn_end_ns = 0;
        crew_end_turn(coordinator->crew);
    }
}

/* Until every worker has finished or rests. */
static void watch(struct running_phase *running, struct failure *why)
{
    struct crew *crew = running->trial->coordinator->crew;
    uint64_t tick_ns = clock_now_ns() + TICK_NS;
    for (;;) {
        uint64_t until_ns = running->turn_end_ns ? MIN(tick_ns, running->turn_end_ns) : tick_ns;
        if (running->deadline_ns && !running->deadline_passed)
            until_ns = MIN(until_ns, running->deadline_ns);
        if (crew_wait(crew, until_ns))
            return;
        uint64_t now_ns = clock_now_ns();
        if (running->deadline_ns && now_ns >= running->deadline_ns) {
            running->deadline_passed = true;
            crew_stop(crew);
        }
        if (running->turn_end_ns && now_ns >= running->turn_end_ns)
            consider_ending_turn(running, now_ns);
        if (now_ns < tick_ns)
            continue;
        tick_ns = now_ns + TICK_NS;
        if (crew_is_sound(crew, why) && !tick(running, why))
            crew_abandon(crew, why);
    }
}

/* Leaves the machine to the other trials, outside the timed phase. */
static void stand_aside(struct coordinator *coordinator, bool for_good)
{
    uint64_t since_ns = clock_now_ns();
    coordinator->host->rest(coordinator->host->context, for_good);
    coordinator->rested_ns += clock_now_ns() - since_ns;
}

/* The same within it. The phase's clock stands still meanwhile. */
static void rest_between_turns(struct running_phase *running, struct failure *why)
{
    struct coordinator *coordinator = running->trial->coordinator;
    bool sound = read_store(running, true, why);
    uint64_t written_bytes = coordinator->stats.written_bytes;
    coordinator->host->rest(coordinator->host->context, false);
    if (!sound || !read_store(running, true, why))
        crew_abandon(coordinator->crew, why);
    coordinator->timed.wrote_at_rest |= coordinator->stats.written_bytes > written_bytes + MIB;
    uint64_t rested_ns = crew_resume(coordinator->crew);
    coordinator->rested_ns += rested_ns;
    running->start_ns += rested_ns;
    running->deadline_ns += running->deadline_ns ? rested_ns : 0;
}

static void watch_turns(struct running_phase *running, struct failure *why)
{
    struct coordinator *coordinator = running->trial->coordinator;
    for (;;) {
        running->turn_end_ns = clock_now_ns() + TURN_STEP_NS - TURN_SHORTFALL_NS;
        watch(running, why);
        struct crew_totals totals = crew_totals(coordinator->crew);
        turns_add(&coordinator->timed.turns,
                  (struct turn_mark){totals.counts[0], timed_s(running, totals.last_end_ns)});
        if (!crew_is_resting(coordinator->crew))
            return;
        rest_between_turns(running, why);
    }
}

/* An engine may share its waits out by estimate, so a total can shrink a little. */
static double growth_s(uint64_t before_ns, uint64_t after_ns)
{
    return after_ns > before_ns ? seconds_from_ns(after_ns - before_ns) : 0;
}

static struct process_use server_use(const struct trial *trial)
{
    return trial->store && trial->store->server ? process_family_use(trial->store->server)
                                                : (struct process_use){0};
}

/* A family's total falls if one of it ends and another than its parent waits for it. */
static void add_growth(struct process_use *total, struct process_use before,
                       struct process_use after)
{
    total->cpu_s += fmax(0, after.cpu_s - before.cpu_s);
    total->read_bytes += after.read_bytes - MIN(before.read_bytes, after.read_bytes);
    total->written_bytes += after.written_bytes - MIN(before.written_bytes, after.written_bytes);
}

static void add_to_timed_totals(struct running_phase *running, const struct crew_totals *totals)
{
    struct coordinator *coordinator = running->trial->coordinator;
    struct timed_totals *timed = &coordinator->timed;
    const struct store_stats *before = &running->stats_at_start, *after = &coordinator->stats;
    /* A tick may have come between the last worker's end and our hearing of it. */
    double end_s = timed_s(running, totals->last_end_ns);
    if (timed->samples.count && timed->samples.points[timed->samples.count - 1].t_s >= end_s)
        timed->samples.points[timed->samples.count - 1].t_s = end_s;
    else
        take_sample(running, totals->last_end_ns);

    timed->elapsed_s = end_s;
    for (size_t which = 0; which < WORKLOAD_COUNTS_MAX; which++)
        timed->counts[which] += totals->counts[which];
    for (size_t which = 0; which < workload_latency_count(running->trial->workload); which++)
        histogram_merge(&timed->latencies[which], &coordinator->phase_latencies[which]);
    add_growth(&timed->server, running->server_at_start, server_use(running->trial));
    timed->busy_s += totals->busy_s;
    /* An engine that times its own calls has counted the kernel's CPU time in them. */
    timed->cpu_s += totals->user_cpu_s + (after->has_waits ? 0 : totals->system_cpu_s);
    timed->read_s += growth_s(before->read_wait_ns, after->read_wait_ns);
    timed->write_s += growth_s(before->write_wait_ns, after->write_wait_ns);
    timed->sync_s += growth_s(before->sync_wait_ns, after->sync_wait_ns);
    timed->lock_s += growth_s(before->lock_wait_ns, after->lock_wait_ns);
}

static bool prepare(struct running_phase *running, struct failure *why)
{
    struct trial *trial = running->trial;
    struct coordinator *coordinator = trial->coordinator;
    const struct trial_host *host = coordinator->host;
    if (host->status->interrupted)
        return failed(why, "interrupted");
    if (trial->store && !store_succeeded(trial->store, store_publish(trial->store), why))
        return false;
    if (!running->phase->untimed && coordinator->timed.phases++ == 0 && host->ready &&
        !host->ready(host->context, why))
        return false;
    if (!running->phase->untimed && host->rest)
        stand_aside(coordinator, false);
    if (!read_store(running, false, why))
        return false;
    running->stats_at_start = coordinator->stats;
    running->server_at_start = server_use(trial);
    running->epoch_start_s = coordinator->timed.elapsed_s;
    *coordinator->work = running->phase->work;
    return true;
}

bool trial_run_phase(struct trial *trial, const struct phase *phase, struct phase_outcome *outcome,
                     struct failure *why)
{
    struct coordinator *coordinator = trial->coordinator;
    struct running_phase running = {.trial = trial, .phase = phase};
    if (!prepare(&running, why))
        return false;

    bool limited = !phase->untimed && trial->time_limit_s > 0 &&
                   (phase->duration_s <= 0 || trial->time_limit_s < phase->duration_s);
    uint64_t allowed_ns = ns_from_seconds(limited ? trial->time_limit_s : phase->duration_s);
    uint64_t start_ns = crew_begin(coordinator->crew, work_and_publish, allowed_ns);
    running.start_ns = start_ns;
    running.deadline_ns = allowed_ns ? running.start_ns + allowed_ns : 0;
    coordinator_announce(coordinator, phase->name, phase->goal, running.deadline_ns);
    bool in_turns = !phase->untimed && coordinator->host->rest;
    (in_turns ? watch_turns : watch)(&running, why);
    if (!crew_is_sound(coordinator->crew, why) || !read_store(&running, !phase->untimed, why))
        return false;

    struct crew_totals totals = crew_totals(coordinator->crew);
    for (size_t which = 0; which < workload_latency_count(trial->workload); which++)
        crew_merge_latency(coordinator->crew, which, &coordinator->phase_latencies[which]);
    coordinator_add_span(coordinator, phase->name, !phase->untimed, running.start_ns,
                         totals.last_end_ns);
    if (!phase->untimed)
        add_to_timed_totals(&running, &totals);
    if (outcome) {
        *outcome = (struct phase_outcome){
            .start_ns = start_ns,
            .elapsed_s = seconds_from_ns(totals.last_end_ns - running.start_ns),
            .cpu_s = totals.user_cpu_s + totals.system_cpu_s,
            .time_limited = limited && totals.last_end_ns >= running.deadline_ns,
            .latencies = coordinator->phase_latencies};
        memcpy(outcome->counts, totals.counts, sizeof outcome->counts);
    }
    if (in_turns)
        stand_aside(coordinator, true);
    return true;
}

static void add_time_split(const struct trial *trial, json_t *result)
{
    const struct timed_totals *timed = &trial->coordinator->timed;
    json_t *split = json_child_object(result, "time_split_s");
    json_set_real(split, "cpu", timed->cpu_s);
    if (trial->coordinator->stats.has_waits) {
        json_set_real(split, "read", timed->read_s);
        json_set_real(split, "write", timed->write_s);
        json_set_real(split, "sync", timed->sync_s);
        json_set_real(split, "lock", timed->lock_s);
    }
    double known_s = timed->cpu_s + timed->read_s + timed->write_s + timed->sync_s + timed->lock_s;
    json_set_real(split, "other", fmax(0, timed->busy_s - known_s));
}

void timed_totals_to_json(const struct trial *trial, json_t *result)
{
    const struct timed_totals *timed = &trial->coordinator->timed;
    json_set_real(result, "elapsed_s", timed->elapsed_s);
    if (trial->store_config)
        add_time_split(trial, result);
    if (trial->coordinator->store.server) {
        json_t *server = json_child_object(result, "server");
        json_set_real(server, "cpu_s", timed->server.cpu_s);
        json_set_count(server, "read_bytes", timed->server.read_bytes);
        json_set_count(server, "written_bytes", timed->server.written_bytes);
    }

    json_t *latencies = json_child_object(result, "latency_us");
    for (size_t which = 0; which < workload_latency_count(trial->workload); which++)
        if (timed->latencies[which].count)
            json_object_set_new(latencies, trial->workload->latencies[which],
                                histogram_to_json(&timed->latencies[which]));
    json_object_set_new(result, "samples", samples_to_json(&timed->samples, trial->workload));
    if (json_array_size(timed->epochs))
        json_object_set(result, "epochs", timed->epochs);
    if (timed->turns.count)
        json_set_count(result, "turn_count", timed->turns.count);
    /* The work changes along a range, so there one turn is no measure of another. */
    const struct workload_display *display = trial->workload->display;
    if (timed->turns.count && !(display && display->range_count))
        json_object_set_new(result, "turns", turns_to_json(&timed->turns));
}
