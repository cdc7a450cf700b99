/* How the results of 3n+1 are scored and drawn. */
#include "workloads/collatz/collatz.h"

static const struct display_column columns[] = {
    {"elapsed", "elapsed_s", "s", false},
    {"close", "close_s", "s", false},
    {"reads/s", "reads_per_s", "", true},
    {"updates/s", "updates_per_s", "", true},
    {"database", "database_bytes", "B", false},
    {"journal", "journal_bytes", "B", false},
    {0},
};

static const struct display_column answer[] = {
    {.heading = "first", .field = "first"},
    {.heading = "last", .field = "last"},
    {.heading = "most steps", .field = "longest"},
    {.heading = "from", .field = "longest_start"},
    {.heading = "highest number", .field = "highest"},
    {0},
};

static const struct display_curve curves[] = {
    {"elapsed", "elapsed time", "elapsed time (lower is better)", "elapsed_s", "s", NULL},
    {"reads", "reads per second", "reads per second", "reads_per_s", "", "reads"},
    {"updates", "updates per second", "updates per second", "updates_per_s", "", "updates"},
    {0},
};

const struct workload_display collatz_display = {
    .title = "3n+1",
    .plain_plot_names = true,
    .range_count = "starts",
    .range_score = "starts/s",
    .time_limit_note = "Its speed is starts per second over the part that it completed, which "
                       "flatters it, since later starts cost more.",
    .columns = columns,
    .answer = answer,
    .curves = curves,
};
