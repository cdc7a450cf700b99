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
#include "tools/program/stats/stats.h"
#include "workloads/support/memory.h"

struct result_case {
    json_t *identity;  /* what makes this case this case; see identity.h */
    json_t *runs;      /* all but warm-ups, whatever became of them */
    json_t *scored;    /* those that count */
    const json_t *run; /* the scored run with the median score, or else any run */
    size_t group;
    size_t series;
    char *label;        /* what sets it apart from the other cases */
    char *series_label; /* the same, without the range */
};

struct cases {
    const json_t *document;
    struct result_case *items; /* by group, then in the order of the plan */
    size_t count;
    size_t series_count;
    size_t headline;        /* the group that the verdict is about: the last of the fullest */
    struct metric *metrics; /* of all runs, each once */
    size_t metric_count;
};

#define FOR_EACH_CASE(item, cases)                                                                 \
    for (const struct result_case *item = (cases)->items;                                          \
         item != END_OF((cases)->items, (cases)->count); item++)

#define FOR_EACH_METRIC(each, cases)                                                               \
    for (const struct metric *each = (cases)->metrics;                                             \
         each != END_OF((cases)->metrics, (cases)->metric_count); each++)

/* An array of documents, one for each workload in `document`. */
json_t *cases_split_workloads(const json_t *document);

/* The cases borrow from the document. */
struct cases cases_from(const json_t *document);
void cases_free(struct cases *cases);

/* The median over the scored runs. */
struct estimate case_median(const struct result_case *item, const struct metric *metric);

/* How many times better `item` is than `baseline`, whichever way the metric points. */
struct estimate case_speedup(const struct result_case *item, const struct result_case *baseline,
                             const struct metric *metric);

bool case_has(const struct result_case *item, const struct metric *metric);

/* Whether the case has a scored run and belongs to the headline group. */
bool case_is_headline(const struct cases *cases, const struct result_case *item);

/* The first case in the group of `item` that has the metric, or NULL. */
const struct result_case *cases_baseline(const struct cases *cases, const struct result_case *item,
                                         const struct metric *metric);

/* Whether any case has an interval to show. */
bool cases_are_repeated(const struct cases *cases);

/* Whether two cases hold different values for a key of their identities. */
bool cases_vary(const struct cases *cases, const char *key);

/* What sets a case apart, leaving out the range and the key `ignored`. Allocated. */
char *cases_label(const struct cases *cases, const struct result_case *item, const char *ignored);

#endif
