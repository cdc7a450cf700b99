/* The `plug` command. */
#include "tools/program/plug/plug.h"

static const struct command *const subcommands[] = {&plug_write_command, &plug_verify_command,
                                                    NULL};

const struct command plug_command = {
    .name = "plug",
    .summary = "Test a real drive by pulling its plug",
    .description =
        "Log in from another machine, so that its terminal keeps what is printed. Start `plug "
        "write`, and cut the power while it runs. After the boot, give `plug verify` the last "
        "number that you saw. It needs no root.\n\n"
        "A power cut can damage anything on the machine. Use one whose data you can lose.",
    .examples = "ssh server collatzbench plug write --fs /mnt/data\n"
                "ssh server collatzbench plug verify --fs /mnt/data --acknowledged 48213",
    .subcommands = subcommands,
};
