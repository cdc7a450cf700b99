/* Made-up results with round figures, so that a test knows what tables and plots must say. */
#ifndef TESTS_TOOLS_RESULTS_MADE_UP_H
#define TESTS_TOOLS_RESULTS_MADE_UP_H

#include "tools/program/present/present.h"

json_t *made_up_results(void);

/* Adds a 3n+1 run of 1:last on /mnt/FS, with 3 reads and 2 updates a start. Returns it, borrowed.
 */
json_t *made_up_run(json_t *results, const char *fs, json_int_t last, double elapsed_s);

/* Adds `count` repeats that take from elapsed_s upwards, in steps of 1%. */
void made_up_repeats(json_t *results, const char *fs, json_int_t last, double elapsed_s, int count);

/* Adds a run of the `io` workload with two phases. Reading is twice as fast as writing. */
json_t *made_up_io_run(json_t *results, const char *fs, int workers, double write_bytes_per_s);

/* Sets a member to the value that `json` spells. */
void made_up_set(json_t *object, const char *key, const char *json);

/* What present_tables prints. Allocated. */
char *made_up_tables(const json_t *results, enum table_style style);

#endif
