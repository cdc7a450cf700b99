/* Moves values between text, the fields that a table of settings describes, and JSON. */
#include "workloads/setting.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct setting *setting_find(const struct setting *table, const char *name)
{
    for (; table && table->name; table++) {
        if (text_same_name(table->name, name))
            return table;
        for (const char *const *alias = table->aliases; alias && *alias; alias++)
            if (text_same_name(*alias, name))
                return table;
    }
    return NULL;
}

static int choice_index(const char *const *choices, const char *name)
{
    for (int i = 0; choices[i]; i++)
        if (text_same_name(choices[i], name))
            return i;
    return -1;
}

static bool parse_choice(const char *const *choices, const char *text, int *index,
                         struct failure *why)
{
    g_autofree char *name = text_trimmed(text);
    int found = choice_index(choices, name);
    bool on;
    if (found < 0 && parse_switch(text, &on, why)) /* --journal no */
        found = choice_index(choices, on ? "on" : "off");
    if (found >= 0) {
        *index = found;
        return true;
    }
    g_autofree char *names = g_strjoinv(", ", (GStrv)choices);
    const char *closest = text_closest(text, choices);
    if (closest)
        return failed(why, "'%s' is not one of %s; did you mean %s?", text, names, closest);
    return failed(why, "'%s' is not one of %s", text, names);
}

static char *format_exact_size(uint64_t bytes)
{
    static const char *const units[] = {"", "k", "M", "G", "T"};
    size_t unit = 0;
    for (; bytes && bytes % KIB == 0 && unit < 4; unit++)
        bytes /= KIB;
    return g_strdup_printf("%" PRIu64 "%s", bytes, units[unit]);
}

static bool within_limits(const struct setting *setting, const char *text, double value,
                          struct failure *why)
{
    bool low = value < setting->min;
    if (!low && (setting->max <= 0 || value <= setting->max))
        return true;
    double limit = low ? setting->min : setting->max;
    g_autofree char *shown = setting->kind == SETTING_SIZE ? format_exact_size((uint64_t)limit)
                                                           : g_strdup_printf("%.15g", limit);
    failure_set(why, 0, "'%s' is too %s; the %s is %s", text, low ? "small" : "large",
                low ? "least" : "most", shown);
    return false;
}

static bool parse_field(const struct setting *setting, const char *text, void *field,
                        struct failure *why)
{
    switch (setting->kind) {
    case SETTING_FLAG:
    case SETTING_SWITCH:
        return parse_switch(text, field, why);
    case SETTING_COUNT:
    case SETTING_SIZE:
        return (setting->kind == SETTING_SIZE ? parse_size : parse_count)(text, field, why) &&
               within_limits(setting, text, (double)*(uint64_t *)field, why);
    case SETTING_SECONDS:
    case SETTING_REAL:
        return (setting->kind == SETTING_REAL ? parse_real : parse_seconds)(text, field, why) &&
               within_limits(setting, text, *(double *)field, why);
    case SETTING_CHOICE:
        return parse_choice(setting->choices, text, field, why);
    case SETTING_RANGE:
        return parse_range(text, field, why) &&
               within_limits(setting, text, (double)((struct range *)field)->last, why);
    case SETTING_TEXT:
        *(const char **)field = text;
        return true;
    case SETTING_TEXTS:
        strv_add(field, text);
        return true;
    }
    return false;
}

/* A value in its kind's own type, on its way to or from a foreign field. */
union value {
    uint64_t integer; /* a bool or an int is its first bytes: we run on little-endian only */
    double seconds;
    struct range widest;
};

static bool parse_foreign(const struct setting *setting, const char *text, void *field,
                          struct failure *why)
{
    union value value = {.widest = {0}};
    if (!parse_field(setting, text, &value, why))
        return false;
    if (setting->kind == SETTING_SECONDS)
        value.integer = (uint64_t)llround(1000 * value.seconds);
    if (setting->integer_bytes < sizeof value.integer &&
        value.integer >> (8 * setting->integer_bytes))
        return failed(why, "'%s' is too large", text);
    memcpy(field, &value, setting->integer_bytes);
    return true;
}

static const void *read_field(const struct setting *setting, const void *values, union value *room)
{
    if (!setting->integer_bytes)
        return setting_field(setting, values);
    *room = (union value){.widest = {0}};
    memcpy(room, setting_field(setting, values), setting->integer_bytes);
    if (setting->kind == SETTING_SECONDS)
        room->seconds = (double)room->integer / 1000;
    return room;
}

bool setting_parse(const struct setting *setting, const char *text, void *values,
                   struct failure *why)
{
    void *field = (char *)values + setting->offset;
    return (setting->integer_bytes ? parse_foreign : parse_field)(setting, text, field, why) ||
           failed_while(why, "--%s", setting->name);
}

char *setting_format(const struct setting *setting, const void *values)
{
    union value room;
    const void *field = read_field(setting, values, &room);
    const struct range *range = field;
    switch (setting->kind) {
    case SETTING_FLAG:
    case SETTING_SWITCH:
        return g_strdup(*(const bool *)field ? "on" : "off");
    case SETTING_COUNT:
        return g_strdup_printf("%" PRIu64, *(const uint64_t *)field);
    case SETTING_SIZE:
        return format_exact_size(*(const uint64_t *)field);
    case SETTING_SECONDS:
    case SETTING_REAL:
        return g_strdup_printf("%.15g", *(const double *)field);
    case SETTING_CHOICE:
        return g_strdup(setting->choices[*(const int *)field]);
    case SETTING_RANGE:
        return g_strdup_printf("%" PRIu64 ":%" PRIu64, range->first, range->last);
    case SETTING_TEXT:
        return g_strdup(*(const char *const *)field ? *(const char *const *)field : "");
    case SETTING_TEXTS:
        break;
    }
    return g_strjoinv(",", *(const GStrv *)field);
}

bool setting_applies(const struct setting *setting, const void *values)
{
    return !setting->applies || setting->applies(setting, values);
}

void settings_preset(const struct setting *table, void *values)
{
    for (; table && table->name; table++) {
        struct failure why;
        if (table->kind == SETTING_TEXTS)
            *(GStrv *)setting_field(table, values) = strv_new();
        if (table->preset && !setting_parse(table, table->preset, values, &why)) {
            fprintf(stderr, "collatzbench: a default is wrong: %s\n", why.text);
            abort();
        }
    }
}

static void setting_to_json(const struct setting *setting, const void *values, json_t *object)
{
    union value room;
    const void *field = read_field(setting, values, &room);
    switch (setting->kind) {
    case SETTING_FLAG:
    case SETTING_SWITCH:
        json_set_bool(object, setting->key, *(const bool *)field);
        break;
    case SETTING_COUNT:
    case SETTING_SIZE:
        json_set_count(object, setting->key, *(const uint64_t *)field);
        break;
    case SETTING_SECONDS:
    case SETTING_REAL:
        json_set_real(object, setting->key, *(const double *)field);
        break;
    case SETTING_RANGE:
        break;
    default: {
        g_autofree char *text = setting_format(setting, values);
        json_set_text(object, setting->key, text);
    }
    }
}

void settings_to_json(const struct setting *table, const void *values, json_t *object)
{
    for (; table && table->name; table++)
        if (setting_applies(table, values))
            setting_to_json(table, values, object);
}

void settings_free(const struct setting *table, void *values)
{
    for (; table && table->name; table++)
        if (table->kind == SETTING_TEXTS)
            g_clear_pointer((GStrv *)setting_field(table, values), g_strfreev);
}
