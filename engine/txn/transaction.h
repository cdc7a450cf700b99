/*
 * A handle's transaction, and its reads whether or not one is active.
 *
 *     TRY(transaction_begin(transaction, false));
 *     ...transaction_get() and transaction_write()...
 *     result = transaction_end(transaction, transaction_commit(transaction, &position));
 *
 * Transactions are optimistic. One holds no lock while it runs: it notes the stamp of each leaf
 * that it reads, and keeps its writes to itself. If every stamp is the same at commit, all that it
 * read was true at that moment. A miss or a scan reads a leaf too, so there are no phantoms.
 */
#ifndef HAIL_TRANSACTION_H
#define HAIL_TRANSACTION_H

#include "engine/txn/notice.h"
#include "engine/txn/read_set.h"
#include "engine/txn/write_set.h"

/* All zero before it is first attached. */
struct transaction {
    struct tree *tree;
    struct notice *notice;
    uint64_t notice_version; /* as await_whole_commit() last saw it */
    bool is_active;
    bool is_exclusive;    /* it has closed the gate */
    bool has_large_value; /* among its writes */
    unsigned conflicts;   /* in a row */
    uint64_t serial; /* counts beginnings, endings and attachments, so that a cursor can tell */
    struct read_set reads;
    struct write_set writes;
};

/* An active transaction stays so, but what it read in another session can no longer be checked. */
void transaction_attach(struct transaction *transaction, struct tree *tree, struct notice *notice);
void transaction_free(struct transaction *transaction, struct os *os);

/* For whoever reads the tree without looking at the notice. */
int await_whole_commit(struct transaction *transaction);

int transaction_begin(struct transaction *transaction, bool exclusive);

/* Ends it after work that gave `result`, and returns that. */
int transaction_end(struct transaction *transaction, int result);

/*
 * The key is as for node_search(). Unless `value` is NULL, the value is copied to `buffer`, which
 * holds a block and grows for a large one. HAIL_ENOTFOUND, with no message; HAIL_SESSION_ENDED.
 */
int transaction_get(struct transaction *transaction, hail_bytes key, struct buffer *buffer,
                    hail_bytes *value);

/* For a reader that goes to the tree itself, after await_whole_commit(). */
int transaction_note_leaf(struct transaction *transaction, struct leaf_read read);

int transaction_write(struct transaction *transaction, const struct record *update);

/* HAIL_ECONFLICT unless all that it read was true at one moment. */
int transaction_validate(struct transaction *transaction);

#endif
