/*
 * One thread's way to the operating system. Every layer has a pointer to it, for four things:
 * making a system call, getting memory, counting, and describing a failure.
 *
 *     int result = SYSTEM(os, remove, path);
 *     if (result < 0)
 *         return fail_system(&os->error, result, "remove", path);
 */
#ifndef HAIL_OS_H
#define HAIL_OS_H

#include "engine/os/bytes.h"
#include "engine/os/check.h"
#include "engine/os/error.h"
#include "engine/os/system.h"

#include <stdatomic.h>

/* Counters are for people and for pacing. Nothing that must be right may depend on them. */
#define ATOMIC_COUNTER(field, meaning) _Atomic uint64_t field;
struct counters {
    HAIL_COUNTERS(ATOMIC_COUNTER)
};

struct os {
    const struct hail_system *system;
    struct counters *counters; /* in shared memory while the handle has a slot there */
    bool is_helper;
    hail_io_observer *observer;
    void *observer_context;
    hail_error error; /* of the last failure */
    struct counters private_counters;
};

#define SYSTEM(os, call, ...) ((os)->system->call((os)->system->context, __VA_ARGS__))

/* Describes a failure, and evaluates to its code. */
#define FAIL(os, code, ...) FAIL_INTO(&(os)->error, code, __VA_ARGS__)

/* Tells a machine that is watching what has just been done. */
#define NOTE(os, kind, block)                                                                      \
    (__builtin_expect((os)->system->note != NULL, 0) ? os_note(os, kind, block, __func__) : (void)0)

__attribute__((cold)) void os_note(struct os *os, enum hail_note_kind kind, uint32_t block,
                                   const char *function);

/* Only the owner adds to its counters, so no atomic read-modify-write is needed. */
static inline void counter_add(_Atomic uint64_t *counter, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

#define COUNT(os, counter, amount) counter_add(&(os)->counters->counter, amount)

static inline uint64_t now_ns(const struct os *os)
{
    return os->system->monotonic_ns(os->system->context);
}

static inline int64_t unix_time_ns(const struct os *os)
{
    return os->system->unix_time_ns(os->system->context);
}

static inline const struct hail_system *system_of(const hail_options *options)
{
    return options->system != NULL ? options->system : hail_linux_system();
}

void os_init(struct os *os, const hail_options *options);

/* Never 0, so that 0 can mean none. */
int os_random(struct os *os, uint64_t *number);

/* Aligned for direct I/O if it is a page or more. NULL, with HAIL_ENOMEM described, on failure. */
void *os_allocate(struct os *os, size_t size);
void *os_allocate_zeroed(struct os *os, size_t size);
void os_free(const struct os *os, void *memory);

/* Memory that grows. All zero is empty. */
struct buffer {
    void *data;
    size_t capacity_bytes;
};

/* Makes it hold at least `needed_bytes`, keeping the first `used_bytes`. */
int buffer_reserve(struct os *os, struct buffer *buffer, size_t used_bytes, size_t needed_bytes);

/* Replaces what it holds by a copy of `bytes`, and gives that copy. */
int buffer_keep(struct os *os, struct buffer *buffer, hail_bytes bytes, hail_bytes *copy);

#endif
