/* Strings, and lists of them. */
#include "workloads/support/text.h"

#include "workloads/support/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static char *appended(char *text, const char *format,
                                                            va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t used = text ? strlen(text) : 0;
    size_t room = (length > 0 ? (size_t)length : 0) + 1;
    text = memory_resize(text, used + room, 1);
    text[used] = '\0';
    vsnprintf(text + used, room, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = appended(NULL, format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *text = appended(*text, format, arguments);
    va_end(arguments);
}

char *text_copy(const char *text)
{
    return text_format("%s", text);
}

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

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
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

void text_list_take(struct text_list *list, char *text)
{
    list->items = memory_resize(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void text_list_add(struct text_list *list, const char *text)
{
    text_list_take(list, text_copy(text));
}

void text_list_split(struct text_list *list, const char *text, char separator)
{
    for (;;) {
        const char *end = strchrnul(text, separator);
        char *piece = text_format("%.*s", (int)(end - text), text);
        text_list_take(list, text_trimmed(piece));
        free(piece);
        if (*end == '\0')
            return;
        text = end + 1;
    }
}

bool text_list_contains(const struct text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

char *text_list_join(const struct text_list *list, const char *separator)
{
    char *joined = text_copy("");
    for (size_t i = 0; i < list->count; i++)
        text_append(&joined, "%s%s", i ? separator : "", list->items[i]);
    return joined;
}

void text_list_free(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct text_list){0};
}
