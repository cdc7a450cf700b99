/* Tells an extract's format from its first lines. */
#include "workloads/extracts/extract.h"

#include "workloads/extracts/mdb.h"
#include "workloads/extracts/mupip.h"
#include "workloads/extracts/native.h"
#include "workloads/support/foreign.h"

static bool choose_format(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    const GString *first = lines_peek(lines, 1, why);
    const struct foreign_format *foreign = foreign_format_of(first->str, first->len);
    if (foreign && foreign->is_binary) {
        lines->number = 1;
        return lines_refuse(lines, why, "it is %s; %s", foreign->name, foreign->remedy);
    }
    reader->key = g_string_new("");
    reader->value = g_string_new("");
    reader->format = mdb_begins(first->str) ? mdb_read : mupip_recognise(reader, why);
    if (!reader->format)
        reader->format = native_read;
    return true;
}

bool extract_next(extract_reader *reader, struct failure *why)
{
    if (!reader->format && !choose_format(reader, why))
        return false;
    if (reader->format(reader, why))
        return true;
    if (reader->end_is_due && !reader->lines.has_failed)
        return lines_refuse(&reader->lines, why,
                            "the extract was cut short: its `%s` line is missing",
                            reader->format == mdb_read ? "DATA=END" : "end");
    return false;
}

void extract_reader_free(extract_reader *reader)
{
    lines_free(&reader->lines);
    if (reader->key) {
        g_string_free(reader->key, true);
        g_string_free(reader->value, true);
    }
}
