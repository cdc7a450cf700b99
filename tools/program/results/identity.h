/*
 * The identity of a run: a flat object of the facts in which the repeats of a case agree.
 * Its keys are "workload", "range", "machine", "fs", "journal_fs", "engine" and the settings.
 */
#ifndef TOOLS_RESULTS_IDENTITY_H
#define TOOLS_RESULTS_IDENTITY_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Keys that begin with this, such as the target's path, enter a label only to break a tie. */
#define IDENTITY_DETAIL '_'

json_t *identity_of(const json_t *run);

/* Appends one fact to a label, as "xfs" or "workers=4". */
void identity_append(GString *label, const char *key, const json_t *value);

/* A fact as people write it: "on" for true, "256 MiB" under a key in bytes. Allocated. */
char *identity_value(const char *key, const json_t *value);

/* A key without its unit: "buffers" for "buffers_bytes". Allocated. */
char *identity_name(const char *key);

/* Whether both have the key with equal values, or neither has it. */
bool identity_agree(const json_t *a, const json_t *b, const char *key);

#endif
