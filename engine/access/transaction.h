/*
 * Transactions are optimistic. One holds no lock while it runs: it notes the stamp of each leaf
 * that it reads, and keeps its writes to itself. If every stamp is the same at commit, all that it
 * read was true at that moment. A miss or a scan reads a leaf too, so there are no phantoms.
 */
#ifndef HAIL_TRANSACTION_H
#define HAIL_TRANSACTION_H

#include "engine/access/write_set.h"
#include "engine/handle.h"

struct leaf_read {
    uint32_t block;
    uint64_t stamp;
};

struct transaction {
    bool is_active;
    bool is_exclusive; /* it has closed the gate */
    bool is_doomed;    /* its reads can no longer be checked */
    unsigned flags;
    unsigned conflicts; /* in a row */
    uint64_t serial;    /* counts beginnings and endings, so that a cursor can tell */
    struct leaf_read *reads;
    size_t read_count;
    size_t read_capacity;
    struct write_set writes;
};

int transaction_note_read(hail_db *db, struct leaf_read read);

/* A leaf that we split for our own writes still holds what we read, so that is no conflict. */
int transaction_follow_split(hail_db *db);
int transaction_write(hail_db *db, const struct record *update);

/* HAIL_ECONFLICT if a leaf that it read has changed. The caller holds no latch. */
int transaction_validate(hail_db *db);

void transaction_free_buffers(struct transaction *transaction);

#endif
