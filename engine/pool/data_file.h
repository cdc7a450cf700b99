/* The blocks of the database file: reading, writing and adding them, and making them all durable.
 */
#ifndef HAIL_DATA_FILE_H
#define HAIL_DATA_FILE_H

#include "engine/pool/pool.h"

/* How much a change needs the space that it asks for. */
enum urgency {
    CAN_FAIL,     /* a put: on a full disk it gets an error, and leaves a few blocks in reserve */
    MUST_SUCCEED, /* a delete, which is how a full disk is emptied, or an update that is redone */
};

int data_file_open(struct pool *pool);

/* Reads and checks a block. */
int data_file_read(struct pool *pool, uint32_t number, struct block *block);

/* The caller has kept the write-ahead rule. A failure stops the database. */
int data_file_write(struct pool *pool, struct hail_transfer *writes, uint32_t count,
                    hail_reason reason);

/* Makes sure that the file has room for one more block. The caller holds the size latch. */
int data_file_make_room(struct pool *pool, enum urgency urgency);

/* The most by which the file grows at once. */
uint64_t data_file_growth_blocks(const struct pool *pool);

/* Makes all written blocks durable. A failure stops the database. */
int data_file_sync(struct pool *pool, hail_reason reason);

/* For the last writer: gives back the room that no block has taken. */
int data_file_trim(struct pool *pool);

#endif
