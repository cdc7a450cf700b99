/*
 * Words of shared memory that several processes use without a latch.
 *
 * Each is wrapped in a structure, so the only way to it is through the operations below. That
 * makes every access visible in the source, and lets the simulator stop or kill a process just
 * before any of them. An operation with no suffix is sequentially consistent.
 *
 * A word with several writers is changed by one read-modify-write, never by a load and a store:
 * between those two, another process could store a value that would then be lost.
 */
#ifndef HAIL_SHARED_WORD_H
#define HAIL_SHARED_WORD_H

#include "engine/os/check.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    _Atomic uint64_t raw;
} shared_u64;

typedef struct {
    _Atomic uint32_t raw;
} shared_u32;

/*
 * A point at which another process may run. Code that changes latched memory in several moves puts
 * one between them. The site is a number that tells most places in the source apart.
 */
#define SHARED_STEP() shared_step(__LINE__ * 32U + (unsigned)sizeof __func__)

static inline void shared_step(unsigned site)
{
    if (HAIL_CHECKED && check_hooks.before_step != NULL)
        check_hooks.before_step(check_hooks.context, site);
}

#define SHARED_LOAD(word, order) (SHARED_STEP(), atomic_load_explicit(&(word)->raw, order))

/* The value is worked out first, so that the step falls between any load in it and the store. */
#define SHARED_STORE(word, value, order)                                                           \
    do {                                                                                           \
        uint64_t stored = (value);                                                                 \
        SHARED_STEP();                                                                             \
        atomic_store_explicit(&(word)->raw, stored, order);                                        \
    } while (0)

#define shared_load(word) SHARED_LOAD(word, memory_order_seq_cst)
#define shared_load_acquire(word) SHARED_LOAD(word, memory_order_acquire)
#define shared_load_relaxed(word) SHARED_LOAD(word, memory_order_relaxed)
#define shared_store(word, value) SHARED_STORE(word, value, memory_order_seq_cst)
#define shared_store_release(word, value) SHARED_STORE(word, value, memory_order_release)
#define shared_store_relaxed(word, value) SHARED_STORE(word, value, memory_order_relaxed)

/* These three give the old value. */
#define shared_or(word, bits) (SHARED_STEP(), atomic_fetch_or(&(word)->raw, bits))
#define shared_add(word, amount) (SHARED_STEP(), atomic_fetch_add(&(word)->raw, amount))
#define shared_exchange(word, value) (SHARED_STEP(), atomic_exchange(&(word)->raw, value))

/* Compare and swap. If the word is not `*expected`, that becomes what it is, and this is false. */
#define shared_replace(word, expected, value)                                                      \
    (SHARED_STEP(), atomic_compare_exchange_strong(&(word)->raw, expected, value))

/* The word becomes at least `least`. */
static inline void shared_raise(shared_u32 *word, uint32_t least)
{
    uint32_t seen = shared_load(word);
    while (seen < least && !shared_replace(word, &seen, least))
        continue;
}

/* For each round of a loop that waits for a word to change. */
static inline void relax_processor(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
