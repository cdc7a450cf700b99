/* An [answer] section of a study, read into the JSON from which present/answer.c answers it. */
#ifndef TOOLS_STUDY_QUESTION_H
#define TOOLS_STUDY_QUESTION_H

#include "workloads/support/failure.h"

#include <jansson.h>

/* Takes the two sides of a line such as "of = sync-io". */
bool question_add_line(json_t *question, const char *name, const char *value, struct failure *why);

/* Checks that the question is whole. */
bool question_finish(const json_t *question, struct failure *why);

#endif
