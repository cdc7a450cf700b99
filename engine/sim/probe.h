/* Looks inside a running engine and its files, for a lesson, without making a call of its own. */
#ifndef HAIL_SIM_PROBE_H
#define HAIL_SIM_PROBE_H

#include "engine/format/node.h"
#include "engine/sim/sim.h"

/* `os` is a note's, and its handle is still open. */

uint32_t probe_block_count(const struct os *os);

/* NULL if the pool does not hold the block. */
const struct node *probe_pool(const struct os *os, uint32_t number, bool *is_dirty);

/* Shows the records that are in the journal's buffer and not yet in its file. */
void probe_journal_buffer(const struct os *os, hail_record_visitor *visit, void *context);

enum probed_block {
    PROBED_BLANK, /* nothing was ever written there */
    PROBED_SOUND,
    PROBED_TORN,
};

/* `node` has room for a block, and is filled if that is sound. */
enum probed_block probe_file(const struct sim *sim, const char *path, uint32_t block_bytes,
                             uint32_t number, struct node *node);

#endif
