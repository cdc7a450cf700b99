/* The table of access patterns. To a database, a rewrite or an append is its journal, and the
 * random patterns are its data file. */
#include "workloads/io/pattern.h"

#include "workloads/support/text.h"

#include <fcntl.h>
#include <stdlib.h>

#define APPENDS .appends = true, .fresh_file = true

const struct io_pattern io_patterns[IO_PATTERNS] = {
    {.name = "write", .title = "write", .fresh_file = true},
    {.name = "rewrite", .title = "rewrite"},
    {.name = "read", .title = "read", .read_percent = 100},
    {.name = "reread", .title = "reread", .read_percent = 100, .warm = true},
    {.name = "random-read", .title = "random read", .read_percent = 100, .random = true},
    {.name = "random-write", .title = "random write", .random = true},
    {.name = "mixed", .title = "mixed", .read_percent = 50, .random = true},
    {.name = "append-fsync", .title = "append with fsync", APPENDS, .sync_each = raw_file_fsync},
    {.name = "append-fdatasync",
     .title = "append with fdatasync",
     APPENDS,
     .sync_each = raw_file_fdatasync},
    {.name = "append-dsync", .title = "append with O_DSYNC", APPENDS, .open_flags = O_DSYNC},
    {.name = "append-direct",
     .title = "append with O_DIRECT",
     APPENDS,
     .open_flags = O_DIRECT | O_DSYNC},
};

static unsigned patterns_named(const char *name)
{
    unsigned chosen = 0;
    for (unsigned i = 0; i < IO_PATTERNS; i++)
        if (text_same_name(name, "all") || text_same_name(name, io_patterns[i].name) ||
            text_same_name(name, io_patterns[i].title) ||
            (io_patterns[i].appends && text_same_name(name, "append")))
            chosen |= 1U << i;
    return chosen;
}

static bool refuse(const char *name, struct failure *why)
{
    g_autoptr(GString) known = g_string_new("all, append");
    for (unsigned i = 0; i < IO_PATTERNS; i++)
        g_string_append_printf(known, ", %s", io_patterns[i].name);
    return failed(why, "--phases: '%s' is not one of %s", name, known->str);
}

bool io_patterns_parse(const char *text, unsigned *chosen, struct failure *why)
{
    g_autofree char *list = g_strdelimit(g_strdup(text), "+", ',');
    g_auto(GStrv) names = text_split(list, ',');
    *chosen = 0;
    for (char **name = names; *name; name++) {
        if (!patterns_named(*name))
            return refuse(*name, why);
        *chosen |= patterns_named(*name);
    }
    return true;
}
