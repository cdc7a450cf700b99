/* Java's .properties files, in which YCSB describes a workload. */
#ifndef WORKLOADS_YCSB_PROPERTIES_H
#define WORKLOADS_YCSB_PROPERTIES_H

#include "workloads/support/failure.h"
#include "workloads/support/json.h"

#include <stdio.h>

enum {
    PROPERTIES_BYTES_MAX = 1 << 20
};

/* Sets each NAME to its VALUE, as text, in `properties`. Of two with one name, the later wins. */
bool properties_read(FILE *in, json_t *properties, struct failure *why);

/* The same for one NAME=VALUE. A colon or a space may stand for the equals sign. */
void properties_add(const char *line, json_t *properties);

#endif
