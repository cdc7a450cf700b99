/* The 3n+1 workload as the runner sees it: its settings, its size, and its part of the result. */
#include "workloads/collatz/collatz.h"

#include "workloads/support/clock.h"

#include <math.h>

static const struct setting collatz_table[] = {
    {RANGE_SETTING("range", struct collatz_settings, range), .preset = "1:1M",
     .help = "Starts, inclusive; repeat for several. Also 1:40,000,000, 1:40M, 1:4e7, 1..1000, or "
             "LAST alone"},
    {COUNT_SETTING("block", struct collatz_settings, block), .preset = "4096",
     .help = "Starts claimed at a time; 0 is one block per worker, as published"},
    {0},
};

/* Fitted to measured runs. From 1, a start stores 2.17 numbers; a range that leaves out the
 * smaller starts must also store the way down through them, some seven steps for each halving of
 * which neighbouring starts share more than half. A digit is spelled in 7.5 bytes or so. */
static void estimate(const struct collatz_settings *settings, uint32_t workers,
                     struct trial_needs *needs)
{
    struct range range = settings->range;
    double starts = (double)(range.last - range.first) + 1, last = (double)range.last;
    double numbers = starts * (2.2 + 1.5 * log2(last / starts)) + 200;
    double bytes = numbers * (7.5 * (log10(last) + 0.6) + 19);
    double claims = workers + (settings->block ? starts / (double)settings->block : 0);
    needs->data_bytes = (uint64_t)fmin(bytes, 0x1p59);
    /* Workers that start together store some of the same numbers. */
    needs->commits = (uint64_t)fmin(1.25 * numbers + 2 * claims, 0x1p59);
}

static bool plan(const struct trial *trial, struct trial_needs *needs, struct failure *why)
{
    const struct collatz_settings *settings = trial->settings;
    (void)why;
    needs->shared_bytes = sizeof(struct collatz_progress);
    needs->can_take_turns = true;
    estimate(settings, trial->workers, needs);
    return true;
}

static json_t *milestones_to_json(const struct collatz_progress *progress, uint64_t start_ns)
{
    enum {
        WIDEST_SPAN = 10000 /* earlier moments show only the workers waking up */
    };
    json_t *milestones = json_array();
    for (size_t i = 0; i < COLLATZ_MILESTONES && progress->milestones[i].at_ns; i++) {
        const struct milestone *milestone = &progress->milestones[i];
        if (milestone_starts(i) < progress->starts / WIDEST_SPAN)
            continue;
        json_t *entry = json_object();
        json_set_count(entry, "starts", milestone_starts(i));
        json_set_real(entry, "t_s", seconds_from_ns(milestone->at_ns - start_ns));
        json_set_count(entry, "reads", milestone->reads);
        json_set_count(entry, "updates", milestone->updates);
        json_array_append_new(milestones, entry);
    }
    return milestones;
}

static bool run(struct trial *trial, json_t *result, struct failure *why)
{
    const struct collatz_settings *settings = trial->settings;
    struct ledger before = {0};
    if (trial->resumed && !ledger_read(trial->store, &before, why))
        return false;
    struct phase_outcome outcome;
    struct phase phase = {.name = "3n+1",
                          .work = collatz_work,
                          .goal =
                              settings->range.last - settings->range.first + 1 - before.claimed};
    if (!trial_run_phase(trial, &phase, &outcome, why))
        return false;
    if (!trial->resumed)
        json_object_set_new(result, "milestones",
                            milestones_to_json(trial->shared, outcome.start_ns));
    return true;
}

static void ledger_to_json(const struct ledger *ledger, json_t *result)
{
    json_set_count(result, "longest", ledger->answer.longest);
    json_set_count(result, "longest_start", ledger->answer.longest_start);
    json_set_text(result, "highest", format_uint128(ledger->answer.highest).text);
    json_set_count(result, "reads", ledger->totals.reads);
    json_set_count(result, "updates", ledger->totals.updates);
    json_set_count(result, "key_bytes", ledger->totals.key_bytes);
    json_set_count(result, "value_bytes", ledger->totals.value_bytes);
    json_set_count(result, "payload_bytes", ledger->totals.key_bytes + ledger->totals.value_bytes);
}

/* The figures reported are those that the database still holds after it was closed. */
static bool verify(struct trial *trial, json_t *result, struct failure *why)
{
    struct range asked = ((const struct collatz_settings *)trial->settings)->range;
    struct ledger ledger;
    if (!ledger_read(trial->store, &ledger, why))
        return false;
    if (ledger.answer.longest == 0) /* no start took a step, so none raised the answer */
        ledger.answer.longest_start = asked.first;
    struct range completed = {asked.first, asked.first + ledger.claimed - 1};
    if (ledger.claimed == 0 || (completed.last != asked.last && trial->time_limit_s <= 0))
        return failed(why, "only %s starts were claimed", format_count(ledger.claimed).text);

    ledger_to_json(&ledger, result);
    if (!collatz_check(trial->store, completed, &ledger, trial->resumed, trial->seed, why))
        return false;
    json_set_count(result, "last", completed.last);
    if (completed.last != asked.last) {
        json_set_bool(result, "time_limited", true);
        json_set_count(result, "requested_last", asked.last);
    }
    double elapsed_s = json_get_real(result, "elapsed_s");
    if (!trial->resumed) {
        json_set_real(result, "reads_per_s", (double)ledger.totals.reads / elapsed_s);
        json_set_real(result, "updates_per_s", (double)ledger.totals.updates / elapsed_s);
    }
    return true;
}

const struct workload collatz_workload = {
    .name = "collatz",
    .summary = "The 3n+1 problem, with the database as the workers' shared memo",
    .settings = collatz_table,
    .settings_bytes = sizeof(struct collatz_settings),
    .uses_store = true,
    .resumable = true,
    .display = &collatz_display,
    .counts =
        {[COLLATZ_STARTS] = "starts", [COLLATZ_READS] = "reads", [COLLATZ_UPDATES] = "updates"},
    .latencies = {[COLLATZ_READ_LATENCY] = "read",
                  [COLLATZ_UPDATE_LATENCY] = "update",
                  [COLLATZ_TRANSACTION_LATENCY] = "transaction"},
    .plan = plan,
    .run = run,
    .verify = verify,
};
