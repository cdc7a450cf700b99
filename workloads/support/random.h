/* Seeded random numbers (the SplitMix64 algorithm): the same on every machine, so that any run
 * or test replays from its seed. All inline, so there is nothing to link. */
#ifndef WORKLOADS_SUPPORT_RANDOM_H
#define WORKLOADS_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct random {
    uint64_t state;
};

/* A bijection that scatters neighbouring numbers; also a good hash of one. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Different streams of one seed (a worker's index, say) are independent. */
static inline struct random random_seeded(uint64_t seed, uint64_t stream)
{
    return (struct random){random_mix(random_mix(seed + 1) + stream)};
}

static inline uint64_t random_next(struct random *random)
{
    return random_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* In 0..bound-1. */
static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return (uint64_t)(((unsigned __int128)random_next(random) * bound) >> 64);
}

/* In [0, 1). */
static inline double random_unit(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline void random_fill(struct random *random, void *buffer, size_t bytes)
{
    unsigned char *out = buffer;
    uint64_t word;
    for (; bytes >= sizeof word; bytes -= sizeof word, out += sizeof word) {
        word = random_next(random);
        memcpy(out, &word, sizeof word);
    }
    if (bytes) {
        word = random_next(random);
        memcpy(out, &word, bytes);
    }
}

/* Fills `order` with 0..count-1, shuffled. */
static inline void random_permutation(struct random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)random_below(random, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

#endif
