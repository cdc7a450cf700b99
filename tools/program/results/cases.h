/*
 * Sorts the runs of one workload into cases, which is what tables and plots show.
 *
 *   A case    is the repeats of one workload, range, target and set of settings.
 *   A group   is the cases that did the same work (the same range), and so can be ranked.
 *   A series  is the cases that differ in range alone: one line of a plot.
 */
#ifndef TOOLS_RESULTS_CASES_H
#define TOOLS_RESULTS_CASES_H

#include "tools/program/results/metric.h"
#include "tools/program/results/outcome.h"
#include "tools/program/results/safety.h"
#include "tools/program/stats/verdict.h"

#include <glib.h>

struct result_case {
    const struct cases *cases; /* to which it belongs */
    json_t *identity;          /* what makes this case this case; see identity.h */
    json_t *runs;              /* all but warm-ups, whatever became of them */
    json_t *scored;            /* those that count */
    json_t *rounds;            /* the same, each under a key that all runs of its round share */
    const json_t *run;         /* the scored run nearest the median score, or else any run */
    size_t source;             /* which of several merged results it first came from */
    char *label;               /* what sets it apart from the other cases */
    char *series_label;        /* the same, without the range */

    struct safety safety;    /* the worst of its runs' */
    const char *crash_loses; /* of that same run: see run_crash_loses() */
};

struct group {
    const struct result_case *items;
    size_t count;
};

struct cases {
    const json_t *document;
    const char *workload;
    const struct workload_display *display;
    struct result_case *items; /* at least one; by group, then in the order of the plan */
    size_t count;
    struct group *groups;
    size_t group_count;
    const struct group *headline; /* what the verdict is about: the last of the fullest */
    struct metric *metrics;       /* of all runs, each once */
    size_t metric_count;
    json_t *varying; /* has each key of the identities in which two cases differ */
    bool repeated;   /* some case has an interval to show */
    size_t rounds;   /* the most scored runs that a case has */
    double round_s;  /* how long one run of each takes */
    struct standard
        standard; /* compares each pair of rivals in all groups, by all metrics that rank */
};

/* Takes cases or a group. */
#define FOR_EACH_CASE(item, set)                                                                   \
    for (const struct result_case *item = (set)->items; item < (set)->items + (set)->count; item++)

#define FOR_EACH_GROUP(each, cases)                                                                \
    for (const struct group *each = (cases)->groups;                                               \
         each < (cases)->groups + (cases)->group_count; each++)

#define FOR_EACH_METRIC(each, cases)                                                               \
    for (const struct metric *each = (cases)->metrics;                                             \
         each < (cases)->metrics + (cases)->metric_count; each++)

/* Takes a list of a workload's display, which may be NULL. */
#define FOR_EACH_COLUMN(each, list)                                                                \
    for (const struct display_column *each = (list); each && each->heading; each++)

/* A `struct cases` for each workload in the document, from which they borrow. */
GPtrArray *cases_by_workload(const json_t *document);

bool case_is_scored(const struct result_case *item);

/* Whether it is safe enough to be named the best. */
bool case_is_acceptable(const struct result_case *item);

bool case_has(const struct result_case *item, const struct metric *metric);

/* The median over the scored runs. */
struct estimate case_median(const struct result_case *item, const struct metric *metric);

/* The values of the scored runs that have the metric: doubles. */
GArray *case_sample(const struct result_case *item, const struct metric *metric);

/* How many cases of the group have the metric, and the first that does (or NULL). */
size_t group_contenders(const struct group *group, const struct metric *metric);
const struct result_case *group_baseline(const struct group *group, const struct metric *metric);

/* Whether a power cut would cost the scored cases of the group different things. */
bool group_differs_in_safety(const struct group *group);

/* The first metric that ranks, or else elapsed + close. */
const struct metric *cases_main_metric(const struct cases *cases);

/* Whether two cases hold different values for a key of their identities. */
bool cases_vary(const struct cases *cases, const char *key);

/* label.c: what sets each case apart, leaving out the range and the key `ignored`. */
GStrv cases_labels(const struct cases *cases, const char *ignored);

#endif
