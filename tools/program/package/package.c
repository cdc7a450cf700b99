/* The `generate` command, which prints the man page or a completion script. */
#include "tools/program/package/package.h"

static void visit_from(FILE *out, const struct command *command, const char *path,
                       command_visitor *visit)
{
    visit(out, command, path);
    for (const struct command *const *child = command->subcommands; child && *child; child++) {
        g_autofree char *longer = g_strdup_printf("%s %s", path, (*child)->name);
        visit_from(out, *child, longer, visit);
    }
}

void package_visit_commands(FILE *out, const struct command *program, command_visitor *visit)
{
    visit_from(out, program, program->name, visit);
}

static int generate(const struct invocation *invocation)
{
    const char *what = invocation->operands[0];
    if (text_same_name(what, "man"))
        manual_print(stdout, invocation->program);
    else if (text_same_name(what, "bash"))
        completion_print_bash(stdout, invocation->program);
    else if (text_same_name(what, "zsh"))
        completion_print_zsh(stdout, invocation->program);
    else
        return command_error(EXIT_USAGE, "'%s' is not one of man, bash, zsh", what);
    return EXIT_OK;
}

const struct command package_command = {
    .name = "generate",
    .summary = "Print the man page, or the completions for a shell",
    .operands = "man|bash|zsh",
    .examples = "collatzbench generate man | man -l -\nsource <(collatzbench generate bash)",
    .min_operands = 1,
    .max_operands = 1,
    .main = generate,
};
