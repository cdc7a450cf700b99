#include "tools/program/cli/signpost.h"

#include "tools/program/cli/command.h"
#include "workloads/support/foreign.h"

#include <string.h>

static bool is_with_its_reader(const struct foreign_format *format, const char *const *words)
{
    g_auto(GStrv) readers = g_strsplit(format->reader, " ", -1);
    for (; *words; words++) {
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        if (strv_has(readers, name))
            return true;
    }
    return false;
}

static bool point_on(const struct foreign_format *format, const char *given,
                     const char *const *words)
{
    if (!format || format->is_binary || is_with_its_reader(format, words))
        return false;
    command_error(EXIT_USAGE, "'%s' looks like %s: %s", given, format->name, format->remedy);
    return true;
}

void signpost_print(const char *const *words)
{
    for (const char *const *word = words; *word; word++) {
        const char *value = **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        g_autofree char *rest = g_strjoinv(" ", (GStrv)word); /* a line typed without quotes */
        if (point_on(foreign_format_of_file(value), value, words) ||
            (g_ascii_isdigit(*value) &&
             point_on(foreign_format_of(value, strlen(value)), value, words)) ||
            (g_ascii_isdigit(*value) &&
             point_on(foreign_format_of(rest, strlen(rest)), rest, words)))
            return;
    }
}
