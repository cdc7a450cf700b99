/* The lines of a text file, however an editor saved it. */
#ifndef TOOLS_STUDY_LINES_H
#define TOOLS_STUDY_LINES_H

#include "workloads/support/text.h"

/* Takes UTF-8, UTF-16 or Windows-1252, with or without a byte order mark, and any line ending.
 * Returns every line, as trimmed UTF-8; NULL if the contents are not text. */
GStrv lines_decode(const char *contents, size_t bytes);

#endif
