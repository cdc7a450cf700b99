/* What the runs mean, in sentences and in tables. A list is a JSON array, the weightiest first. */
#ifndef TOOLS_PRESENT_FINDINGS_H
#define TOOLS_PRESENT_FINDINGS_H

#include "tools/program/present/table.h"
#include "tools/program/results/ranking.h"

/* verdict.c: the headline, which names no case that is unsafe or at risk. Allocated. */
char *finding_choice(const struct cases *cases);

/* verdict.c: the headline, and below it at most so many findings on safety. */
void section_verdict(struct page page, const struct cases *cases, size_t most);

/* verdict.c: for each score, the rivals that the first has neither beaten nor equalled. */
json_t *findings_unsettled(const struct cases *cases);

/* verdict.c: "1.20× (1.15–1.26) as fast as ext4". Allocated. */
char *finding_ratio(struct estimate ratio, const struct metric *metric, const char *other);

/* safety.c: the cases that are unsafe or at risk, why, and what their speed would cost. */
json_t *findings_on_safety(const struct cases *cases);

/* safety.c: what the cuts do and do not show; "" if there were none. Allocated. */
char *finding_on_cuts(const struct cases *cases);

/* safety.c: the outcome of the cuts, if there were any. */
void section_safety(struct page page, const struct cases *cases);

/* factors.c: nothing, unless the cases differ in several factors. */
json_t *findings_on_effects(const struct cases *cases);
void section_effects(struct page page, const struct cases *cases);
void section_main_effects(struct page page, const struct cases *cases, size_t most);

/* standings.c: the ranking in about `most` rows; with several rankings, the first of each. */
void section_standings(struct page page, const struct cases *cases, size_t most);

/* overview.c: all that a command prints. Unless `whole`, plain text is cut to fit two screens. */
void section_overview(struct page page, const json_t *document, const GPtrArray *workloads,
                      bool whole);

/* Says the first `most` of a list, and how many more the report has. */
void page_say_list(struct page page, const json_t *sentences, size_t most);

#endif
