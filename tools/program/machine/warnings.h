/* The reasons not to take a run at face value. */
#ifndef TOOLS_MACHINE_WARNINGS_H
#define TOOLS_MACHINE_WARNINGS_H

#include <jansson.h>

/* Judges a finished run by its own JSON: fs, journal_fs, system, memory, elapsed_s, close_s,
 * database_bytes and counters, any of which may be absent. Returns the run's "warnings", an array
 * of {"code", "message"}. A message holds no figures of the run, so that a table can print it once
 * for all the runs that share it. */
json_t *warnings_for_run(const json_t *run);

#endif
