/* TPC-B's one transaction, and the audit which shows that none was lost or done by halves. */
#ifndef WORKLOADS_TPCB_LEDGER_H
#define WORKLOADS_TPCB_LEDGER_H

#include "workloads/bank/bank.h"
#include "workloads/support/random.h"

enum {
    /* Keys plus values that one deposit stores: three rows and a line of history. */
    LEDGER_DEPOSIT_BYTES = 3 * BANK_ROW_BYTES + 18 + 17 + 16 + 24 + 50,
};

/* A deposit, or a withdrawal if the amount is negative. */
struct deposit {
    uint32_t client;
    uint64_t sequence; /* among that client's deposits */
    uint32_t rows[BANK_TABLES];
    int32_t amount;
};

struct deposit ledger_draw(struct random *random, uint64_t scale, uint32_t client,
                           uint64_t sequence);

/* In one transaction: adds the amount to the account, reads its balance back, adds the amount to
 * the teller and the branch, and appends a line to the history. */
bool ledger_deposit(struct store *store, struct deposit *deposit, struct failure *why);

struct audit {
    uint64_t deposits; /* lines of history */
    int64_t total;     /* of the amounts, and so of each table's balances */
};

/* Fails unless every balance is the sum of its lines of history. Nobody may write meanwhile. */
bool ledger_audit(struct store *store, uint64_t scale, struct audit *audit, struct failure *why);

#endif
