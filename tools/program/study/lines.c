/* The lines of a text file, however an editor saved it. */
#include "tools/program/study/lines.h"

#include "workloads/support/memory.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MOST_UTF8_BYTES = 4
};

/* NULL unless all the contents are text in that encoding. */
static char *to_utf8(const char *encoding, const char *contents, size_t bytes)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = MOST_UTF8_BYTES * bytes;
    char *text = memory_allocate(room + 1, 1);
    char *in = (char *)contents, *out = text;
    bool valid = iconv(converter, &in, &bytes, &out, &room) != (size_t)-1 &&
                 strlen(text) == (size_t)(out - text);
    iconv_close(converter);
    if (valid)
        return text;
    free(text);
    return NULL;
}

/* The first character is a byte order mark, or else ASCII, whose other half is zero in UTF-16. */
static char *decode(const char *contents, size_t bytes)
{
    if (bytes >= 2 && (memcmp(contents, "\xff\xfe", 2) == 0 || contents[1] == '\0'))
        return to_utf8("UTF-16LE", contents, bytes & ~(size_t)1);
    if (bytes >= 2 && (memcmp(contents, "\xfe\xff", 2) == 0 || contents[0] == '\0'))
        return to_utf8("UTF-16BE", contents, bytes & ~(size_t)1);
    char *text = to_utf8("UTF-8", contents, bytes);
    return text ? text : to_utf8("CP1252", contents, bytes);
}

/* CR LF, CR CR LF and a lone CR each end one line. No-break spaces come with text from web pages.
 * Ctrl-Z once ended a DOS file. */
static void unify_white_space(char *text)
{
    char *out = text;
    for (const char *in = text; *in && *in != '\x1a'; in++) {
        if (text_starts_with(in, NO_BREAK_SPACE)) {
            *out++ = ' ';
            in++;
        } else if (*in != '\r') {
            *out++ = *in;
        } else if (in[strspn(in, "\r")] != '\n') {
            *out++ = '\n';
        }
    }
    if (out > text && out[-1] == '\n')
        out--;
    *out = '\0';
}

bool lines_decode(const char *contents, size_t bytes, struct text_list *lines)
{
    char *text = decode(contents, bytes);
    if (!text)
        return false;
    unify_white_space(text);
    text_list_split(lines, text, '\n');
    free(text);
    return true;
}
