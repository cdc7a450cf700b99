/* The data that the raw I/O workloads write, and check when they read it back.
 *
 * A record is one block of seeded noise, XORed with a word that stands for the record's file,
 * position and version. So no two records are alike, and by default a filesystem can neither
 * compress nor deduplicate them; a misplaced or stale record fails its check; and both making and
 * checking one run at the speed of the CPU's cache, which keeps them out of the measurement. */
#ifndef WORKLOADS_RAW_RECORD_H
#define WORKLOADS_RAW_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The records of one file. */
struct records {
    size_t record_bytes;
    uint64_t file_key;
    unsigned char *noise;
    unsigned char *buffer; /* one record, aligned for direct I/O */
};

struct records records_new(size_t record_bytes, uint64_t seed, uint64_t file_number);
void records_free(struct records *records);

/* From now on that share of each 512 bytes repeats one short pattern, which compresses away. */
void records_make_compressible(struct records *records, double percent);

/* Fills the buffer with a record. */
void record_make(struct records *records, uint64_t number, unsigned version);

/* Whether the buffer holds exactly that record. */
bool record_matches(const struct records *records, uint64_t number, unsigned version);

#endif
