/* Runs one trial in a process of its own, and watches it from outside.
 *
 * The program itself never opens a store. So whatever an engine does (crash, hang, or outgrow
 * --memory), the program lives to say so, tidy up and go on to the next trial. */
#ifndef TOOLS_RUN_SUPERVISE_H
#define TOOLS_RUN_SUPERVISE_H

#include "tools/program/run/plan.h"
#include "tools/program/run/ranks.h"

struct assignment {
    const struct run_case *run_case;
    GStrv directories; /* its workspace */
    uint64_t seed;
    bool keep;
    bool resumed;
    struct ranks *ranks;
    const char *position; /* for the progress bar; NULL shows none */

    const char *trace_name; /* NULL: no trace */
    const char *result_directory;
    bool draw_trace;
};

/* Adds what was measured to `run`. True if the trial ran to its end and passed its check. */
bool supervise(const struct assignment *assignment, json_t *run, struct failure *why);

#endif
