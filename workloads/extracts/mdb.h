/*
 * The text of LMDB's mdb_dump and mdb_load: NAME=VALUE lines up to HEADER=END, then a line for each
 * key and each value, and DATA=END. Such a line is a space, and then the bytes in hexadecimal; or
 * with format=print, as they are but for \HH and \\.
 */
#ifndef WORKLOADS_EXTRACTS_MDB_H
#define WORKLOADS_EXTRACTS_MDB_H

#include "workloads/extracts/extract.h"

enum {
    MDB_KEY_BYTES_MAX = 511
};

bool mdb_begins(const char *first_line);
extract_format mdb_read;

void mdb_write_header(GString *out, uint64_t map_bytes);
void mdb_write_field(GString *out, const void *bytes, size_t size);
void mdb_write_end(GString *out);

#endif
