/* Where a lesson's words go: to the terminal, or with --json into one document. */
#ifndef TOOLS_PROGRAM_LESSON_BLACKBOARD_H
#define TOOLS_PROGRAM_LESSON_BLACKBOARD_H

#include "workloads/support/failure.h"
#include "workloads/support/json.h"

/* From now on nothing is printed, and all is added to `document`. */
void blackboard_collect(json_t *document);

/* That document; NULL while things are printed. */
json_t *blackboard_document(void);

/* A paragraph, folded to the terminal. */
void lesson_say(const char *format, ...) PRINTF_LIKE(1);

/* A story is a title and labelled lines. */
void story_begin(const char *format, ...) PRINTF_LIKE(1);
void story_tell(const char *label, const char *format, ...) PRINTF_LIKE(2);
void story_end(void);

#endif
