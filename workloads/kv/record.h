/* The records of the kv workload. Every byte follows from the record's key and version, so any
 * value that an engine returns can be checked on the spot. */
#ifndef WORKLOADS_KV_RECORD_H
#define WORKLOADS_KV_RECORD_H

#include "workloads/store.h"

enum {
    KV_KEY_BYTES = 16,    /* A 64-bit number in hexadecimal. */
    KV_HEADER_BYTES = 16, /* A value starts with its key's number and its version. */
    KV_FILLER_BYTES = 1 << 16,
};

/* The numbers of the keys that are filled in order lie below this, the scattered ones above. */
#define KV_SCATTERED_FIRST (UINT64_C(1) << 63)

struct kv_key {
    char digits[KV_KEY_BYTES];
};

/* The rest of a value is a slice of `filler`, which is random but for runs of zeros. */
struct kv_values {
    size_t bytes;
    unsigned char filler[KV_FILLER_BYTES + STORE_VALUE_MAX];
};

/* Different records get different numbers, in no order. */
uint64_t kv_scattered_number(uint64_t record);

struct kv_key kv_key(uint64_t number);

void kv_values_init(struct kv_values *values, size_t bytes, double compressibility_percent,
                    uint64_t seed);

/* Version 0 is what a fill stores. */
void kv_make_value(const struct kv_values *values, uint64_t number, uint64_t version,
                   unsigned char value[STORE_VALUE_MAX]);

/* Whether `value` is whole; if so, gives the key's number and the version that it holds. */
bool kv_read_value(const struct kv_values *values, struct store_bytes value, uint64_t *number,
                   uint64_t *version);

#endif
