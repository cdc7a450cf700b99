/* Turns a failed allocation into a message that names the cause. */
#include "tools/program/cli/shortage.h"

#include "tools/program/cli/command.h"
#include "workloads/support/number.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Allocates nothing. */
static _Noreturn void give_up(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        fprintf(stderr, "collatzbench: out of memory: `ulimit -v` allows only %s\n",
                format_size(limit.rlim_cur).text);
    else
        fputs("collatzbench: out of memory\n", stderr);
    _exit(EXIT_FAILED);
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        give_up();
    return memory;
}

static void on_message(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if ((level & G_LOG_LEVEL_ERROR) && strstr(message, "failed to allocate"))
        give_up();
    g_log_default_handler(domain, level, message, data);
}

void shortage_catch(void)
{
    json_set_alloc_funcs(allocate, free);
    g_log_set_default_handler(on_message, NULL);
}
