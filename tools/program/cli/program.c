#include "tools/program/cli/program.h"

#include "tools/program/build_info/version.h"
#include "tools/program/cli/shortage.h"
#include "tools/program/cli/signpost.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* If a standard stream is closed, the next file to be opened takes its number, and text for the
 * user would land in a database. A read-only stand-in makes such writes fail instead. */
static bool occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return true;
}

int program_main(const struct command *program, int argc, char **argv)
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
        code = command_dispatch(program, (const char *const *)argv + (argc > 0));
    if (argc > 1 && (code == EXIT_USAGE || code == EXIT_FAILED))
        signpost_print((const char *const *)argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_OK)
        code = command_error(EXIT_FAILED, "cannot write to standard output");
    return code;
}
