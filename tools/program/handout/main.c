/* collatzbench-lessons: the commands that a student needs, in one file that needs no library. */
#include "tools/program/cli/program.h"
#include "workloads/store.h"

extern const struct command lesson_command, exercises_command, db_command;

/* These take the place of the adapters, whose libraries are not linked in. */
const struct store_engine sqlite_engine = {.name = "sqlite", .remedy = "build from source"};
const struct store_engine rocksdb_engine = {.name = "rocksdb", .remedy = "build from source"};

/* Debian has no static libmount. The link makes each of its functions this one: no mount is known.
 */
void *no_mounts(void);
void *no_mounts(void)
{
    return NULL;
}

static const struct command *const commands[] = {&lesson_command, &exercises_command, &db_command,
                                                 NULL};

static const struct command program_command = {
    .name = "collatzbench",
    .summary = "Lessons in database I/O",
    .description =
        "This is the part of collatzbench that is handed out to a class. Start with `lesson`.",
    .subcommands = commands,
};

int main(int argc, char **argv)
{
    return program_main(&program_command, argc, argv);
}
