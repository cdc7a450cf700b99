/*
 * Reads fields of result documents. Any field may be absent, so none of these calls can fail.
 * A path names a member of a member with a dot: "fs.type".
 */
#ifndef TOOLS_RESULTS_FIELD_H
#define TOOLS_RESULTS_FIELD_H

#include <jansson.h>
#include <stdbool.h>

#define FIELD_DIGITS 15 /* of a real number in a file */

/* NULL if absent. */
json_t *field(const json_t *object, const char *path);

/* NaN if absent. Digits in a string count, because integers beyond 2^63 are stored that way. */
double field_number(const json_t *object, const char *path);

/* "" if absent. */
const char *field_text(const json_t *object, const char *path);

bool field_is_true(const json_t *object, const char *path);

/* Whether the field is this text. */
bool field_is(const json_t *object, const char *path, const char *text);

/* Adds the scalars within `object` to `flat`, each under `prefix` and its path. Skips arrays. */
void field_flatten(json_t *flat, const char *prefix, const json_t *object);

/* A run's own field, or else its document's: merging moves "machine" and others into the runs. */
json_t *field_inherited(const json_t *document, const json_t *run, const char *path);

/* Text that is the same for equal values, and so can stand for one as a key. Allocated. */
char *field_key(const json_t *value);

/* The number of `key` in the object `numbers`, which gives each new key the next, from 0. */
size_t field_number_key(json_t *numbers, const char *key);

/* Whether the value is new to the object `seen`, which remembers it. */
bool field_is_new(json_t *seen, const json_t *value);

#endif
