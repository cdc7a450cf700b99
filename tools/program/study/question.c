/* A question names options as users type them, and results know them by other names: `buffers` is
 * "buffers_bytes". This file translates, so that a slip is refused before any work. */
#include "tools/program/study/question.h"

#include "tools/program/results/field.h"
#include "tools/program/run/options.h"
#include "tools/program/run/run.h"

#include <string.h>

/* Two workloads may keep options of one name under different keys, so there is a list. */
static json_t *keys_of(const char *option)
{
    static const char *const targets[][2] = {
        {"fs", "fs"}, {"mkfs", "fs"}, {"journal-fs", "journal_fs"}, {"journal-mkfs", "journal_fs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (text_same_name(option, targets[i][0]))
            return json_pack("[s]", targets[i][1]);
    json_t *keys = json_array();
    json_auto_t *seen = json_object();
    for (const struct option_group *group = run_option_groups(); group->title; group++) {
        const struct setting *setting = setting_find(group->table, option);
        json_auto_t *key = setting ? json_string(setting->key) : NULL;
        if (key && group->table != run_options_table && field_is_new(seen, key))
            json_array_append(keys, key);
    }
    return keys;
}

static bool read_option(json_t *into, const char *typed, struct failure *why)
{
    const char *option = typed + strspn(typed, "-");
    json_set_text(into, "option", option);
    json_object_set_new(into, "keys", keys_of(option));
    return json_array_size(field(into, "keys")) > 0 ||
           failed(why, "'%s' is no option in which cases can differ", option);
}

/* A value may hold commas, as 1:1,000,000 does: only one before "NAME=" starts a condition. */
static bool read_conditions(json_t *conditions, const char *list, struct failure *why)
{
    g_auto(GStrv) pieces = g_regex_split_simple(",(?=\\s*[A-Za-z-][\\w-]*\\s*=)", list, 0, 0);
    for (char **piece = pieces; *piece; piece++) {
        g_auto(GStrv) sides = g_strsplit(*piece, "=", 2);
        if (g_strv_length(sides) < 2 || !*g_strstrip(sides[1]))
            return failed(why, "expected 'where = OPTION=VALUE, ...'");
        json_t *condition = json_object();
        json_array_append_new(conditions, condition);
        json_set_text(condition, "value", sides[1]);
        if (!read_option(condition, g_strstrip(sides[0]), why))
            return false;
    }
    return true;
}

static const char *among(const char *const *names, const char *typed)
{
    while (*names && !text_same_name(*names, typed))
        names++;
    return *names;
}

bool question_add_line(json_t *question, const char *name, const char *value, struct failure *why)
{
    static const char *const keys[] = {"ask", "of", "each", "where", "metric", "published", NULL};
    static const char *const kinds[] = {"best", "effect", "survival", "agreement", NULL};
    const char *key = among(keys, name);
    if (!key)
        return failed(why, "'%s' is none of ask, of, each, where, metric and published", name);
    if (strcmp(key, "where") == 0)
        return read_conditions(json_child_array(question, key), value, why);
    if (field(question, key))
        return failed(why, "'%s' is given twice", key);
    if (strcmp(key, "of") == 0 || strcmp(key, "each") == 0)
        return read_option(json_child_object(question, key), value, why);
    const char *text = strcmp(key, "ask") == 0 ? among(kinds, value) : value;
    json_set_text(question, key, text);
    return text || failed(why, "'%s' is none of best, effect, survival and agreement", value);
}

bool question_finish(const json_t *question, struct failure *why)
{
    if (!*field_text(question, "question"))
        return failed(why, "the question is missing: write [answer QUESTION]");
    if (!field(question, "ask"))
        return failed(why, "this answer needs 'ask = best', or effect, survival or agreement");
    bool compares_values =
        field_is(question, "ask", "effect") || field_is(question, "ask", "agreement");
    if (compares_values != (field(question, "of") != NULL))
        return failed(why, "'ask = %s' %s 'of = OPTION'", field_text(question, "ask"),
                      compares_values ? "needs" : "takes no");
    return true;
}
