/* `collatzbench plug`: a power cut made by hand, which tests the drive too. */
#ifndef TOOLS_PLUG_PLUG_H
#define TOOLS_PLUG_PLUG_H

#include "tools/program/cli/command.h"

extern const struct command plug_command, plug_write_command, plug_verify_command;

#endif
