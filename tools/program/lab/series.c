/* Cuts one recording again and again. */
#include "tools/program/lab/series.h"

#include "workloads/support/clock.h"

#include <math.h>
#include <unistd.h>

enum {
    FAILURES_LISTED = 20 /* of each kind */
};

/* Those that corrupt stand first. */
static void add_cut(struct series *series, const struct cut *cut)
{
    struct cut_outcome *outcome = &series->outcome;
    outcome->cuts++;
    outcome->most_commits_lost = fmax(outcome->most_commits_lost, (double)cut->commits_lost);
    outcome->most_seconds_lost = fmax(outcome->most_seconds_lost, cut->seconds_lost);
    if (cut->verdict == SAFETY_SURVIVED)
        return;
    bool corrupts = cut->verdict == SAFETY_CORRUPTS;
    uint64_t earlier = corrupts ? outcome->corrupting++ : outcome->losing++;
    if (earlier >= FAILURES_LISTED)
        return;
    json_t *failure = json_object();
    json_set_count(failure, "seed", cut->seed);
    json_set_text(failure, "what", cut->what.text);
    json_array_insert_new(series->failures, corrupts ? earlier : json_array_size(series->failures),
                          failure);
}

static bool is_over(const struct series *series, const struct cut_conditions *conditions)
{
    uint64_t cuts = series->outcome.cuts;
    return cuts == conditions->cuts ||
           (cuts > 0 && series->deadline_ns && clock_now_ns() > series->deadline_ns);
}

bool series_run(struct series *series, json_t *subject, const struct cut_conditions *conditions,
                struct failure *why)
{
    struct cut_outcome *outcome = &series->outcome;
    outcome->failures = series->failures = json_array();
    outcome->write_cache = write_cache_names[conditions->cache];
    bool shown = series->title && isatty(STDERR_FILENO);
    bool fine = recording_make(&series->recording, subject, conditions->directory, why) &&
                power_cut_control(&series->recording, why);
    while (fine && !is_over(series, conditions)) {
        struct cut cut;
        if (shown)
            fprintf(stderr, "\r%s %s of %s", series->title, format_count(outcome->cuts + 1).text,
                    format_count(conditions->cuts).text);
        fine = power_cut(&series->recording, conditions->seed + outcome->cuts, &cut, why);
        if (fine)
            add_cut(series, &cut);
    }
    if (shown)
        fputs("\r\033[K", stderr);
    return fine;
}

double series_guess_s(const struct cut_conditions *conditions)
{
    const double recording_s = 1.5, cut_s = 0.1;
    return recording_s + cut_s * (double)conditions->cuts;
}

void series_free(struct series *series)
{
    recording_free(&series->recording);
    json_decref(series->failures);
    *series = (struct series){0};
}
