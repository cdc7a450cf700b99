/* How other commands (lab, study, lesson) start a run, in their own process. */
#ifndef TOOLS_RUN_RUN_H
#define TOOLS_RUN_RUN_H

#include "tools/program/cli/command.h"

/* For the `run_options` of a command that takes the options of `run` too. */
const struct option_group *run_option_groups(void);

struct examiner;
struct sweep;

/* Takes the place of the sweep, for a command that makes several sweeps of its own into one result.
 * `base` has the checked plan of the arguments, the open result directory, and the document. */
struct conductor {
    enum exit_code (*conduct)(void *context, const struct sweep *base);
    void *context;
};

struct run_request {
    /* The words after `collatzbench run`; ends with NULL. Every option of a case adds to its
     * list when repeated; of the others (--out, --repeat...) the later wins. */
    const char *const *arguments;
    const json_t *extra; /* optional fields for the top of results.json, such as "study" */
    bool no_tables;      /* print nothing on stdout */
    const struct examiner *examiner;   /* optional */
    const struct conductor *conductor; /* optional */
};

struct run_outcome {
    json_t *document; /* as in results.json; NULL if no work began */
    char *directory;  /* the result directory; likewise */
};

/* Plans, runs, saves and presents, as `collatzbench run` does; prints its own errors and returns
 * an exit code. It catches Ctrl-C (tools/program/cli/interrupt.h). `outcome` may be NULL. */
int run_execute(const struct run_request *request, struct run_outcome *outcome);
void run_outcome_free(struct run_outcome *outcome);

/* The most that any one case needs. */
struct run_needs {
    uint64_t disk_bytes;    /* on one target, a journal beside the database included */
    uint64_t journal_bytes; /* the journal's part of that */
    const char *storeless;  /* the name of a workload among them that uses no store, or NULL */
};

/* Checks every option and case without looking at any target, which need not exist yet. */
bool run_check(const char *const *arguments, struct run_needs *needs, struct failure *why);

/* Checks what else can be known without the targets: memory, the rights that the settings need,
 * and --out. For a caller that takes long to make its targets. */
bool run_check_machine(const char *const *arguments, struct failure *why);

#endif
