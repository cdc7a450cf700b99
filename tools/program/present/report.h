/* report.html: one page that holds its own style and pictures, and runs no script. */
#ifndef TOOLS_PRESENT_REPORT_H
#define TOOLS_PRESENT_REPORT_H

#include "workloads/support/failure.h"

#include <jansson.h>

/* Shows every figure that lies in the directory. */
bool report_write(const json_t *document, const char *directory, struct failure *why);

#endif
