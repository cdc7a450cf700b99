/* The fewest misses that any policy could have, given the future: Belady's rule. */
#ifndef TOOLS_PROGRAM_LESSON_OPTIMUM_H
#define TOOLS_PROGRAM_LESSON_OPTIMUM_H

#include <stddef.h>
#include <stdint.h>

/* `uses` are block numbers, from 1. The pool starts empty, and has at most 64 frames. */
uint64_t optimum_misses(const uint32_t *uses, size_t count, size_t frames);

#endif
