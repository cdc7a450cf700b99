/* Short names for targets whose labels or paths are long, where room is scarce. */
#ifndef TOOLS_PRESENT_SHORT_NAMES_H
#define TOOLS_PRESENT_SHORT_NAMES_H

#include <jansson.h>

/* An object with the short name of each long one. Each keeps what sets it apart from the others. */
json_t *short_names_of(const json_t *document);

/* The text with those in place of the long names. Allocated. */
char *short_names_apply(const json_t *short_names, const char *text);

#endif
