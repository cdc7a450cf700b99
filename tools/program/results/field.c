/* Reads fields of result documents. */
#include "tools/program/results/field.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *field(const json_t *object, const char *path)
{
    for (;;) {
        json_t *member = json_object_get(object, path); /* a name may itself hold a dot */
        const char *dot = strchr(path, '.');
        if (member || !dot)
            return json_is_null(member) ? NULL : member;

        char name[128];
        (void)snprintf(name, sizeof name, "%.*s", (int)(dot - path), path);
        object = json_object_get(object, name);
        path = dot + 1;
    }
}

double field_number(const json_t *object, const char *path)
{
    const json_t *value = field(object, path);
    if (json_is_number(value))
        return json_number_value(value);
    const char *digits = json_string_value(value);
    if (digits && *digits && strspn(digits, "0123456789") == strlen(digits))
        return strtod(digits, NULL);
    return NAN;
}

const char *field_text(const json_t *object, const char *path)
{
    const char *text = json_string_value(field(object, path));
    return text ? text : "";
}

bool field_is_true(const json_t *object, const char *path)
{
    const json_t *value = field(object, path);
    return json_is_true(value);
}

bool field_is(const json_t *object, const char *path, const char *text)
{
    return strcmp(field_text(object, path), text) == 0;
}

void field_flatten(json_t *flat, const char *prefix, const json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        json_auto_t *path = json_sprintf("%s%s%s", prefix, *prefix ? "." : "", key);
        if (path && json_is_object(value))
            field_flatten(flat, json_string_value(path), value);
        else if (path && !json_is_array(value) && !json_is_null(value))
            json_object_set(flat, json_string_value(path), value);
    }
}

json_t *field_inherited(const json_t *document, const json_t *run, const char *path)
{
    bool merged = field(run, "source") != NULL;
    json_t *own = field(run, path);
    return own || merged ? own : field(document, path);
}

char *field_key(const json_t *value)
{
    /* With the precision of a saved file, so that a value equals its saved self. */
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY |
                                 JSON_REAL_PRECISION(FIELD_DIGITS));
}

size_t field_number_key(json_t *numbers, const char *key)
{
    if (!json_object_get(numbers, key))
        json_object_set_new_nocheck(numbers, key,
                                    json_integer((json_int_t)json_object_size(numbers)));
    return (size_t)json_integer_value(json_object_get(numbers, key));
}

bool field_is_new(json_t *seen, const json_t *value)
{
    g_autofree char *key = field_key(value);
    size_t known = json_object_size(seen);
    return field_number_key(seen, key) == known;
}
