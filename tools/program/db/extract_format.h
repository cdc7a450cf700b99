/*
 * The text that `db extract` writes and `db load` reads. It round-trips any bytes:
 *
 *     hailstone extract 1
 *     "colour" = "gr\xfcn"
 *     27 = 111
 *     end
 *
 * A field is quoted bytes, or bare digits, which stand for that number in the 3n+1 workload's
 * spelling. A file that opens with the version line must close with `end`, so that one that was cut
 * short is never mistaken for a smaller database. A file typed by hand may leave out both.
 */
#ifndef TOOLS_DB_EXTRACT_FORMAT_H
#define TOOLS_DB_EXTRACT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    EXTRACT_VERSION = 1
};

struct extract_field {
    const char *bytes; /* the digits, if is_number; followed by a NUL either way */
    size_t size;
    bool is_number;
};

/* Writing. Errors stay in the stream, for one ferror() at the end. */
void extract_write_start(FILE *out);
void extract_write_quoted(FILE *out, const void *bytes, size_t size);
void extract_write_end(FILE *out);

/* Set `in` and zero the rest. */
struct extract_reader {
    FILE *in;
    uint64_t line_number; /* of the last record or error, from 1 */
    const char *error;    /* why extract_read() returned EXTRACT_ERROR */
    bool has_version;
    bool end_is_due;
    char *line;
    size_t line_capacity;
};

enum extract_status {
    EXTRACT_RECORD,
    EXTRACT_DONE,
    EXTRACT_ERROR,
};

/* Reads the next record. The fields stay valid until the next call. */
enum extract_status extract_read(struct extract_reader *reader, struct extract_field *key,
                                 struct extract_field *value);
void extract_reader_free(struct extract_reader *reader);

#endif
