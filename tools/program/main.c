/* collatzbench: a database workload simulator and filesystem benchmark.
 * This file lists the commands, each of which is defined in its own folder. */
#include "tools/program/build_info/version.h"
#include "tools/program/cli/command.h"
#include "tools/program/cli/shortage.h"
#include "tools/program/cli/signpost.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const struct command run_command, advise_command, lab_command, plug_command, study_command,
    plot_command, report_command, compare_command, lesson_command, db_command, threeen1_command,
    package_command;

static const struct command *const commands[] = {
    &run_command,
    &advise_command,
    &lab_command,
    &plug_command,
    &study_command,
    &plot_command,
    &report_command,
    &compare_command,
    &lesson_command,
    &db_command,
    &threeen1_command,
    &package_command,
    NULL,
};

static const struct command program_command = {
    .name = "collatzbench",
    .summary = "Database workload simulator and filesystem benchmark",
    .description = "Runs a database workload on each filesystem and with each setting that you "
                   "name, checks the answers, and compares the speeds in tables and plots. "
                   "Without a command, it does `run`.",
    .examples = "collatzbench --fs /mnt/xfs --fs /mnt/ext4 --range 1:10M\n"
                "collatzbench --sync-io off,on --full-block-writes off,on --repeat 5\n"
                "collatzbench run --help",
    .subcommands = commands,
    .default_command = &run_command,
};

/* If a standard stream is closed, the next file to be opened takes its number, and text for the
 * user would land in a database. A read-only stand-in makes such writes fail instead. */
static bool occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!occupy_closed_streams())
        return command_error(EXIT_FAILED, "cannot open /dev/null");
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails, and can be reported */
    shortage_catch();
    int code = EXIT_OK;
    if (argc > 1 && (text_same_name(argv[1], "--version") || strcmp(argv[1], "-V") == 0))
        printf("collatzbench %s (%s, %s)%s%s\n", program_version, program_build_type,
               program_compiler, *program_commit ? " commit " : "", program_commit);
    else
        code = command_dispatch(&program_command, (const char *const *)argv + (argc > 0));
    if (argc > 1 && (code == EXIT_USAGE || code == EXIT_FAILED))
        signpost_print((const char *const *)argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_OK)
        code = command_error(EXIT_FAILED, "cannot write to standard output");
    return code;
}
