/* Short ways to fill and read Jansson objects. */
#include "workloads/support/json.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autoptr(GString) mended = g_string_new("");
    for (const char *bad; !g_utf8_validate(text, -1, &bad); text = bad + 1)
        g_string_append_printf(g_string_append_len(mended, text, bad - text), "\\x%02x",
                               (unsigned char)*bad);
    return json_string(g_string_append(mended, text)->str);
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

void json_set_bool(json_t *object, const char *key, bool value)
{
    json_object_set_new(object, key, json_boolean(value));
}

void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key,
                        count > INT64_MAX ? json_sprintf("%" PRIu64, count)
                                          : json_integer((json_int_t)count));
}

void json_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t json_get_count(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

double json_get_real(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

json_t *json_child_object(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *json_child_array(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}
