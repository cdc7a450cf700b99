/* Names each case by no more than what sets it apart from the others. */
#include "tools/program/results/cases.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "workloads/support/text.h"

#include <stdlib.h>
#include <string.h>

bool cases_vary(const struct cases *cases, const char *key)
{
    const json_t *seen = NULL;
    FOR_EACH_CASE (item, cases) {
        const json_t *value = json_object_get(item->identity, key);
        if (value && seen && !json_equal(value, seen))
            return true;
        seen = value ? value : seen;
    }
    return false;
}

static bool is_left_out(const char *key, const char *ignored)
{
    return strcmp(key, "range") == 0 || strcmp(key, ignored) == 0;
}

/* `varying` has the keys that may enter a label. */
static char *short_label(const json_t *varying, const struct result_case *item)
{
    char *label = NULL;
    const char *key;
    const json_t *value;
    json_object_foreach (item->identity, key, value)
        if (json_object_get(varying, key))
            identity_append(&label, key, value);
    return label ? label : text_copy("");
}

/* A twin has the same short label, so whatever it disagrees on must be spelled out. */
static bool twin_disagrees(const json_t *twins, const struct result_case *item, const char *key)
{
    size_t index;
    const json_t *twin;
    json_array_foreach (twins, index, twin)
        if (!identity_agree(twin, item->identity, key))
            return true;
    return false;
}

static json_t *varying_keys(const struct cases *cases, const struct result_case *item,
                            const char *ignored)
{
    json_t *varying = json_object();
    const char *key;
    const json_t *value;
    json_object_foreach (item->identity, key, value)
        if (*key != IDENTITY_DETAIL && !is_left_out(key, ignored) && cases_vary(cases, key))
            json_object_set_new(varying, key, json_true());

    /* With nothing else to say, name what users know a run by. */
    if (json_object_size(varying) == 0) {
        json_object_set_new(varying, "fs", json_true());
        json_object_set_new(varying, "engine", json_true());
    }
    return varying;
}

char *cases_label(const struct cases *cases, const struct result_case *item, const char *ignored)
{
    json_t *varying = varying_keys(cases, item, ignored);
    char *label = short_label(varying, item);

    json_t *twins = json_array();
    FOR_EACH_CASE (other, cases) {
        char *other_label = short_label(varying, other);
        if (strcmp(label, other_label) == 0)
            json_array_append(twins, other->identity);
        free(other_label);
    }

    const char *key;
    const json_t *value;
    json_object_foreach (item->identity, key, value) {
        if (is_left_out(key, ignored) || !twin_disagrees(twins, item, key))
            continue;
        /* A value that is there already was rounded: 1025 KiB and 1026 KiB both read "1 MiB". */
        if (json_object_get(varying, key))
            text_append(&label, " (%.15g)", json_number_value(value));
        else
            identity_append(&label, key, value);
    }
    if (!*label)
        identity_append(&label, "workload", field(item->identity, "workload"));
    json_decref(twins);
    json_decref(varying);
    return label;
}
