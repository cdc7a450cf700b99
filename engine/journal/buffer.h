/*
 * The shared journal buffer: a ring that every process appends to at once, and that one process
 * at a time writes to the file.
 *
 *     durable <= written <= filled <= reserved
 *
 * Space is reserved with one atomic addition and filled afterwards, so for a moment there is a
 * hole. Nothing past a hole is written, and so nothing past it is acknowledged.
 */
#ifndef HAIL_JOURNAL_BUFFER_H
#define HAIL_JOURNAL_BUFFER_H

#include "engine/handle.h"
#include "engine/journal/format.h"

static inline uint64_t journal_end(const hail_db *db)
{
    return atomic_load(&db->region->journal.reserved);
}

/* With no journal there is nothing to wait for. */
static inline bool journal_is_durable(const hail_db *db, uint64_t position)
{
    return db->region->settings.journal == HAIL_JOURNAL_OFF ||
           atomic_load(&db->region->journal.durable) >= position;
}

/* Appends a record from inside the gate, and gives its position. */
int journal_append(hail_db *db, const struct record *record, uint64_t *position);

/* Returns once the journal is durable up to `position`. One sync serves all who wait for it. */
int journal_make_durable(hail_db *db, uint64_t position, hail_reason reason);

/*
 * After a change, with no latch held: waits until it is durable if that is asked for, and
 * otherwise takes this handle's turn at emptying the buffer.
 */
int journal_finish_change(hail_db *db, uint64_t position, bool durably);

/* Timed work: async updates get a bounded time to reach the disk. */
int journal_flush_if_due(hail_db *db);

/* Where reading must begin to see every record that is appended from now on. */
int journal_take_mark(hail_db *db, struct journal_mark *mark);

#endif
