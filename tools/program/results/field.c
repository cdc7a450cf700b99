/* Reads fields of result documents. */
#include "tools/program/results/field.h"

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

void field_flatten(json_t *flat, const char *prefix, const json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        json_t *path = json_sprintf("%s%s%s", prefix, *prefix ? "." : "", key);
        if (path && json_is_object(value))
            field_flatten(flat, json_string_value(path), value);
        else if (path && !json_is_array(value) && !json_is_null(value))
            json_object_set(flat, json_string_value(path), value);
        json_decref(path);
    }
}

json_t *field_inherited(const json_t *document, const json_t *run, const char *path)
{
    bool merged = field(run, "source") != NULL;
    json_t *own = field(run, path);
    return own || merged ? own : field(document, path);
}

size_t field_intern(json_t *array, const json_t *value)
{
    size_t index;
    const json_t *member;
    json_array_foreach (array, index, member)
        if (json_equal(member, value))
            return index;
    json_array_append(array, (json_t *)value);
    return index;
}
