/* One offline page on which to step through a film, cut its power and watch the recovery. */
#ifndef TOOLS_PROGRAM_LESSON_FILM_PAGE_H
#define TOOLS_PROGRAM_LESSON_FILM_PAGE_H

#include "workloads/support/failure.h"

/* Replaces no file but such a page. With `prints_film`, the film goes to stdout too, as JSON. */
bool crash_page_write(const char *path, bool prints_film, struct failure *why);

#endif
