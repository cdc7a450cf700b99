/* A command of the program. Its options are a table of settings (workloads/setting.h), from which
 * parsing, --help, the man page and the completions all come. */
#ifndef TOOLS_CLI_COMMAND_H
#define TOOLS_CLI_COMMAND_H

#include "workloads/setting.h"

enum exit_code {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_INTERRUPTED = 130,
};

/* What the user typed, sorted out. It lasts until the command returns. */
struct invocation {
    const struct command *command;
    void *options;             /* the structure that command->options describes */
    struct text_list operands; /* the words that are not options */
    /* With takes_run_options: those given, each as a word with its proper name: "--sync-io=on" */
    struct text_list run_arguments;
};

struct command {
    const char *name;
    const char *summary;     /* one line without a full stop */
    const char *operands;    /* for the usage line: "DIR..."; NULL if it takes none */
    const char *description; /* optional paragraphs, apart by "\n\n"; help wraps them */
    const char *examples;    /* optional command lines, apart by "\n" */
    size_t min_operands;
    size_t max_operands; /* 0 is no limit */

    const struct setting *options; /* optional. Given twice, the later wins (but SETTING_TEXTS). */
    size_t options_bytes;
    bool takes_run_options; /* every option of `run` too; its own come first */

    /* One of these two. `subcommands` ends with NULL. `main` returns an exit code. */
    const struct command *const *subcommands;
    int (*main)(const struct invocation *invocation);
};

/* The program itself: its subcommands are the commands below. */
extern const struct command program_command;

/* Each is defined in its own folder. */
extern const struct command run_command, plot_command, report_command, compare_command, lab_command,
    study_command, lesson_command, db_command, package_command;

/* The subcommand of that name, or NULL. */
const struct command *command_find(const struct command *parent, const char *name);

/* Sorts out `words`: NULL for none, or an array that ends with NULL and outlives the invocation.
 * The program does this before it calls `main`; a command may do it for words from a file. Free
 * the invocation after a failure too. */
bool invocation_parse(const struct command *command, const char *const *words,
                      struct invocation *invocation, struct failure *why);
void invocation_free(struct invocation *invocation);

/* Prints "collatzbench: " and the message on stderr, and returns `code`. */
int command_error(enum exit_code code, const char *format, ...) PRINTF_LIKE(2);
void command_warning(const char *format, ...) PRINTF_LIKE(1);

#endif
