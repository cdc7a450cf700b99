/* The keys and values of 3n+1: decimal digits spelled as words in ten languages, joined by one
 * space, in UTF-8. 27 is "deux सात". That makes long keys with long common prefixes. */
#ifndef WORKLOADS_SUPPORT_SPELLING_H
#define WORKLOADS_SUPPORT_SPELLING_H

#include "workloads/support/number.h"

#include <stddef.h>

/* Room for 39 of the longest word, and for the slack that spell_number() scribbles on. */
enum {
    SPELLING_ROOM = 800
};

/* Returns the length; writes no NUL. */
size_t spell_number(uint128 number, char out[SPELLING_ROOM]);

/* False unless the bytes are exactly what spell_number() writes for some number. */
bool unspell_number(const void *spelled, size_t bytes, uint128 *number);

#endif
