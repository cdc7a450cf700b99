/* Recognises the errors that a resource limit causes. */
#include "workloads/support/limits.h"

#include "workloads/support/number.h"

#include <string.h>

uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/* Engines and libuv pass an error on as text alone, the latter in words of its own. */
static const struct {
    int resource;
    const char *symptom, *option, *what;
    bool in_bytes;
} limits[] = {
    {RLIMIT_FSIZE, "file too large", "-f", "a file", true},
    {RLIMIT_AS, "cannot allocate memory", "-v", "a process's address space", true},
    {RLIMIT_AS, "not enough memory", "-v", "a process's address space", true},
    {RLIMIT_AS, "out of memory", "-v", "a process's address space", true},
    {RLIMIT_AS, "temporarily unavailable", "-v", "a process's address space", true},
    {RLIMIT_AS, "(aborted)", "-v", "a process's address space", true},
    {RLIMIT_AS, "(trace/breakpoint trap)", "-v", "a process's address space", true},
    {RLIMIT_NOFILE, "too many open files", "-n", "a process's open files", false},
    {RLIMIT_NPROC, "temporarily unavailable", "-u", "this user's processes", false},
};

char *limits_remark(const char *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(limits) && !strstr(message, "ulimit"); i++) {
        uint64_t limit = limit_of(limits[i].resource);
        if (limit != UINT64_MAX && strcasestr(message, limits[i].symptom))
            return g_strdup_printf("; ulimit %s limits %s to %s", limits[i].option, limits[i].what,
                                   (limits[i].in_bytes ? format_size : format_count)(limit).text);
    }
    return g_strdup("");
}
