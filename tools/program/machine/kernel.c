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
    return text_format("%s%s/%s", root, directory, name);
}

char *kernel_text(const char *directory, const char *name)
{
    struct failure ignored;
    char *path = kernel_path(directory, name);
    char *text = file_read(path, NULL, &ignored);
    char *trimmed = text ? text_trimmed(text) : NULL;
    free(text);
    free(path);
    return trimmed;
}

void kernel_lines(const char *directory, const char *name, struct text_list *lines)
{
    char *text = kernel_text(directory, name);
    if (text)
        text_list_split(lines, text, '\n');
    free(text);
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

/* Frees `text`. */
static bool take_number(char *text, uint64_t *number)
{
    bool found = scan_numbers(text, number, 1) == 1;
    free(text);
    return found;
}

bool kernel_number(const char *directory, const char *name, uint64_t *number)
{
    return take_number(kernel_text(directory, name), number);
}

char *kernel_field(const char *directory, const char *name, const char *key)
{
    struct text_list lines = {0};
    kernel_lines(directory, name, &lines);
    char *value = NULL;
    for (size_t i = 0; !value && i < lines.count; i++) {
        if (!text_starts_with(lines.items[i], key))
            continue;
        const char *after_key = lines.items[i] + strlen(key);
        size_t gap = strspn(after_key, " \t:=");
        if (gap > 0)
            value = text_copy(after_key + gap);
    }
    text_list_free(&lines);
    return value;
}

bool kernel_field_number(const char *directory, const char *name, const char *key, uint64_t *number)
{
    return take_number(kernel_field(directory, name, key), number);
}

bool kernel_has(const char *directory, const char *name)
{
    char *path = kernel_path(directory, name);
    bool exists = path_exists(path);
    free(path);
    return exists;
}

bool kernel_set(const char *directory, const char *name, const char *text, struct failure *why)
{
    char *path = kernel_path(directory, name);
    bool done = file_poke(path, text, why);
    free(path);
    return done;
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
    char *text = kernel_text(directory, name);
    if (text && *text)
        json_set_text(object, key, text);
    free(text);
}
