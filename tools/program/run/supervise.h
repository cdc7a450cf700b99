/* Runs one trial in a process of its own, and watches it from outside.
 *
 * The program itself never opens a store. So whatever an engine does (crash, hang, or outgrow
 * --memory), the program lives to say so, tidy up and go on to the next trial. */
#ifndef TOOLS_RUN_SUPERVISE_H
#define TOOLS_RUN_SUPERVISE_H

#include "tools/program/run/plan.h"
#include "tools/program/run/progress.h"
#include "tools/program/run/ranks.h"

struct assignment {
    const struct run_case *run_case;
    GStrv directories; /* its workspace */
    uint64_t seed;
    bool keep;
    bool resumed;
    bool takes_turns;
    struct ranks *ranks;

    const char *trace_name; /* NULL: no trace */
    const char *result_directory;
    bool draw_trace;
};

struct supervision;

/* A trial that cannot start says why at its end. Both arguments must last until then. */
struct supervision *supervision_start(const struct assignment *assignment,
                                      struct progress *progress);

/* For a trial that takes turns: waits until it rests, and says whether it wants another turn. */
bool supervision_await_rest(struct supervision *supervision);
void supervision_give_turn(struct supervision *supervision);

/* Lets the trial run to its end, adds what it measured to `run`, and frees the supervision. True
 * if it got there and passed its check. */
bool supervision_end(struct supervision *supervision, json_t *run, struct failure *why);

#endif
