/* Tellers who move money between accounts, so that the total shows any broken transaction. */
#ifndef TESTS_ENGINE_BANK_H
#define TESTS_ENGINE_BANK_H

#include "tests/engine/support/harness.h"

/*
 * One transfer, with a receipt that replaces an older one elsewhere in the tree, so that nodes
 * split and merge. `*transfers` is how many this teller has now made.
 */
int bank_transfer(hail_db *db, int teller, struct random *random, unsigned flags,
                  int64_t *transfers);

/*
 * In one transaction: fails the test unless the accounts add up to nothing and each teller has
 * exactly its latest receipts. Gives each teller's number of transfers.
 */
int bank_audit(hail_db *db, int64_t transfers[SIM_MAX_PROCESSES]);

#endif
