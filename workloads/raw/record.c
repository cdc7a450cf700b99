/* Makes and checks records, sixteen bytes at a time on any CPU that has vectors. */
#include "workloads/raw/record.h"

#include "workloads/support/random.h"

#include <glib.h>
#include <stdlib.h>

typedef uint64_t word_pair __attribute__((vector_size(16), may_alias));

/* No device asks more of a buffer's address than the largest page. */
#define BUFFER_ALIGNMENT ((size_t)64 << 10)

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

struct records records_new(size_t record_bytes, uint64_t seed, uint64_t file_number)
{
    struct random random = random_seeded(seed, file_number);
    struct records records = {.record_bytes = record_bytes, .file_key = random_next(&random)};

    size_t padded_bytes = round_up(record_bytes, sizeof(word_pair));
    records.noise = g_malloc0(2 * padded_bytes + BUFFER_ALIGNMENT);
    uintptr_t start = (uintptr_t)records.noise;
    records.buffer = records.noise + (round_up(start + padded_bytes, BUFFER_ALIGNMENT) - start);
    random_fill(&random, records.noise, padded_bytes);
    return records;
}

void records_free(struct records *records)
{
    free(records->noise);
    *records = (struct records){0};
}

void records_make_compressible(struct records *records, double percent)
{
    const size_t period = 512;
    for (size_t i = 0; percent > 0 && i < records->record_bytes; i++)
        if ((double)(i % period) < percent / 100 * (double)period)
            records->noise[i] = 0;
}

static word_pair record_mask(const struct records *records, uint64_t number, unsigned version)
{
    uint64_t word = random_mix(random_mix(records->file_key + number) + version);
    return (word_pair){word, random_mix(word)};
}

void record_make(struct records *records, uint64_t number, unsigned version)
{
    word_pair mask = record_mask(records, number, version);
    const word_pair *noise = (const word_pair *)records->noise;
    word_pair *data = (word_pair *)records->buffer;
    size_t pairs = round_up(records->record_bytes, sizeof mask) / sizeof mask;
#pragma GCC unroll 4
    for (size_t i = 0; i < pairs; i++)
        data[i] = noise[i] ^ mask;
}

bool record_matches(const struct records *records, uint64_t number, unsigned version)
{
    word_pair mask = record_mask(records, number, version);
    const word_pair *noise = (const word_pair *)records->noise;
    const word_pair *data = (const word_pair *)records->buffer;
    size_t whole_pairs = records->record_bytes / sizeof mask;
    word_pair differences = {0, 0};
#pragma GCC unroll 4
    for (size_t i = 0; i < whole_pairs; i++)
        differences |= data[i] ^ noise[i] ^ mask;
    if (differences[0] | differences[1])
        return false;

    size_t tail_bytes = records->record_bytes % sizeof mask;
    if (tail_bytes == 0)
        return true;
    word_pair tail = noise[whole_pairs] ^ mask;
    return memcmp(&tail, &data[whole_pairs], tail_bytes) == 0;
}
