/* Allocation that succeeds or ends the program. */
#include "workloads/support/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("collatzbench: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_allocate(size_t count, size_t item_bytes)
{
    return or_abort(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *memory_resize(void *items, size_t count, size_t item_bytes)
{
    return or_abort(reallocarray(items, count ? count : 1, item_bytes));
}
