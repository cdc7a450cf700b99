/* collatzbench: a database workload simulator and filesystem benchmark.
 * This file lists the commands, each of which is defined in its own folder. */
#include "tools/program/cli/program.h"

extern const struct command run_command, advise_command, lab_command, plug_command, study_command,
    plot_command, report_command, compare_command, lesson_command, exercises_command, db_command,
    threeen1_command, package_command;

static const struct command *const commands[] = {
    &run_command,     &advise_command,
    &lab_command,     &plug_command,
    &study_command,   &plot_command,
    &report_command,  &compare_command,
    &lesson_command,  &exercises_command,
    &db_command,      &threeen1_command,
    &package_command, NULL,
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

int main(int argc, char **argv)
{
    return program_main(&program_command, argc, argv);
}
