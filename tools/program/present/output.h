/* Builds files in memory, and writes them without harming a file that is somebody else's. */
#ifndef TOOLS_PRESENT_OUTPUT_H
#define TOOLS_PRESENT_OUTPUT_H

#include "workloads/support/failure.h"

#include <stdio.h>

/* Must not move while it is open. */
struct output {
    FILE *stream;
    char *text;
    size_t bytes;
};

void output_open(struct output *output);

/* Returns all that was printed, allocated. */
char *output_close(struct output *output);

/* Whether the file exists and begins with `signature`, as the files that we generate do. */
bool output_is_signed(const char *path, const char *signature);

/* Always false: explains that the file is in the way. */
bool output_refuse(const char *path, struct failure *why);

#endif
