#include "engine/os/checksum.h"

/* Compiled in, so that users of the library need not link xxHash. The analyser is spared it. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t checksum64(const void *data, size_t size, uint64_t salt)
{
    return XXH3_64bits_withSeed(data, size, salt);
}
