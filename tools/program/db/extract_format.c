/* Writes and parses the extract text; extract_format.h shows the format. */
#include "tools/program/db/extract_format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VERSION_PREFIX "hailstone extract"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Far above the longest record, so that a file without line ends cannot exhaust memory. */
enum {
    MAX_LINE_BYTES = 64 << 20
};

/* Decodes the multibyte UTF-8 character at `text`. Returns its length, or 0 if it is malformed. */
static size_t decode_utf8(const unsigned char *text, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = 0;
    while (length < 5 && (text[0] & (0x80U >> length)))
        length++;
    if (length < 2 || length > 4 || length > size)
        return 0;

    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0U) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    if (code < smallest_of_length[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *code_point = code;
    return length;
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

void extract_write_start(FILE *out)
{
    fprintf(out, VERSION_PREFIX " %d\n", EXTRACT_VERSION);
}

void extract_write_quoted(FILE *out, const void *bytes, size_t size)
{
    const unsigned char *text = bytes;
    putc_unlocked('"', out);
    for (size_t at = 0; at < size; at++) {
        const char *escape = memchr(escaped_bytes, text[at], sizeof escaped_bytes - 1);
        uint32_t code_point = 0;
        size_t length = decode_utf8(text + at, size - at, &code_point);
        if (escape) {
            fprintf(out, "\\%c", escape_letters[escape - escaped_bytes]);
        } else if (text[at] >= ' ' && text[at] <= '~') {
            putc_unlocked(text[at], out);
        } else if (length > 0 && is_visible(code_point)) {
            fwrite_unlocked(text + at, 1, length, out);
            at += length - 1;
        } else {
            fprintf(out, "\\x%02x", text[at]);
        }
    }
    putc_unlocked('"', out);
}

void extract_write_end(FILE *out)
{
    fputs("end\n", out);
}

static bool refuse(struct extract_reader *reader, const char *why)
{
    reader->error = why;
    return false;
}

static bool grow_line(struct extract_reader *reader)
{
    size_t capacity = reader->line_capacity ? 2 * reader->line_capacity : 256;
    if (capacity > MAX_LINE_BYTES)
        return refuse(reader, "the line is longer than any record");
    char *line = realloc(reader->line, capacity);
    if (!line)
        return refuse(reader, "out of memory");
    reader->line = line;
    reader->line_capacity = capacity;
    return true;
}

/* Reads up to LF, CRLF or CR. Returns false at the end of the file, and on an error. */
static bool read_line(struct extract_reader *reader)
{
    int next = getc_unlocked(reader->in);
    if (next == EOF && !ferror(reader->in))
        return false;
    reader->line_number++;

    size_t size = 0;
    for (;; next = getc_unlocked(reader->in)) {
        if (size == reader->line_capacity && !grow_line(reader))
            return false;
        if (next == EOF || next == '\n' || next == '\r')
            break;
        if (next == '\0')
            return refuse(reader, "a zero byte: the file is UTF-16 or binary; save it as UTF-8");
        reader->line[size++] = (char)next;
    }
    reader->line[size] = '\0';
    if (next == '\r' && (next = getc_unlocked(reader->in)) != '\n' && next != EOF)
        ungetc(next, reader->in);
    return !ferror(reader->in) || refuse(reader, strerror(errno));
}

/* Outside quotes, a no-break space or a byte order mark is as blank as a space or a tab. */
static char *skip_blanks(char *at)
{
    for (;;) {
        if (*at == ' ' || *at == '\t')
            at++;
        else if (strncmp(at, "\xc2\xa0", 2) == 0)
            at += 2;
        else if (strncmp(at, BYTE_ORDER_MARK, 3) == 0)
            at += 3;
        else
            return at;
    }
}

static bool is_line_end(char *at)
{
    at = skip_blanks(at);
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

/* Decodes in place, which is safe because no field is longer than its text. */
static bool parse_quoted(struct extract_reader *reader, char **cursor, struct extract_field *field)
{
    char *start = *cursor;
    char *to = start;
    char *at = start + 1;
    while (*at != '"') {
        size_t length = 1;
        if (*at == '\0')
            return refuse(reader, "the closing quote is missing");
        if (*at == '\\') {
            length = decode_escape(at + 1, to++);
            if (length == 0)
                return refuse(reader, "unknown escape; there are \\\\ \\\" \\n \\r \\t and \\xHH");
            at += 1 + length;
            continue;
        }
        if ((unsigned char)*at >= 0x80) {
            uint32_t code_point = 0;
            length = decode_utf8((unsigned char *)at, strnlen(at, 4), &code_point);
            if (length == 0)
                return refuse(reader, "not UTF-8; save the file as UTF-8, or write bytes as \\xHH");
        }
        memmove(to, at, length);
        to += length;
        at += length;
    }
    *field = (struct extract_field){.bytes = start, .size = (size_t)(to - start)};
    *cursor = at + 1;
    return true;
}

static bool parse_field(struct extract_reader *reader, char **cursor, struct extract_field *field)
{
    char *at = *cursor = skip_blanks(*cursor);
    if (*at == '"')
        return parse_quoted(reader, cursor, field);
    size_t digits = strspn(at, "0123456789");
    if (digits == 0)
        return refuse(reader, "expected a number, or text in straight double quotes");
    *field = (struct extract_field){.bytes = at, .size = digits, .is_number = true};
    *cursor = at + digits;
    return true;
}

static bool parse_record(struct extract_reader *reader, char *at, struct extract_field *key,
                         struct extract_field *value)
{
    if (!parse_field(reader, &at, key))
        return false;
    at = skip_blanks(at);
    if (*at++ != '=')
        return refuse(reader, "expected = after the key");
    if (!parse_field(reader, &at, value))
        return false;
    if (!is_line_end(at))
        return refuse(reader, "unexpected text after the value");
    /* Only now: a number's terminator overwrites the character that follows it. */
    reader->line[(size_t)(key->bytes - reader->line) + key->size] = '\0';
    reader->line[(size_t)(value->bytes - reader->line) + value->size] = '\0';
    return true;
}

static bool parse_version(struct extract_reader *reader, char *at)
{
    if (reader->end_is_due)
        return refuse(reader, "a new extract begins, but the one before it has no `end` line");
    unsigned long version = strtoul(skip_blanks(at), &at, 10);
    if (version > EXTRACT_VERSION)
        return refuse(reader, "the extract has a newer format version than this program reads");
    if (version == 0 || !is_line_end(at))
        return refuse(reader, "expected a format version after `" VERSION_PREFIX "`");
    reader->has_version = reader->end_is_due = true;
    return true;
}

enum extract_status extract_read(struct extract_reader *reader, struct extract_field *key,
                                 struct extract_field *value)
{
    while (read_line(reader)) {
        char *at = skip_blanks(reader->line);
        if (is_line_end(at))
            continue;
        if (strncasecmp(at, VERSION_PREFIX, strlen(VERSION_PREFIX)) == 0) {
            if (!parse_version(reader, at + strlen(VERSION_PREFIX)))
                return EXTRACT_ERROR;
        } else if (strncasecmp(at, "end", 3) == 0 && is_line_end(at + 3)) {
            reader->end_is_due = false;
        } else {
            return parse_record(reader, at, key, value) ? EXTRACT_RECORD : EXTRACT_ERROR;
        }
    }
    if (!reader->error && reader->end_is_due)
        reader->error = "the extract was cut short: its `end` line is missing";
    return reader->error ? EXTRACT_ERROR : EXTRACT_DONE;
}

void extract_reader_free(struct extract_reader *reader)
{
    free(reader->line);
    reader->line = NULL;
    reader->line_capacity = 0;
}
