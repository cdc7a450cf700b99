/*
 * M's globals as keys. A node such as ^DIC(5,"B",-1.5) is a name and a list of subscripts. M keeps
 * nodes in this order: by name; a node before those below it; and at each level numbers first, by
 * value, and then strings, by their bytes. The encoding makes that the order of the keys' bytes:
 *
 *     key        ^ NAME 00 subscript...
 *     negative   25..7e by its exponent, the digits complemented, ff
 *     zero       7f
 *     positive   80..d9 by its exponent, the digits, 00
 *     string     f0, the bytes with 00 as 01 01 and 01 as 01 02, 00
 *
 * Digits go in pairs, as 1 to 100. The key of a node begins the keys of exactly those below it.
 *
 * In M a subscript is always text. It counts as a number if it is *canonical*: written as M would
 * print that number. So 5 and "5" are one subscript, and "05" is a string.
 */
#ifndef WORKLOADS_EXTRACTS_GLOBAL_H
#define WORKLOADS_EXTRACTS_GLOBAL_H

#include <glib.h>
#include <stdbool.h>

enum {
    GLOBAL_NAME_MAX = 31
};

/* The length of the name that `text` begins with: a letter or %, then letters and digits. */
size_t global_name_length(const char *text);

/* A key is built by these two, in order. */
void global_begin(GString *key, const char *name, size_t length);
void global_add_subscript(GString *key, const GString *subscript);

/* What is left of a key that is being taken apart. */
struct global_rest {
    const unsigned char *at, *end;
};

/* Each is false unless the bytes are exactly what the two above write. */
bool global_take_name(struct global_rest *rest, GString *name);
bool global_take_subscript(struct global_rest *rest, GString *subscript, bool *is_number);

#endif
