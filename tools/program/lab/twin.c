/* Cuts the twin of one case. */
#include "tools/program/lab/twin.h"

#include "tools/program/lab/enclosure.h"
#include "tools/program/lab/series.h"
#include "workloads/support/clock.h"

#include <unistd.h>

bool twin_cut(const struct run_case *run_case, unsigned cuts, double most_s, json_t *run,
              struct failure *why)
{
    if (!run_case->workload->uses_store)
        return failed(why, "--workload %s uses none of the engines", run_case->workload->name);
    if (geteuid() != 0)
        return failed(why, "power cuts need root");
    struct cut_conditions conditions = {.cuts = cuts, .seed = 1, .directory = g_get_tmp_dir()};
    struct series series = {.deadline_ns = clock_now_ns() + ns_from_seconds(most_s)};
    json_auto_t *subject = subject_of(run_case, &conditions);
    bool done = enclosure_enter(why) && series_run(&series, subject, &conditions, why);
    if (done)
        safety_record_cuts(run, &series.outcome);
    series_free(&series);
    enclosure_leave();
    return done;
}
