/* Changes the kernel's limits on dirty pages for the length of a run. They affect the whole
 * machine, so the caller must have the user's explicit consent. The old values come back even if
 * the program is killed.
 *
 * COLLATZBENCH_VM_DIRECTORY names a directory to use instead of /proc/sys/vm, for tests. */
#ifndef TOOLS_MACHINE_DIRTY_LIMITS_H
#define TOOLS_MACHINE_DIRTY_LIMITS_H

#include "workloads/support/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct dirty_limits;

/* Says whether the limits could be set to these values, and changes nothing. Here and below, 0
 * leaves a limit as the machine has it. */
bool dirty_limits_check(uint64_t dirty_bytes, uint64_t background_bytes, struct failure *why);

/* Sets vm.dirty_bytes and vm.dirty_background_bytes, after undoing what a run that was killed with
 * its guardian left. Returns NULL, with nothing changed, on failure. */
struct dirty_limits *dirty_limits_apply(uint64_t dirty_bytes, uint64_t background_bytes,
                                        struct failure *why);

/* Puts the old values back and frees `limits`. Accepts NULL. */
bool dirty_limits_restore(struct dirty_limits *limits, struct failure *why);

/* The kernel's dirty-page settings as they are now. */
json_t *dirty_limits_to_json(void);

#endif
