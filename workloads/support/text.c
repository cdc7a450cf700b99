/* Text as users type it, and short lists. */
#include "workloads/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The length of the white space character that `text` starts with, or 0. */
static size_t space_bytes(const char *text)
{
    if (isspace((unsigned char)*text))
        return 1;
    if (g_str_has_prefix(text, "\xc2\xa0"))
        return 2;
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
}

char *text_trimmed(const char *text)
{
    while (space_bytes(text))
        text += space_bytes(text);
    size_t length = 0;
    for (size_t at = 0; text[at];) {
        size_t space = space_bytes(text + at);
        at += space ? space : 1;
        if (!space)
            length = at;
    }
    return g_strndup(text, length);
}

char *text_shell_quoted(const char *text)
{
    bool plain = *text != '\0';
    for (const char *c = text; *c; c++)
        plain = plain && (g_ascii_isalnum(*c) || strchr("-_./:,=+%@", *c));
    return plain ? g_strdup(text) : g_shell_quote(text);
}

static int folded(char c)
{
    return c == '_' ? '-' : tolower((unsigned char)c);
}

bool text_same_name(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return folded(*a) == folded(*b);
}

/* How many insertions, deletions, changes and swaps of neighbours turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, width = strlen(b) + 1;
    size_t *cost = g_new0(size_t, rows * width);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t at = i * width + j;
            cost[at] = i + j;
            if (i == 0 || j == 0)
                continue;
            size_t gapped = MIN(cost[at - 1], cost[at - width]) + 1;
            cost[at] = MIN(gapped, cost[at - width - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[at] = MIN(cost[at], cost[at - 2 * width - 2] + 1);
        }
    }
    size_t distance = cost[rows * width - 1];
    free(cost);
    return distance;
}

const char *text_closest(const char *typed, const char *const *candidates)
{
    const char *closest = NULL;
    size_t tolerated = 1 + strlen(typed) / 5, best = tolerated + 1;
    for (; candidates && *candidates; candidates++) {
        size_t distance = edit_distance(typed, *candidates);
        if (strlen(typed) >= 3 && g_str_has_prefix(*candidates, typed))
            distance = MIN(distance, tolerated);
        if (distance < best) {
            best = distance;
            closest = *candidates;
        }
    }
    return closest;
}

GStrv text_split(const char *text, char separator)
{
    GStrv pieces = g_strsplit(*text ? text : " ", (char[]){separator, '\0'}, -1);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *untrimmed = *piece;
        *piece = text_trimmed(untrimmed);
    }
    return pieces;
}

GStrv strv_new(void)
{
    return g_new0(char *, 1);
}

void strv_take(GStrv *list, char *text)
{
    size_t count = g_strv_length(*list);
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
}

void strv_add(GStrv *list, const char *text)
{
    strv_take(list, g_strdup(text));
}
