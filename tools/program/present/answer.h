/* A study's answers to its own questions, worked out from its runs. */
#ifndef TOOLS_PRESENT_ANSWER_H
#define TOOLS_PRESENT_ANSWER_H

#include <jansson.h>
#include <stdbool.h>

/* Whether the results are of a study that has questions. */
bool study_asks(const json_t *document);

/* An array with an object for each question: "question", "here" (sentences) and "published". */
json_t *answers_of(const json_t *document);

/* The first question that asks this, such as "agreement"; or NULL. */
const json_t *study_question(const json_t *document, const char *ask);

#endif
