/* The database of the tpcb and read-under-write workloads: a bank, as TPC-B and pgbench have it.
 * Each unit of scale is one branch, with 10 tellers and 100,000 accounts. Every one of them is a
 * row of 100 bytes, under a key such as "account 0000012345". */
#ifndef WORKLOADS_BANK_BANK_H
#define WORKLOADS_BANK_BANK_H

#include "workloads/workload.h"

/* In the order of their keys. */
enum bank_table {
    BANK_ACCOUNTS,
    BANK_BRANCHES,
    BANK_TELLERS,
    BANK_TABLES,
};

enum {
    BANK_SCALE_MAX = 40000, /* account numbers have 32 bits */
    BANK_TELLERS_PER_BRANCH = 10,
    BANK_ACCOUNTS_PER_BRANCH = 100000,
    BANK_ROW_BYTES = 100,
    BANK_KEY_MAX = 32,
    BANK_LOAD_BATCH_ROWS = 1250, /* at least */
};

extern const char *const bank_table_names[BANK_TABLES];

uint32_t bank_rows(uint64_t scale, enum bank_table table);
/* Keys plus values of a new bank. */
uint64_t bank_bytes(uint64_t scale);

struct bank_key {
    char text[BANK_KEY_MAX];
    size_t size;
};

/* The name, a space, and the number in `digits` digits, so that keys sort by number. */
struct bank_key bank_key(const char *name, uint64_t number, size_t digits);
struct bank_key bank_row_key(enum bank_table table, uint32_t number);

static inline struct store_bytes bank_key_bytes(const struct bank_key *key)
{
    return (struct store_bytes){key->text, key->size};
}

enum store_status bank_put(struct store *store, enum bank_table table, uint32_t number,
                           int64_t balance);
/* STORE_MISSING also if the value is not this row's, to the byte. */
enum store_status bank_get(struct store *store, enum bank_table table, uint32_t number,
                           int64_t *balance);

/* Visits `count` rows in order from `first`, with one scan. Fails if one is missing or damaged. */
typedef void bank_visitor(void *context, uint32_t number, int64_t balance);
bool bank_scan(struct store *store, enum bank_table table, uint32_t first, uint32_t count,
               bank_visitor *visit, void *context, struct failure *why);

/* Stores every row with a balance of 0, and ends with a checkpoint, so that what follows starts
 * with nothing left to write. Stops early if `*stop` is set. */
bool bank_load(struct store *store, uint64_t scale, const atomic_bool *stop, struct failure *why);

#endif
