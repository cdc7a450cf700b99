/* --power-cuts: an examiner (run/examiner.h) that gives each case a series of cuts. */
#ifndef TOOLS_LAB_CUTTER_H
#define TOOLS_LAB_CUTTER_H

#include "tools/program/lab/subject.h"
#include "tools/program/run/examiner.h"

/* The conditions must outlive it. */
struct examiner cutter_new(const struct cut_conditions *conditions);
void cutter_free(struct examiner *examiner);

#endif
