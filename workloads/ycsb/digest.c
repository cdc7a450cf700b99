#include "workloads/ycsb/dataset.h"

/* Compiled in, as in the engine. The analyser is spared it. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t ycsb_digest(struct store_bytes bytes, uint64_t salt)
{
    return random_mix(XXH3_64bits(bytes.data, bytes.size) ^ salt);
}
