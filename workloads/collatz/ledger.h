/* The workers' bookkeeping, which lives in the database beside the spelled numbers.
 *
 *     "#counter"   the format's version, and how many starts have been claimed
 *     "#claim N"   the block that worker N has claimed and not finished
 *     "#totals"    the counts of the workers that have finished
 *     "＃answer"   the longest result so far, its start, and the highest number
 *
 * Every start reads the answer, and every claim writes the counter. So they lie at opposite ends
 * of the key order ('#' sorts before every spelled word, and the full-width '＃' after), where no
 * engine keeps them in one block. Values are the structures below, in the machine's byte order. */
#ifndef WORKLOADS_COLLATZ_LEDGER_H
#define WORKLOADS_COLLATZ_LEDGER_H

#include "workloads/collatz/sequence.h"
#include "workloads/store.h"

struct tally {
    uint64_t starts, reads, updates, key_bytes, value_bytes;
};

/* `count` starts from `first`; a count of 0 is no block. */
struct claim {
    uint64_t first, count;
};

struct ledger {
    uint64_t claimed;
    struct answer answer;
    struct tally totals;
};

/* In one transaction, clears the worker's claim and records its next: at most `wanted` starts. */
bool ledger_claim(struct store *store, uint32_t worker, struct range starts, uint64_t wanted,
                  struct claim *claim, struct failure *why);

/* The block that a worker has claimed and not finished, if any. */
bool ledger_open_claim(struct store *store, uint32_t worker, struct claim *claim,
                       struct failure *why);

/* In one transaction, which most often changes nothing and so writes nothing. */
bool ledger_raise_answer(struct store *store, const struct answer *candidate, struct failure *why);

/* In a durable transaction. */
bool ledger_add_totals(struct store *store, const struct tally *tally, struct failure *why);

/* What is not there yet reads as zeroes. */
bool ledger_read(struct store *store, struct ledger *ledger, struct failure *why);

#endif
