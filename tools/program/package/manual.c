/* Writes the man page, in roff. */
#include "tools/program/package/package.h"

#include "tools/program/build_info/version.h"

/* Prints one line of text so that roff takes none of it as markup, and frees it. */
static void print_line(FILE *out, const char *before, char *text, const char *after)
{
    fprintf(out, "%s\\&", before);
    for (const char *c = text; *c; c++) {
        if (*c == '\\')
            fputs("\\e", out);
        else if (*c == '-')
            fputs("\\-", out);
        else if (*c == '\'')
            fputs("\\(aq", out);
        else if (*c == '`')
            fputs("\\(ga", out);
        else
            fputc(*c == '\n' ? ' ' : *c, out);
    }
    fprintf(out, "%s\n", after);
    g_free(text);
}

static void print_options(FILE *out, const struct command *command)
{
    g_autofree struct option_group *groups = option_groups_of(command);
    for (const struct option_group *group = groups; group->table; group++) {
        if (group->of_run && command->options) {
            fputs(".PP\nIt also takes the options of \\fBcollatzbench run\\fR.\n", out);
            return;
        }
        print_line(out, ".PP\n\\fI", g_strdup(group->title), ":\\fR");
        for (const struct setting *option = group->table; option->name; option++) {
            g_autofree char *value = help_value_name(option);
            print_line(out, ".TP\n\\fB", g_strdup_printf("--%s %s", option->name, value), "\\fR");
            print_line(out, "", help_sentence(option), "");
        }
    }
}

static void print_command(FILE *out, const struct command *command, const char *path)
{
    if (command->default_command) {
        print_line(out, ".SH SYNOPSIS\n\\fB", help_usage(command, path), "\\fR\n.SH DESCRIPTION");
    } else {
        print_line(out, ".SS ", help_usage(command, path), "");
        print_line(out, "", g_strdup(command->summary), ".");
    }
    g_auto(GStrv) lines = help_paragraphs(command);
    for (size_t i = 0; lines[i]; i++)
        print_line(out, i || !command->default_command ? ".PP\n" : "", g_strdup(lines[i]), "");
    print_options(out, command);
    if (command->examples) {
        g_strfreev(lines);
        lines = text_split(command->examples, '\n');
        fputs(".PP\n\\fIExamples:\\fR\n", out);
        for (size_t i = 0; lines[i]; i++)
            print_line(out, ".IP \"\" 2\n", g_strdup(lines[i]), "");
    }
    if (command->default_command)
        fputs(".SH COMMANDS\n", out);
}

void manual_print(FILE *out, const struct command *program)
{
    fprintf(out, ".TH COLLATZBENCH 1 \"\" \"collatzbench %s\" \"User Commands\"\n.nh\n.ad l\n",
            program_version);
    print_line(out, ".SH NAME\ncollatzbench \\- ", g_strdup(program->summary), "");
    package_visit_commands(out, program, print_command);
    fputs(
        ".SH EXIT STATUS\n"
        ".TP\n0\nDone; every run was verified.\n"
        ".TP\n1\nA run or a check failed.\n"
        ".TP\n2\nBad usage; no work was done.\n"
        ".TP\n3\n\\fBcompare \\-\\-strict\\fR missed a case, or could not rule out a regression.\n"
        ".TP\n130\nInterrupted; the finished runs are saved.\n"
        ".SH ENVIRONMENT\n"
        ".TP\n.B NO_COLOR\nIf it is not empty, nothing is printed in colour.\n"
        ".TP\n.B COLLATZBENCH_IMAGE_DIR\nThe default of \\fBlab \\-\\-image\\-dir\\fR.\n"
        ".SH SEE ALSO\n"
        ".BR fio (1),\n.BR gnuplot (1),\nand the manual in share/doc/collatzbench.\n",
        out);
}
