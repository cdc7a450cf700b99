/* Reads /proc/self/mountinfo, where a line is
 *
 *     ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG...] - TYPE SOURCE SUPERBLOCK_OPTIONS
 *
 * and a space, tab, newline or backslash inside a field is written in octal: \040. */
#include "tools/program/machine/mounts.h"

#include "tools/program/machine/kernel.h"
#include "workloads/support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Cuts the next field off `*line` and undoes its escapes, in place. */
static const char *next_field(char **line)
{
    char *field = strsep(line, " ");
    if (!field)
        return "";
    char *out = field;
    for (const char *in = field; *in;) {
        if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 4;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return field;
}

static bool parse_mount(char *line, struct mount *mount)
{
    if (scan_numbers(next_field(&line), &mount->id, 1) != 1)
        return false;
    next_field(&line);
    next_field(&line);
    mount->root = next_field(&line);
    mount->point = next_field(&line);
    mount->options = next_field(&line);
    while (line && strcmp(next_field(&line), "-") != 0)
        continue;
    mount->type = next_field(&line);
    mount->source = next_field(&line);
    mount->superblock_options = next_field(&line);
    return *mount->type != '\0';
}

struct mounts mounts_read(void)
{
    struct mounts mounts = {.text = kernel_text("/proc/self", "mountinfo")};
    for (char *rest = mounts.text; rest;) {
        struct mount mount;
        if (!parse_mount(strsep(&rest, "\n"), &mount))
            continue;
        mounts.items = memory_resize(mounts.items, mounts.count + 1, sizeof mount);
        mounts.items[mounts.count++] = mount;
    }
    return mounts;
}

void mounts_free(struct mounts *mounts)
{
    free(mounts->items);
    free(mounts->text);
    *mounts = (struct mounts){0};
}

const struct mount *mounts_find(const struct mounts *mounts, int descriptor)
{
    uint64_t id;
    char *name = text_format("%d", descriptor);
    bool known = kernel_field_number("/proc/self/fdinfo", name, "mnt_id", &id);
    free(name);
    for (size_t i = 0; known && i < mounts->count; i++)
        if (mounts->items[i].id == id)
            return &mounts->items[i];
    return NULL;
}

bool options_include(const char *options, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = options; at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncmp(at, name, length) == 0 && strchr(",=", at[length]))
            return true;
    }
    return false;
}
