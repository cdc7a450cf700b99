#include "workloads/extracts/lines.h"

#include <errno.h>
#include <string.h>

static bool take_line_feed(FILE *in)
{
    int next = getc_unlocked(in);
    if (next != '\n' && next != EOF)
        ungetc(next, in);
    return next == '\n';
}

/* The line's end, if `byte` begins one; otherwise NULL. */
static const char *take_ending(struct lines *lines, int byte)
{
    if (byte != '\n' && byte != '\r')
        return NULL;
    if (!lines->are_raw)
        return byte == '\n' ? "\n" : take_line_feed(lines->in) ? "\r\n" : "\r";
    const char *ending = lines->first_ending;
    return byte == ending[0] && (ending[1] == '\0' || take_line_feed(lines->in)) ? ending : NULL;
}

static bool read_line(struct lines *lines, GString *text, struct failure *why)
{
    g_string_truncate(text, 0);
    for (int byte; !lines->has_failed && (byte = getc_unlocked(lines->in)) != EOF;) {
        const char *ending = take_ending(lines, byte);
        if (ending && !*lines->first_ending)
            g_strlcpy(lines->first_ending, ending, sizeof lines->first_ending);
        if (ending)
            return true;
        if (text->len == LINE_BYTES_MAX)
            return lines_refuse(lines, why, "the line is longer than 64 MiB, and than any record");
        g_string_append_c(text, (char)byte);
    }
    if (ferror(lines->in))
        return lines_refuse(lines, why, "%s", g_strerror(errno));
    return text->len > 0;
}

const GString *lines_peek(struct lines *lines, size_t number, struct failure *why)
{
    static const GString none = {.str = ""};
    for (size_t i = 0; i < number && !lines->has_failed; i++) {
        if (lines->ahead[i])
            continue;
        lines->ahead[i] = g_string_new("");
        if (!read_line(lines, lines->ahead[i], why) && !lines->has_failed) {
            g_string_free(g_steal_pointer(&lines->ahead[i]), true);
            break;
        }
        lines->number = lines->has_failed ? i + 1 : 0;
    }
    return lines->ahead[number - 1] ? lines->ahead[number - 1] : &none;
}

bool lines_next(struct lines *lines, struct failure *why)
{
    if (lines->has_failed)
        return false;
    if (!lines->text)
        lines->text = g_string_new("");
    const GString *ahead = lines->number < LINES_AHEAD ? lines->ahead[lines->number] : NULL;
    if (ahead) {
        g_string_append_len(g_string_truncate(lines->text, 0), ahead->str, (gssize)ahead->len);
    } else if (!read_line(lines, lines->text, why)) {
        lines->number += lines->has_failed;
        return false;
    }
    lines->number++;
    return lines->are_raw || strlen(lines->text->str) == lines->text->len ||
           lines_refuse(lines, why, "a zero byte: the file is UTF-16 or binary; save it as UTF-8");
}

char *skip_blank_text(const char *text)
{
    for (;;) {
        if (*text == ' ' || *text == '\t')
            text++;
        else if (strncmp(text, "\xc2\xa0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
            text += 3;
        else
            return (char *)text;
    }
}

void lines_free(struct lines *lines)
{
    if (lines->text)
        g_string_free(lines->text, true);
    for (size_t i = 0; i < LINES_AHEAD; i++)
        if (lines->ahead[i])
            g_string_free(lines->ahead[i], true);
}
