/*
 * Our own extract format. It round-trips any bytes:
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
#ifndef WORKLOADS_EXTRACTS_NATIVE_H
#define WORKLOADS_EXTRACTS_NATIVE_H

#include "workloads/extracts/extract.h"

enum {
    EXTRACT_VERSION = 1
};

extract_format native_read;

void native_write_header(GString *out);
/* A bare number if that is wanted and the bytes spell one; otherwise in quotes. */
void native_write_field(GString *out, const void *bytes, size_t size, bool as_number);
void native_write_end(GString *out);

#endif
