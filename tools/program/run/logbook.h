/* The result directory, and plan.json in it: what --resume needs to go on after a kill.
 *
 *     {"schema": 1, "arguments": ["--fs=/mnt/xfs", ...], "working_directory": "/home/me",
 *      "cpus": 2, "token": "...", "in_lab": false, "cases": [...], "extra": {...},
 *      "current": {"case": 0, "round": 0, "directories": [...]}}
 *
 * results.json beside it says which trials have finished. Rewriting both for each trial would make
 * a sweep's time grow with the square of its size. So while it lasts, what has changed is appended
 * to progress.jsonl, a line at a time:
 *
 *     {"schema": 1, "current": {...}}
 *     {"schema": 1, "run": {...}}
 */
#ifndef TOOLS_RUN_LOGBOOK_H
#define TOOLS_RUN_LOGBOOK_H

#include "tools/program/run/plan.h"

/* All zeroes is a closed one. An open one is locked against a second --resume. */
struct logbook {
    char *directory; /* NULL on the MPI ranks that save nothing */
    json_t *saved;
    FILE *lock;
    FILE *progress;
    json_t *logged_runs; /* after logbook_open(): results.json may lack some of these */
};

/* Describes a new run, and writes nothing yet. */
void logbook_begin(struct logbook *logbook, const struct plan *plan, const json_t *extra);

/* Makes the result directory. It refuses one in which the run could overwrite a file. */
bool logbook_create(struct logbook *logbook, const char *out, struct failure *why);

/* Says in advance whether logbook_create() would refuse `out` for what it holds. */
bool logbook_check_out(const char *out, struct failure *why);

/* For --resume. Also changes to the run's working directory, so that its paths mean the same. */
bool logbook_open(struct logbook *logbook, const char *directory, struct failure *why);
GStrv logbook_arguments(const struct logbook *logbook);
bool logbook_matches(const struct logbook *logbook, const struct plan *plan, struct failure *why);

const char *logbook_token(const struct logbook *logbook);

/* The trial that is under way. */
struct bookmark {
    size_t case_index;
    uint64_t round;
    GStrv directories; /* NULL or empty if there is none */
};

bool logbook_set_bookmark(struct logbook *logbook, const struct bookmark *bookmark,
                          struct failure *why);
struct bookmark logbook_bookmark(const struct logbook *logbook);

bool logbook_add_run(struct logbook *logbook, json_t *run, struct failure *why);

/* Once results.json holds every run: brings plan.json up to date, and removes progress.jsonl. */
bool logbook_fold(struct logbook *logbook, struct failure *why);

void logbook_close(struct logbook *logbook);

#endif
