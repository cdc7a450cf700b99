/* Making a transaction's writes appear all at once, as one journal record. */
#ifndef HAIL_COMMIT_H
#define HAIL_COMMIT_H

#include "engine/txn/transaction.h"

/*
 * Validates, journals and applies. The caller then ends the transaction and waits for `*position`,
 * which is 0 if there were no writes. HAIL_ECONFLICT.
 */
int transaction_commit(struct transaction *transaction, uint64_t *position);

#endif
