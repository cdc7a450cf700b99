#include "tools/program/lesson/film/page.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/lesson/film/film.h"
#include "tools/program/results/results.h"
#include "workloads/support/file.h"

#include <stdlib.h>
#include <string.h>

#define SOURCES "tools/program/lesson/film/"

enum {
    FILM_SCHEMA = 1
};

static const struct direction setting[] = {
    {0, PUT, 'b', 1},
    {0, PUT, 'f', 2},
    {0, PUT, 'p', 3},
    {0, PUT, 't', 4},
    {0, PUT, 'k', 5},
    {0, PUT, 'w', 6},
    {0},
};

static const struct direction script[] = {
    {0, PUT, 'c', 10},
    {1, PUT, 't', 11},
    {0, SYNC, 0, 0},
    {1, SYNC, 0, 0},
    {1, PUT, 'm', 12},
    {0, DELETE, 'p', 0},
    {0, EPOCH, 0, 0},
    {1, PUT, 'c', 13},
    {1, SYNC, 0, 0},
    {0, PUT, 'x', 14},
    {0},
};

/* Most of a scene is as in the step before. So each part is kept once, and named by its index. */
static void share(json_t *object, const char *key, json_t *parts, GHashTable *indexes)
{
    char *text = json_dumps(json_object_get(object, key), JSON_COMPACT);
    size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(indexes, text));
    if (index == 0) {
        json_array_append(parts, json_object_get(object, key));
        index = json_array_size(parts);
    }
    g_hash_table_insert(indexes, text, GSIZE_TO_POINTER(index));
    json_set_count(object, key, index - 1);
}

static void share_steps(json_t *steps, json_t *parts, GHashTable *indexes)
{
    static const char *const panels[] = {"tree", "pool", "buffer", "cache", "disk"};
    size_t i, j;
    json_t *step, *cut;
    json_array_foreach (steps, i, step) {
        for (size_t panel = 0; panel < G_N_ELEMENTS(panels); panel++)
            share(json_object_get(step, "scene"), panels[panel], parts, indexes);
        json_array_foreach (json_object_get(step, "cuts"), j, cut) {
            share_steps(json_object_get(cut, "steps"), parts, indexes);
            share(cut, "steps", parts, indexes);
        }
    }
}

static char *film_as_script_data(json_t *film)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    share_steps(json_object_get(film, "steps"), json_child_array(film, "parts"), indexes);
    return json_dumps(film, JSON_COMPACT);
}

static char *fill_in(const char *text, const char *name, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(text, name, 2);
    return g_strjoinv(value, parts);
}

bool crash_page_write(const char *path, bool prints_film, struct failure *why)
{
    const char *frame = resource_find(SOURCES "page.html")->text;
    g_autofree char *old =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL, why) : NULL;
    if (path_exists(path) &&
        !(old && strncmp(old, frame, (size_t)(strstr(frame, "-->") - frame)) == 0))
        return failed(why, "--html: %s exists, and is no such page of ours", path);

    json_auto_t *film = film_shoot(setting, script, why);
    if (!film)
        return false;
    json_set_count(film, "schema", FILM_SCHEMA);
    if (prints_film)
        results_print_json(stdout, film);
    g_autofree char *data = film_as_script_data(film);
    g_autofree char *styled =
        fill_in(frame, "/* page.css */", resource_find(SOURCES "page.css")->text);
    g_autofree char *scripted =
        fill_in(styled, "/* page.js */", resource_find(SOURCES "page.js")->text);
    g_autofree char *page = fill_in(scripted, "/* the film */", data);
    if (!file_replace(path, page, strlen(page), why))
        return false;
    if (!prints_film)
        printf("Open %s in any browser. It needs no network.\n", path);
    return true;
}
