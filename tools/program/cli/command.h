/* A command of the program. Its options are a table of settings (workloads/setting.h), from which
 * parsing, --help, the man page and the completions all come. */
#ifndef TOOLS_CLI_COMMAND_H
#define TOOLS_CLI_COMMAND_H

#include "workloads/setting.h"

enum exit_code {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
    EXIT_INTERRUPTED = 130,
};

/* What the user typed, sorted out. It lasts until the command returns. */
struct invocation {
    const struct command *program; /* the root of all commands; NULL for words from a file */
    const struct command *command;
    void *options;  /* the structure that command->options describes */
    GStrv operands; /* the words that are not options */
    /* With run_options: those given, each as a word with its proper name: "--sync-io=on" */
    GStrv run_arguments;
};

struct option_group {
    const char *title;
    const struct setting *table;
    bool of_run;      /* not the command's own */
    bool of_main_job; /* the program's own help shows it */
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
    /* Optional: the options of `run`, which it takes after its own. They end with an empty row. */
    const struct option_group *(*run_options)(void);

    /* One of these two. `subcommands` ends with NULL. `main` returns an exit code. */
    const struct command *const *subcommands;
    int (*main)(const struct invocation *invocation);
    const struct command *default_command; /* only the program has one */
};

/* Finds the command of `program` that `words` mean, and calls it. Returns an exit code. */
int command_dispatch(const struct command *program, const char *const *words);

/* The subcommand of that name, or NULL. */
const struct command *command_find(const struct command *parent, const char *name);

/* Sorts out `words`: NULL for none, or an array that ends with NULL and outlives the invocation.
 * The program does this before it calls `main`; a command may do it for words from a file. Free
 * the invocation after a failure too. */
bool invocation_parse(const struct command *command, const char *const *words,
                      struct invocation *invocation, struct failure *why);
bool invocation_parse_for(const struct command *program, const struct command *command,
                          const char *const *words, struct invocation *invocation,
                          struct failure *why);
void invocation_free(struct invocation *invocation);

/* Prints "collatzbench: " and the message on stderr, and returns `code`. */
int command_error(enum exit_code code, const char *format, ...) PRINTF_LIKE(2);
void command_warning(const char *format, ...) PRINTF_LIKE(1);

#endif
