/* The lines of a text file, however an editor saved it. */
#include "tools/program/study/lines.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* NULL unless all the contents are text in that encoding. */
static char *to_utf8(const char *encoding, const char *contents, size_t bytes)
{
    size_t length;
    g_autofree char *text =
        g_convert(contents, (gssize)bytes, "UTF-8", encoding, NULL, &length, NULL);
    return text && strlen(text) == length ? g_steal_pointer(&text) : NULL;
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
        if (g_str_has_prefix(in, NO_BREAK_SPACE)) {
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

GStrv lines_decode(const char *contents, size_t bytes)
{
    g_autofree char *text = decode(contents, bytes);
    if (!text)
        return NULL;
    unify_white_space(text);
    return text_split(text, '\n');
}
