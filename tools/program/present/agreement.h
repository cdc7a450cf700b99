/* Whether several engines, the judges, put the values of one option in the same order. */
#ifndef TOOLS_PRESENT_AGREEMENT_H
#define TOOLS_PRESENT_AGREEMENT_H

#include "tools/program/present/selection.h"

/* Adds the answer to `sentences`. Each selection is a judge. */
void agreement_answer(json_t *sentences, const GPtrArray *judges, const json_t *question);

#endif
