#include "engine/os/check.h"

#include <stdio.h>
#include <stdlib.h>

_Thread_local struct check_hooks check_hooks;

_Noreturn void check_failed(const char *rule, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: hailstone broke its own rule: %s\n", file, line, rule);
    if (check_hooks.on_failure != NULL)
        check_hooks.on_failure(check_hooks.context);
    abort();
}
