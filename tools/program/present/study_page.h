/* What a study prints: its figures, what to beware of, and its answers, in a screen or two. */
#ifndef TOOLS_PRESENT_STUDY_PAGE_H
#define TOOLS_PRESENT_STUDY_PAGE_H

#include "tools/program/present/table.h"

/* The figures that its questions ask about, and the main notes. */
void study_page_lead_in(struct page page, const json_t *document, const GPtrArray *workloads);

/* Prints nothing without a study that asks questions. */
void study_page_answers(struct page page, const json_t *document);

#endif
