/* Short ways to fill and read Jansson objects, which keep the JSON valid whatever the input. */
#ifndef WORKLOADS_SUPPORT_JSON_H
#define WORKLOADS_SUPPORT_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A string, in which a byte that is not UTF-8 (a path may have one) is spelled \xe9. NULL is null.
 */
json_t *json_text(const char *text);

void json_set_text(json_t *object, const char *key, const char *text);
void json_set_bool(json_t *object, const char *key, bool value);
/* From 2^63 on, where Jansson's integers end, it becomes a string. */
void json_set_count(json_t *object, const char *key, uint64_t count);
/* Not a number, or infinite, becomes null. */
void json_set_real(json_t *object, const char *key, double value);

/* "" or 0 when the key is missing or of another type. */
const char *json_get_text(const json_t *object, const char *key);
uint64_t json_get_count(const json_t *object, const char *key);
double json_get_real(const json_t *object, const char *key);

/* The object or array under `key`, created if it is missing. Borrowed. */
json_t *json_child_object(json_t *object, const char *key);
json_t *json_child_array(json_t *object, const char *key);

#endif
