/* Makes and checks the keys and values of the kv workload. */
#include "workloads/kv/record.h"
#include "workloads/support/random.h"

/* Each step is reversible on 63 bits, so no two records collide. */
uint64_t kv_scattered_number(uint64_t record)
{
    const uint64_t mask = KV_SCATTERED_FIRST - 1;
    for (int round = 0; round < 2; round++) {
        record = (record + 1) * UINT64_C(0x9e3779b97f4a7c15) & mask;
        record ^= record >> 31;
    }
    return KV_SCATTERED_FIRST | record;
}

struct kv_key kv_key(uint64_t number)
{
    struct kv_key key;
    for (int i = KV_KEY_BYTES - 1; i >= 0; i--, number >>= 4)
        key.digits[i] = "0123456789abcdef"[number & 15];
    return key;
}

void kv_values_init(struct kv_values *values, size_t bytes, double compressibility_percent,
                    uint64_t seed)
{
    struct random random = random_seeded(seed, UINT64_MAX);
    values->bytes = bytes;
    random_fill(&random, values->filler, sizeof values->filler);
    /* The header does not compress, so the rest of each value has to make up for it. */
    size_t period = bytes - KV_HEADER_BYTES;
    size_t zeros = (size_t)(compressibility_percent / 100 * (double)bytes);
    for (size_t i = 0; period > 0 && i < sizeof values->filler; i++)
        values->filler[i] = i % period < zeros ? 0 : values->filler[i];
}

static const unsigned char *filler_of(const struct kv_values *values, const uint64_t header[2])
{
    return values->filler + random_mix(header[0] + random_mix(header[1])) % KV_FILLER_BYTES;
}

void kv_make_value(const struct kv_values *values, uint64_t number, uint64_t version,
                   unsigned char value[STORE_VALUE_MAX])
{
    const uint64_t header[] = {number, version};
    memcpy(value, header, KV_HEADER_BYTES);
    memcpy(value + KV_HEADER_BYTES, filler_of(values, header), values->bytes - KV_HEADER_BYTES);
}

bool kv_read_value(const struct kv_values *values, struct store_bytes value, uint64_t *number,
                   uint64_t *version)
{
    uint64_t header[2];
    if (value.size != values->bytes)
        return false;
    memcpy(header, value.data, KV_HEADER_BYTES);
    *number = header[0];
    *version = header[1];
    return memcmp((const unsigned char *)value.data + KV_HEADER_BYTES, filler_of(values, header),
                  values->bytes - KV_HEADER_BYTES) == 0;
}
