/* Files that the build copies into the program, so that it needs no checkout and no data
 * directory: all of plots/, and every .study, .css, .html and .js under tools/. */
#ifndef TOOLS_BUILD_INFO_RESOURCE_H
#define TOOLS_BUILD_INFO_RESOURCE_H

#include <stddef.h>

struct resource {
    const char *path; /* from the project's root: "plots/elapsed.gp" */
    const char *text; /* followed by a NUL */
    size_t bytes;
};

/* Sorted by path; ends with a NULL path. */
extern const struct resource resources[];

/* NULL if there is none. */
const struct resource *resource_find(const char *path);

#endif
