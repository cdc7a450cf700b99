/* An *extract* is a database as text. This reads one of any format, a record at a time:
 *
 *     g_auto(extract_reader) reader = {.lines.in = file};
 *     while (extract_next(&reader, &why))
 *         ...reader.key and reader.value...
 *     if (reader.lines.has_failed) ...line reader.lines.number is wrong...
 */
#ifndef WORKLOADS_EXTRACTS_EXTRACT_H
#define WORKLOADS_EXTRACTS_EXTRACT_H

#include "workloads/extracts/lines.h"
#include "workloads/extracts/zwr.h"

typedef struct extract_reader extract_reader;

/* Reads the next record. False at the end, and after lines_refuse(). */
typedef bool extract_format(extract_reader *reader, struct failure *why);

struct extract_reader {
    struct lines lines;
    GString *key, *value;
    bool has_header; /* so it is an extract even if it has no records */

    /* The formats' own. */
    extract_format *format;
    bool end_is_due;
    enum zwr_mode mode;
    bool is_printable;
};

bool extract_next(extract_reader *reader, struct failure *why);
void extract_reader_free(extract_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(extract_reader, extract_reader_free)

#endif
