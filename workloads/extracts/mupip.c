#include "workloads/extracts/mupip.h"

#include "workloads/support/text.h"

#include <string.h>

/* The next line that is not blank, or NULL. */
static const char *next_reference(struct lines *lines, struct failure *why)
{
    while (lines_next(lines, why))
        if (*skip_blank_text(lines->text->str) != '\0')
            return skip_blank_text(lines->text->str);
    return NULL;
}

static bool parse_node(extract_reader *reader, const char *text, struct failure *why)
{
    if (!zwr_parse_reference(&text, reader->mode, reader->key, why))
        return false;
    if (*text++ != '=')
        return failed(why, "expected = after the global");
    return zwr_parse_string(&text, reader->mode, reader->value, why) &&
           (*skip_blank_text(text) == '\0' || failed(why, "unexpected text after the value"));
}

static bool read_zwr(extract_reader *reader, struct failure *why)
{
    const char *text = next_reference(&reader->lines, why);
    if (text && !parse_node(reader, text, why))
        reader->lines.has_failed = true;
    return text && !reader->lines.has_failed;
}

static bool read_go(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    const char *text = next_reference(lines, why);
    if (!text)
        return false;
    if (*text != '^')
        return lines_refuse(lines, why,
                            "expected a global; if the value before it holds a line end, which GO "
                            "cannot carry, extract with -FORMAT=ZWR");
    if (!zwr_parse_key(text, reader->mode, reader->key, why)) {
        lines->has_failed = true;
        return false;
    }
    lines->are_raw = true;
    bool has_value = lines_next(lines, why);
    lines->are_raw = false;
    if (!has_value)
        return !lines->has_failed &&
               lines_refuse(lines, why, "the extract was cut short: this global has no value");
    g_string_append_len(g_string_truncate(reader->value, 0), lines->text->str,
                        (gssize)lines->text->len);
    return true;
}

/* What follows the reference that the line begins with; NULL if it begins with none. */
static const char *after_reference(extract_reader *reader, const char *line)
{
    struct failure ignored;
    line = skip_blank_text(line);
    return zwr_parse_reference(&line, ZWR_UTF8, reader->key, &ignored) ? line : NULL;
}

static bool is_node(extract_reader *reader, const char *line)
{
    const char *rest = after_reference(reader, line);
    return rest && *rest == '=';
}

extract_format *mupip_recognise(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    g_autofree char *label = text_trimmed(lines_peek(lines, 1, why)->str);
    g_autofree char *date = text_trimmed(lines_peek(lines, 2, why)->str);
    const char *third = lines_peek(lines, 3, why)->str;
    bool says_zwr = g_str_has_suffix(date, "ZWR") && !strchr(date, '#');
    if (!says_zwr && (is_node(reader, label) || (*label == '\0' && is_node(reader, date))))
        return read_zwr;
    if (!says_zwr && !after_reference(reader, third) && !g_str_has_prefix(label, "GT.M MUPIP"))
        return NULL;
    /* With half a header, a node must not be taken for the other half, and dropped. */
    if (is_node(reader, date))
        return read_zwr;

    reader->has_header = true;
    reader->mode = g_str_has_suffix(label, "UTF-8") ? ZWR_UTF8 : ZWR_BYTES;
    extract_format *format = says_zwr || is_node(reader, third) ? read_zwr : read_go;
    for (int line = 0; line < 2 && lines_next(lines, why); line++)
        continue;
    return format;
}

void mupip_write_header(GString *out, enum zwr_mode mode)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%d-%^b-%Y  %T");
    g_string_append_printf(out, "collatzbench extract%s\n%s ZWR\n",
                           mode == ZWR_UTF8 ? " UTF-8" : "", date);
}
