/* Text as users type it, and short lists. Whatever returns `char *` allocated it. */
#ifndef WORKLOADS_SUPPORT_TEXT_H
#define WORKLOADS_SUPPORT_TEXT_H

#include "workloads/support/failure.h"

#include <stddef.h>

/* A copy without the white space (no-break spaces and byte order marks too) at either end. */
char *text_trimmed(const char *text);

/* A copy that a POSIX shell reads back as one word. */
char *text_shell_quoted(const char *text);

/* Compares names as users type them: letter case, and '_' against '-', do not matter. */
bool text_same_name(const char *a, const char *b);

/* The candidate (the array ends with NULL) that `typed` is probably a slip for, or NULL. */
const char *text_closest(const char *typed, const char *const *candidates);

/* The pieces of `text` between separators, trimmed; empty pieces too. */
GStrv text_split(const char *text, char separator);

/* A short list of strings is a GStrv, never NULL. An addition walks the list. */
GStrv strv_new(void);
void strv_add(GStrv *list, const char *text);
/* Adds text that the caller allocated. */
void strv_take(GStrv *list, char *text);

static inline bool strv_has(char *const *list, const char *text)
{
    return g_strv_contains((const char *const *)list, text);
}

#endif
