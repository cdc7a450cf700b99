/* Knows other programs' files by their first bytes, so that an error can say where one belongs. */
#ifndef WORKLOADS_SUPPORT_FOREIGN_H
#define WORKLOADS_SUPPORT_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

struct foreign_format {
    const char *pattern;
    const char *name;   /* to follow "it is" */
    const char *remedy; /* what to do with one */
    const char *reader; /* a word of each command line that does read it, apart by spaces */
    bool is_binary;
};

/* NULL if it is none that we know. */
const struct foreign_format *foreign_format_of(const char *start, size_t bytes);

/* The same for a regular file. */
const struct foreign_format *foreign_format_of_file(const char *path);

#endif
