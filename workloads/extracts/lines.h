/* An extract's lines, with a look at the first few before they are read. */
#ifndef WORKLOADS_EXTRACTS_LINES_H
#define WORKLOADS_EXTRACTS_LINES_H

#include "workloads/support/failure.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

enum {
    /* Far above the longest record, so that a file without line ends cannot exhaust memory. */
    LINE_BYTES_MAX = 64 << 20,
    LINES_AHEAD = 3,
};

/* Set `in` and zero the rest. */
struct lines {
    FILE *in;
    uint64_t number; /* of `text`, from 1 */
    GString *text;   /* without its end, which is LF, CRLF or CR */
    bool has_failed;

    /* For a format whose lines may hold any byte: they end only as the first line did. */
    bool are_raw;
    char first_ending[3];
    GString *ahead[LINES_AHEAD];
};

/* Line `number`, up to LINES_AHEAD and before any is read; "" if there is none or it fails. */
const GString *lines_peek(struct lines *lines, size_t number, struct failure *why);

/* False at the end of the file, and on a failure. Only a raw line may hold a zero byte. */
bool lines_next(struct lines *lines, struct failure *why);

/* A mistake in the current line. Always false. */
#define lines_refuse(lines, why, ...) ((lines)->has_failed = true, failed(why, __VA_ARGS__))

/* Outside quotes, a no-break space or a byte order mark is as blank as a space or a tab. */
char *skip_blank_text(const char *text);

void lines_free(struct lines *lines);

#endif
