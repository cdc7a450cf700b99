/*
 * Records every read, write and sync that the engine makes, in all processes of one trial.
 *
 * Calls go into a ring of fixed size in shared memory, and from there in batches to a nameless
 * file, so memory does not grow with the run. Without a trace the engine has no observer, and
 * nothing here runs.
 */
#ifndef TOOLS_TRACE_TRACE_H
#define TOOLS_TRACE_TRACE_H

#include "workloads/store.h"
#include "workloads/support/failure.h"

#include <jansson.h>

struct trace;

/* Call before forking: children record into the same trace. `directory` exists, and will get the
 * trace's files. Returns NULL on failure. */
struct trace *trace_create(const char *directory, struct failure *why);

/* For store_create and store_attach, in any process or thread. */
struct store_observer trace_observer(struct trace *trace);

/* Notes the state of the pool. One process calls it, as often as it likes. */
void trace_sample(struct trace *trace, const struct store_stats *stats);

/*
 * Once the store is closed, and outside all timing: writes NAME.csv, NAME.perfetto.json and
 * NAME.fio and, with `draw`, the pictures NAME-offsets, NAME-commits and NAME-pool. `name` is ours,
 * such as "trace". Adds a "trace" object, which lists the files, to `result` (which may be NULL).
 */
bool trace_save(struct trace *trace, const char *name, bool draw, json_t *result,
                struct failure *why);

enum trace_picture {
    TRACE_OFFSETS,
    TRACE_COMMITS,
    TRACE_POOL,
    TRACE_PICTURES,
};

/* Draws just one picture, as NAME, if the trace has anything to show in it. */
bool trace_draw(struct trace *trace, enum trace_picture picture, const char *name,
                struct failure *why);

/* Accepts NULL. */
void trace_free(struct trace *trace);

#endif
