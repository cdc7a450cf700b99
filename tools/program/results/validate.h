/* Checks that parsed JSON is a result document that this program can read rightly. */
#ifndef TOOLS_RESULTS_VALIDATE_H
#define TOOLS_RESULTS_VALIDATE_H

#include "workloads/support/failure.h"

#include <jansson.h>

/* `text` is what `document` was parsed from. A failure begins with "line N: ". */
bool results_validate(const json_t *document, const char *text, struct failure *why);

#endif
