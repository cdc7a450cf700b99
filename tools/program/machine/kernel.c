/* The small text files through which Linux describes itself. */
#include "tools/program/machine/kernel.h"

#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *root = "";

void kernel_use_root(const char *directory)
{
    root = directory;
}

static char *kernel_path(const char *directory, const char *name)
{
    return g_strdup_printf("%s%s/%s", root, directory, name);
}

char *kernel_text(const char *directory, const char *name)
{
    g_autofree char *path = kernel_path(directory, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

GStrv kernel_lines(const char *directory, const char *name)
{
    g_autofree char *text = kernel_text(directory, name);
    return g_strsplit(text ? text : "", "\n", -1);
}

GStrv kernel_entries(const char *directory, const char *name)
{
    g_autofree char *path = kernel_path(directory, name);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    GStrv entries = strv_new();
    for (const char *entry; listing && (entry = g_dir_read_name(listing));)
        strv_take(&entries, g_build_filename(directory, name, entry, NULL));
    return entries;
}

GPtrArray *kernel_mounts(void)
{
    g_autofree char *path = kernel_path("/proc/self", "mountinfo");
    struct libmnt_table *table = mnt_new_table_from_file(path);
    GPtrArray *mounts = g_ptr_array_new_with_free_func((GDestroyNotify)mnt_unref_fs);
    for (struct libmnt_fs *mount; table && mnt_table_first_fs(table, &mount) == 0;) {
        mnt_ref_fs(mount);
        mnt_table_remove_fs(table, mount);
        g_ptr_array_add(mounts, mount);
    }
    mnt_unref_table(table);
    return mounts;
}

bool options_include(const char *options, const char *name)
{
    return mnt_optstr_get_option(options, name, NULL, NULL) == 0;
}

size_t scan_numbers(const char *text, uint64_t *numbers, size_t most)
{
    size_t count = 0;
    while (text && count < most) {
        text += strspn(text, " \t\n");
        if (!isdigit((unsigned char)*text))
            break;
        char *end;
        numbers[count++] = strtoull(text, &end, 10);
        text = end;
    }
    return count;
}

bool kernel_number(const char *directory, const char *name, uint64_t *number)
{
    g_autofree char *text = kernel_text(directory, name);
    return scan_numbers(text, number, 1) == 1;
}

char *kernel_field(const char *directory, const char *name, const char *key)
{
    g_auto(GStrv) lines = kernel_lines(directory, name);
    for (char **line = lines; *line; line++) {
        size_t gap = g_str_has_prefix(*line, key) ? strspn(*line + strlen(key), " \t:=") : 0;
        if (gap > 0)
            return g_strdup(*line + strlen(key) + gap);
    }
    return NULL;
}

bool kernel_field_number(const char *directory, const char *name, const char *key, uint64_t *number)
{
    g_autofree char *text = kernel_field(directory, name, key);
    return scan_numbers(text, number, 1) == 1;
}

bool kernel_has(const char *directory, const char *name)
{
    g_autofree char *path = kernel_path(directory, name);
    return path_exists(path);
}

bool kernel_set(const char *directory, const char *name, const char *text, struct failure *why)
{
    g_autofree char *path = kernel_path(directory, name);
    return file_poke(path, text, why);
}

bool kernel_set_number(const char *directory, const char *name, uint64_t number,
                       struct failure *why)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return kernel_set(directory, name, text, why);
}

void kernel_text_to_json(const char *directory, const char *name, json_t *object, const char *key)
{
    g_autofree char *text = kernel_text(directory, name);
    if (text && *text)
        json_set_text(object, key, text);
}
