/* Paths tend to differ in one place, which may be anywhere. A short name is the start and that. */
#include "tools/program/present/short_names.h"

#include "tools/program/results/field.h"

#include <glib.h>
#include <string.h>

/* In characters. */
enum {
    LONGEST = 40,
    START = 10,
    WINDOW = 20,
};

static long common_start(const char *a, const char *b)
{
    long count = 0;
    for (; *a && g_utf8_get_char(a) == g_utf8_get_char(b); count++) {
        a = g_utf8_next_char(a);
        b = g_utf8_next_char(b);
    }
    return count;
}

static char *shortened(const char *name, long differs_at)
{
    long length = g_utf8_strlen(name, -1);
    long from = differs_at < START ? length : differs_at - WINDOW / 2;
    from = CLAMP(from, START, length - WINDOW);
    g_autofree char *start = g_utf8_substring(name, 0, START);
    g_autofree char *window = g_utf8_substring(name, from, from + WINDOW);
    return g_strconcat(start, from > START ? "…" : "", window, from + WINDOW < length ? "…" : "",
                       NULL);
}

static int alphabetically(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *long_names(const json_t *document)
{
    static const char *const paths[] = {"fs.label", "fs.path", "journal_fs.label",
                                        "journal_fs.path"};
    GPtrArray *names = g_ptr_array_new();
    json_auto_t *seen = json_object();
    size_t index;
    const json_t *run;
    json_array_foreach (field(document, "runs"), index, run)
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
            if (g_utf8_strlen(field_text(run, paths[i]), -1) > LONGEST &&
                field_is_new(seen, field(run, paths[i])))
                g_ptr_array_add(names, (void *)field_text(run, paths[i]));
    g_ptr_array_sort(names, alphabetically);
    return names;
}

/* In alphabetical order, the name most like another is its neighbour. The object has them in
 * reverse, so that a name is replaced before any that it begins with. */
json_t *short_names_of(const json_t *document)
{
    g_autoptr(GPtrArray) names = long_names(document);
    json_t *short_names = json_object();
    json_auto_t *taken = json_object();
    for (size_t i = names->len; i-- > 0;) {
        const char *name = names->pdata[i];
        long before = i > 0 ? common_start(name, names->pdata[i - 1]) : 0;
        long after = i + 1 < names->len ? common_start(name, names->pdata[i + 1]) : 0;
        g_autofree char *brief = shortened(name, MAX(before, after));
        json_auto_t *plain = json_string(brief);
        json_object_set_new(short_names, name,
                            field_is_new(taken, plain) ? json_incref(plain)
                                                       : json_sprintf("%s #%zu", brief, i + 1));
    }
    return short_names;
}

char *short_names_apply(const json_t *short_names, const char *text)
{
    char *result = g_strdup(text);
    const char *name;
    const json_t *brief;
    json_object_foreach ((json_t *)short_names, name, brief) {
        g_auto(GStrv) pieces = g_strsplit(result, name, -1);
        g_free(result);
        result = g_strjoinv(json_string_value(brief), pieces);
    }
    return result;
}
