/*
 * Reads the stream of records from a chain of generations, and tells its true end from damage.
 *
 * A batch that does not validate is the torn tail of a crash, unless something proves that it was
 * once durable: a later batch that says so, or a later generation that was used.
 */
#ifndef HAIL_JOURNAL_READER_H
#define HAIL_JOURNAL_READER_H

#include "engine/format/batch.h"
#include "engine/format/record.h"
#include "engine/journal/generations.h"

struct journal_reader {
    struct os *os;
    const struct chain *chain; /* NULL to read one file alone */
    struct file file;
    struct generation_header generation;

    struct journal_mark batch_start;
    struct journal_mark next_batch; /* after the last record: the end of the journal */
    struct batch_header batch;
    uint64_t confirmed_offset; /* the file is known to be durable up to here */
    uint64_t confirmed_position;
    hail_bytes unread; /* of the batch's records */
    uint64_t position; /* of the record last returned */
    uint64_t record_bytes;

    struct buffer buffer;
    struct buffer expanded; /* the records of a compressed batch */
    uint64_t generations_read;
    uint64_t bytes_read;
};

/* Close the reader whatever these two return. `chain` must outlive it. */
int reader_open(struct journal_reader *reader, struct os *os, const struct chain *chain,
                struct journal_mark from);
int reader_open_file(struct journal_reader *reader, struct os *os, const char *path);

/* HAIL_END_OF_JOURNAL at the end of the journal. The record is valid until the next
 * call, and OVERREAD_BYTES beyond it can be read. */
int reader_next(struct journal_reader *reader, struct record *record);

/* Describes a record that has a good checksum and makes no sense. Returns HAIL_ECORRUPT. */
int reader_reject_record(struct journal_reader *reader);

/* Describes a journal that ends before a position known to be durable. Returns HAIL_ECORRUPT. */
int reader_reject_end(struct journal_reader *reader);

/* Gives the first failure, `result` included. */
int reader_close(struct journal_reader *reader, int result);

/* Whether a generation exists and anything was written to it after its header. */
int generation_was_used(struct os *os, const struct chain *chain, uint64_t generation, bool *used);

/* Whether any of the next few generations, from `first` on, was. */
int generations_used_from(struct os *os, const struct chain *chain, uint64_t first, bool *used);

#endif
