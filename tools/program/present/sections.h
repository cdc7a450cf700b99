/*
 * The parts that the terminal's output and report.html are put together from. Each prints
 * nothing if the cases hold nothing for it.
 */
#ifndef TOOLS_PRESENT_SECTIONS_H
#define TOOLS_PRESENT_SECTIONS_H

#include "tools/program/present/table.h"
#include "tools/program/results/cases.h"

/* scores.c: what was measured */
void section_scores(struct page page, const struct cases *cases);

/* listings.c: figures that need no statistics */
void section_answers(struct page page, const struct cases *cases);
void section_ranks(struct page page, const struct cases *cases);
void section_published(struct page page, const json_t *document);

/* standings.c and verdict.c: what it means. findings.h has more. */
void section_ranking(struct page page, const struct cases *cases);
void section_verdicts(struct page page, const GPtrArray *workloads);

/* notes.c: why it may mislead. The first two return an array of paragraphs. */
json_t *notes_on_cases(const struct cases *cases);
json_t *notes_on_document(const json_t *document);
void section_notes(struct page page, const json_t *document, const GPtrArray *workloads);

/* evidence.c: why it came out so */
void section_time_split(struct page page, const struct cases *cases);
void section_latency(struct page page, const struct cases *cases);
void section_amplification(struct page page, const struct cases *cases);
void section_load(struct page page, const struct cases *cases);

/* environment.c: where and how it was run */
void section_environment(struct page page, const struct cases *cases);

/* The share of the workers' time, in percent, that each of time_parts took; false if unknown. */
#define TIME_PART_COUNT 6
extern const struct time_part {
    const char *key;
    const char *name;
} time_parts[TIME_PART_COUNT];
bool time_split_of(const struct result_case *item, double percent[TIME_PART_COUNT]);

/* The points of a latency distribution. One operation in `one_in` is slower; 0 for the maximum. */
#define PERCENTILE_COUNT 7
extern const struct percentile {
    const char *key;
    const char *name;
    double one_in;
} percentiles[PERCENTILE_COUNT];

/* NaN if too few operations were timed to tell that percentile from the maximum. */
double percentile_us(const json_t *latency, const struct percentile *percentile);

/* ", in the run nearest the median" if there are repeats to choose from, and otherwise "". */
const char *typical_run_remark(const struct cases *cases);

/* Why a case has no score; "" if it has one. */
const char *unscored_reason(const struct result_case *item);

/* The one metric that all ranked ones are phases of, or NULL. */
const struct metric *common_metric(const struct cases *cases);

#endif
