/* Strings, and lists of them. Whatever returns `char *` allocated it: release it with free(). */
#ifndef WORKLOADS_SUPPORT_TEXT_H
#define WORKLOADS_SUPPORT_TEXT_H

#include "workloads/support/failure.h"

#include <stddef.h>

char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Grows `*text`, which may start as NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);

/* A copy without the white space (no-break spaces and byte order marks too) at either end. */
char *text_trimmed(const char *text);

/* A copy that a POSIX shell reads back as one word. */
char *text_shell_quoted(const char *text);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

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

/* Owns its items. All zeroes is an empty list; otherwise items[count] is NULL, as in argv. */
struct text_list {
    char **items;
    size_t count;
};

void text_list_add(struct text_list *list, const char *text);
/* Adds text that the caller allocated, as in text_list_take(list, text_format(...)). */
void text_list_take(struct text_list *list, char *text);
/* Adds every piece of `text` between separators, trimmed; empty pieces too. */
void text_list_split(struct text_list *list, const char *text, char separator);
bool text_list_contains(const struct text_list *list, const char *text);
char *text_list_join(const struct text_list *list, const char *separator);
void text_list_free(struct text_list *list);

#endif
