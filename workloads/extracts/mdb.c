#include "workloads/extracts/mdb.h"

#include "workloads/support/text.h"

#include <inttypes.h>
#include <string.h>

bool mdb_begins(const char *first_line)
{
    return g_str_has_prefix(skip_blank_text(first_line), "VERSION=");
}

static bool read_header(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    reader->has_header = reader->end_is_due = true;
    while (lines_next(lines, why)) {
        g_autofree char *line = text_trimmed(lines->text->str);
        if (strcmp(line, "HEADER=END") == 0)
            return true;
        if (mdb_begins(line) && strcmp(line, "VERSION=3") != 0)
            return lines_refuse(lines, why, "only version 3 of mdb_dump's format can be read");
        if (strcmp(line, "duplicates=1") == 0 || strcmp(line, "dupsort=1") == 0)
            return lines_refuse(lines, why, "the database has several values for a key (dupsort)");
        if (g_str_has_prefix(line, "type=") && strcmp(line, "type=btree") != 0)
            return lines_refuse(lines, why, "only a dump with type=btree can be read");
        reader->is_printable |= strcmp(line, "format=print") == 0;
    }
    return false;
}

static bool take_hexadecimal(const char **text, GString *bytes)
{
    const char *at = *text;
    if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1]))
        return false;
    g_string_append_c(bytes,
                      (char)(16 * g_ascii_xdigit_value(at[0]) + g_ascii_xdigit_value(at[1])));
    *text += 2;
    return true;
}

/* An editor may have taken the space from the line of an empty value. */
static bool decode_field(extract_reader *reader, GString *bytes, struct failure *why)
{
    struct lines *lines = &reader->lines;
    const char *at = lines->text->str;
    g_string_truncate(bytes, 0);
    if (*at != '\0' && *at++ != ' ')
        return lines_refuse(lines, why, "expected a key or its value, after a space");
    if (!reader->is_printable) {
        while (take_hexadecimal(&at, bytes))
            continue;
        return *skip_blank_text(at) == '\0' ||
               lines_refuse(lines, why, "expected pairs of hexadecimal digits");
    }
    while (*at != '\0') {
        bool is_escape = *at == '\\';
        at += is_escape;
        if (!is_escape || *at == '\\')
            g_string_append_c(bytes, *at++);
        else if (!take_hexadecimal(&at, bytes))
            return lines_refuse(lines, why, "a backslash that is no escape; dump it without -p");
    }
    return true;
}

bool mdb_read(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    if (!reader->has_header && !read_header(reader, why))
        return false;
    while (lines_next(lines, why)) {
        if (lines->text->len == 0 || (!reader->end_is_due && !*skip_blank_text(lines->text->str)))
            continue;
        if (!reader->end_is_due)
            return lines_refuse(lines, why,
                                "more follows DATA=END; dump one database, with mdb_dump -s NAME");
        if (!g_str_has_prefix(lines->text->str, "DATA=END"))
            return decode_field(reader, reader->key, why) && lines_next(lines, why) &&
                   decode_field(reader, reader->value, why);
        reader->end_is_due = false;
    }
    return false;
}

void mdb_write_header(GString *out, uint64_t map_bytes)
{
    g_string_append_printf(
        out, "VERSION=3\nformat=bytevalue\ntype=btree\nmapsize=%" PRIu64 "\nHEADER=END\n",
        map_bytes);
}

void mdb_write_field(GString *out, const void *bytes, size_t size)
{
    g_string_append_c(out, ' ');
    for (const unsigned char *at = bytes; size > 0; at++, size--) {
        g_string_append_c(out, "0123456789abcdef"[*at >> 4]);
        g_string_append_c(out, "0123456789abcdef"[*at & 15]);
    }
    g_string_append_c(out, '\n');
}

void mdb_write_end(GString *out)
{
    g_string_append(out, "DATA=END\n");
}
