/*
 * Reads fields of result documents. Any field may be absent, so none of these calls can fail.
 * A path names a member of a member with a dot: "fs.type".
 */
#ifndef TOOLS_RESULTS_FIELD_H
#define TOOLS_RESULTS_FIELD_H

#include <jansson.h>
#include <stdbool.h>

/* NULL if absent. */
json_t *field(const json_t *object, const char *path);

/* NaN if absent. Digits in a string count, because integers beyond 2^63 are stored that way. */
double field_number(const json_t *object, const char *path);

/* "" if absent. */
const char *field_text(const json_t *object, const char *path);

bool field_is_true(const json_t *object, const char *path);

/* Adds the scalars within `object` to `flat`, each under `prefix` and its path. Skips arrays. */
void field_flatten(json_t *flat, const char *prefix, const json_t *object);

/* A run's own field, or else its document's: merging moves "machine" and others into the runs. */
json_t *field_inherited(const json_t *document, const json_t *run, const char *path);

/* The index of an equal value in `array`, to which it is first appended if it is new. */
size_t field_intern(json_t *array, const json_t *value);

#endif
