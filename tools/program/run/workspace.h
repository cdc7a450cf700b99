/* The directories that one trial works in: a fresh one on each target, then one for a journal
 * that lies elsewhere. They are named first, noted in plan.json, and only then made, so that
 * --resume knows of them whenever a kill came. Their names hold the run's token, and no other
 * directory is ever taken up or removed: a stale or edited plan.json cannot cost anybody a file. */
#ifndef TOOLS_RUN_WORKSPACE_H
#define TOOLS_RUN_WORKSPACE_H

#include "tools/program/run/plan.h"

GStrv workspace_name(const struct run_case *run_case, const char *token);

/* On failure, the list keeps only those that were made. */
bool workspace_create(GStrv directories, struct failure *why);

/* Whether these are a complete workspace of this case and this run. */
bool workspace_is_ours(const struct run_case *run_case, const char *token, GStrv directories);

/* Removes those of the directories whose names hold the token. */
bool workspace_remove(const char *token, GStrv directories, struct failure *why);

#endif
