/*
 * Globals as M writes them: ^DIC(5,"B")="say ""hi"""_$C(13,10). A string is pieces joined by `_`.
 * A piece is text in quotes, with quotes doubled, or a list of character codes.
 *
 * GT.M has two modes. In its default, M mode, a character is a byte. In UTF-8 mode $C() takes code
 * points, and $ZCH() bytes.
 */
#ifndef WORKLOADS_EXTRACTS_ZWR_H
#define WORKLOADS_EXTRACTS_ZWR_H

#include "workloads/support/failure.h"

#include <glib.h>

enum zwr_mode {
    ZWR_BYTES,
    ZWR_UTF8,
};

/* Each takes its part off the front of `*text`, with the blanks around it. */
bool zwr_parse_reference(const char **text, enum zwr_mode mode, GString *key, struct failure *why);
bool zwr_parse_string(const char **text, enum zwr_mode mode, GString *bytes, struct failure *why);

/* The same for a text that must be one reference, and nothing else. */
bool zwr_parse_key(const char *text, enum zwr_mode mode, GString *key, struct failure *why);

/* These append to `out`. False, with nothing appended, if the key is not that of a global. */
bool zwr_write_reference(GString *out, enum zwr_mode mode, const void *key, size_t size);
void zwr_write_string(GString *out, enum zwr_mode mode, const void *bytes, size_t size);

#endif
