#include "workloads/extracts/native.h"

#include "workloads/support/spelling.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_PREFIX "hailstone extract"

/* The length of the multibyte UTF-8 character at `text`, or 0 if it is malformed. */
static size_t decode_utf8(const char *text, size_t size, gunichar *code_point)
{
    *code_point = g_utf8_get_char_validated(text, (gssize)size);
    return g_unichar_validate(*code_point) ? (size_t)(g_utf8_next_char(text) - text) : 0;
}

/* Controls, unusual spaces and direction marks would hide in an editor, or steer a terminal. */
static bool is_visible(uint32_t code_point)
{
    return code_point > 0xa0 && code_point != 0xad && code_point != 0x61c && code_point != 0xfeff &&
           (code_point < 0x2000 || code_point > 0x200f) &&
           (code_point < 0x2028 || code_point > 0x202f) &&
           (code_point < 0x205f || code_point > 0x206f);
}

/* The bytes that have an escape of their own, and the letter for each. */
static const char escaped_bytes[] = "\\\"\n\r\t";
static const char escape_letters[] = "\\\"nrt";

void native_write_header(GString *out)
{
    g_string_append_printf(out, VERSION_PREFIX " %d\n", EXTRACT_VERSION);
}

void native_write_field(GString *out, const void *bytes, size_t size, bool as_number)
{
    uint128 number = 0;
    if (as_number && unspell_number(bytes, size, &number)) {
        g_string_append(out, format_uint128(number).text);
        return;
    }
    const char *text = bytes;
    g_string_append_c(out, '"');
    for (size_t at = 0, length = 0; at < size; at++) {
        const char *escape = memchr(escaped_bytes, text[at], sizeof escaped_bytes - 1);
        gunichar code_point = 0;
        if (escape) {
            g_string_append_printf(out, "\\%c", escape_letters[escape - escaped_bytes]);
        } else if (g_ascii_isprint(text[at])) {
            g_string_append_c(out, text[at]);
        } else if ((length = decode_utf8(text + at, size - at, &code_point)) > 0 &&
                   is_visible(code_point)) {
            g_string_append_len(out, text + at, (gssize)length);
            at += length - 1;
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)text[at]);
        }
    }
    g_string_append_c(out, '"');
}

void native_write_end(GString *out)
{
    g_string_append(out, "end\n");
}

static bool is_line_end(const char *at)
{
    at = skip_blank_text(at);
    return *at == '\0' || *at == '#';
}

/* Decodes what follows a backslash. Returns the characters that it took, or 0 for no escape. */
static size_t decode_escape(const char *at, char *byte)
{
    const char *letter = memchr(escape_letters, *at, sizeof escape_letters - 1);
    if (letter) {
        *byte = escaped_bytes[letter - escape_letters];
        return 1;
    }
    if (*at != 'x' || strspn(at + 1, "0123456789abcdefABCDEF") < 2)
        return 0;
    const char digits[] = {at[1], at[2], '\0'};
    *byte = (char)strtoul(digits, NULL, 16);
    return 3;
}

static bool parse_quoted(const char **cursor, GString *field, struct failure *why)
{
    const char *at = *cursor + 1;
    for (size_t length = 0; *at != '"'; at += length) {
        gunichar code_point = 0;
        char byte = 0;
        if (*at == '\0')
            return failed(why, "the closing quote is missing");
        if (*at == '\\') {
            if ((length = decode_escape(++at, &byte)) == 0)
                return failed(why, "unknown escape; there are \\\\ \\\" \\n \\r \\t and \\xHH");
            g_string_append_c(field, byte);
        } else if ((length = decode_utf8(at, strnlen(at, 4), &code_point)) == 0) {
            return failed(why, "not UTF-8; save the file as UTF-8, or write bytes as \\xHH");
        } else {
            g_string_append_len(field, at, (gssize)length);
        }
    }
    *cursor = at + 1;
    return true;
}

static bool parse_field(const char **cursor, GString *field, struct failure *why)
{
    *cursor = skip_blank_text(*cursor);
    g_string_truncate(field, 0);
    if (**cursor == '"')
        return parse_quoted(cursor, field, why);
    g_autofree char *digits = g_strndup(*cursor, strspn(*cursor, "0123456789"));
    uint128 number = 0;
    if (*digits == '\0')
        return failed(why, "expected a number, or text in straight double quotes");
    if (!parse_uint128(digits, &number, why))
        return false;
    *cursor += strlen(digits);
    char spelling[SPELLING_ROOM];
    g_string_append_len(field, spelling, (gssize)spell_number(number, spelling));
    return true;
}

static bool parse_record(extract_reader *reader, const char *at, struct failure *why)
{
    if (!parse_field(&at, reader->key, why))
        return false;
    at = skip_blank_text(at);
    if (*at++ != '=')
        return failed(why, "expected = after the key");
    return parse_field(&at, reader->value, why) &&
           (is_line_end(at) || failed(why, "unexpected text after the value"));
}

static bool parse_version(extract_reader *reader, const char *text, struct failure *why)
{
    if (reader->end_is_due)
        return failed(why, "a new extract begins, but the one before it has no `end` line");
    char *end = NULL;
    unsigned long version = strtoul(skip_blank_text(text), &end, 10);
    if (version > EXTRACT_VERSION)
        return failed(why, "the extract has a newer format version than this program reads");
    if (version == 0 || !is_line_end(end))
        return failed(why, "expected a format version after `" VERSION_PREFIX "`");
    reader->has_header = reader->end_is_due = true;
    return true;
}

bool native_read(extract_reader *reader, struct failure *why)
{
    struct lines *lines = &reader->lines;
    while (lines_next(lines, why)) {
        const char *at = skip_blank_text(lines->text->str);
        if (g_ascii_strncasecmp(at, VERSION_PREFIX, strlen(VERSION_PREFIX)) == 0) {
            lines->has_failed = !parse_version(reader, at + strlen(VERSION_PREFIX), why);
        } else if (g_ascii_strncasecmp(at, "end", 3) == 0 && is_line_end(at + 3)) {
            reader->end_is_due = false;
        } else if (!is_line_end(at)) {
            lines->has_failed = !parse_record(reader, at, why);
            return !lines->has_failed;
        }
    }
    return false;
}
