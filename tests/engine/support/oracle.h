/*
 * What an ordered store should hold: a sorted array, and beside it LMDB, which must agree with it
 * at every step. LMDB is left out for keys that it refuses.
 */
#ifndef TESTS_ENGINE_ORACLE_H
#define TESTS_ENGINE_ORACLE_H

#include "tests/engine/support/harness.h"

enum {
    LMDB_MAX_KEY_BYTES = 511
};

struct entry {
    hail_bytes key, value;
};

enum relation {
    AT,
    AT_OR_AFTER,
    AFTER,
    BEFORE
};

struct oracle;

/* `lmdb_path` is NULL for the array alone. */
struct oracle *oracle_new(const char *lmdb_path);
void oracle_free(struct oracle *oracle);

size_t oracle_count(const struct oracle *oracle);
const struct entry *oracle_entry(const struct oracle *oracle, size_t index);

/* NULL if there is none. Keys and values stay valid for as long as the oracle does. */
const struct entry *oracle_find(struct oracle *oracle, enum relation relation, hail_bytes key);
void oracle_put(struct oracle *oracle, hail_bytes key, hail_bytes value);
bool oracle_delete(struct oracle *oracle, hail_bytes key);

void oracle_begin(struct oracle *oracle);
void oracle_end(struct oracle *oracle, bool commit);

#endif
