/*
 * The records of a compressed batch are stored as pieces, each of which is
 *
 *     its size in the stream (32 bits) | its size here (32 bits) | one LZ4 block
 *
 * A batch has two pieces if its records wrapped round the end of the journal's ring, and otherwise
 * one. No piece refers to another, so reading can begin at any batch.
 */
#ifndef HAIL_COMPRESSION_H
#define HAIL_COMPRESSION_H

#include "engine/os/bytes.h"

/* Stores the two parts one after the other, and gives the size. 0 if that would be no smaller. */
size_t compress_records(const hail_bytes parts[2], uint8_t *stored);

/* The size of the records, as the pieces give it; UINT64_MAX if they are malformed. */
uint64_t expanded_bytes(hail_bytes stored);

/* `records` has room for expanded_bytes(). False if the pieces are malformed. */
bool expand_records(hail_bytes stored, uint8_t *records);

#endif
