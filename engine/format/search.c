/*
 * The search walks up the entries, and keeps `shared`: how many bytes the key has in common with
 * the last entry passed. The next entry's code then usually decides without its tail:
 *
 *   it shares more with its predecessor     it differs from the key where that did: pass it
 *   it shares less                          it is greater than the key: stop
 *   the same, with a smaller next byte      pass it
 *   the same, with a greater next byte      stop
 *   the same, with the same next byte       compare the tail
 *
 * Codes are so built that "pass it" is one comparison, which a vector does for sixteen entries at
 * once. No byte of the key is compared twice.
 */
#include "engine/format/search.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* The index of the first code in [from, count) that is at most `target`; count or more if none. */
typedef uint32_t code_scan(const uint16_t *codes, uint32_t from, uint32_t count, uint16_t target);
typedef size_t prefix_scan(hail_bytes a, hail_bytes b);

/* Compares strings that are known to have exactly `same` bytes in common. */
static inline bool is_less(hail_bytes a, hail_bytes b, size_t same)
{
    return same < b.size && (same == a.size || byte_at(a, same) < byte_at(b, same));
}

__attribute__((always_inline)) static inline bool search_with(const struct node *node,
                                                              hail_bytes key, struct place *place,
                                                              code_scan *scan_codes,
                                                              prefix_scan *scan_prefix)
{
    size_t same = scan_prefix(node_low(node), key);
    if (!is_less(node_low(node), key, same))
        return false;

    const uint32_t count = node->count;
    const uint16_t *codes = node_codes(node);
    const struct references *references = (const void *)(codes + count);
    uint32_t shared = (uint32_t)min_u64(same, MAX_SHARED_BYTES);
    for (uint32_t index = 0;; index++) {
        uint16_t target = make_code(shared, byte_at(key, shared));
        index = scan_codes(codes, index, count, target);
        if (index >= count)
            break;
        if (codes[index] != target) {
            *place = (struct place){index, shared, code_shared_bytes(codes[index]), false};
            return true;
        }
        hail_bytes tail = node_string(node, references[index].tail);
        hail_bytes rest = bytes_from(key, shared + 1);
        same = scan_prefix(tail, rest);
        uint32_t shared_here = (uint32_t)min_u64(shared + 1 + same, MAX_SHARED_BYTES);
        if (!is_less(tail, rest, same)) {
            *place = (struct place){index, shared, shared_here, same == tail.size};
            return true;
        }
        shared = shared_here;
    }
    *place = (struct place){count, shared, 0, false};
    hail_bytes high = node_high(node);
    return high.size == 0 || !is_less(high, key, scan_prefix(high, key));
}

static uint32_t scan_codes_portably(const uint16_t *codes, uint32_t from, uint32_t count,
                                    uint16_t target)
{
    while (from < count && codes[from] > target)
        from++;
    return from;
}

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2,bmi")))

AVX2 static inline __m256i load_vector(const void *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

AVX2 static inline uint32_t scan_codes_avx2(const uint16_t *codes, uint32_t from, uint32_t count,
                                            uint16_t target)
{
    const __m256i targets = _mm256_set1_epi16((short)target);
    for (; from < count; from += 32) {
        __m256i first = load_vector(codes + from);
        __m256i second = load_vector(codes + from + 16);
        uint32_t low = (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpeq_epi16(_mm256_min_epu16(first, targets), first));
        uint32_t high = (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpeq_epi16(_mm256_min_epu16(second, targets), second));
        uint64_t stops = (uint64_t)high << 32 | low;
        if (stops != 0)
            return from + (uint32_t)__builtin_ctzll(stops) / 2;
    }
    return from;
}

AVX2 static inline size_t scan_prefix_avx2(hail_bytes a, hail_bytes b)
{
    size_t limit = min_u64(a.size, b.size);
    for (size_t same = 0;; same += 32) {
        uint64_t equal = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(
            load_vector(bytes_from(a, same).data), load_vector(bytes_from(b, same).data)));
        size_t run = (size_t)__builtin_ctzll(~equal);
        if (run < 32 || same + 32 >= limit)
            return min_u64(same + run, limit);
    }
}

AVX2 static bool search_avx2(const struct node *node, hail_bytes key, struct place *place)
{
    return search_with(node, key, place, scan_codes_avx2, scan_prefix_avx2);
}
#endif

bool search_has_vectors(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

__attribute__((noinline)) static bool search_portably(const struct node *node, hail_bytes key,
                                                      struct place *place)
{
    return search_with(node, key, place, scan_codes_portably, common_prefix);
}

bool node_search(const struct node *node, hail_bytes key, bool vectors, struct place *place)
{
#if defined(__x86_64__)
    if (vectors)
        return search_avx2(node, key, place);
#else
    (void)vectors;
#endif
    return search_portably(node, key, place);
}
