/* Dice and growing arrays, for the simulator's own use. */
#ifndef HAIL_SIM_SUPPORT_H
#define HAIL_SIM_SUPPORT_H

#include "engine/os/bytes.h"
#include "engine/os/checksum.h"

#include <stdlib.h>

/* The hash of a counter makes good random numbers, the same on every machine. */
struct dice {
    uint64_t seed;
    uint64_t throws;
};

static inline uint64_t dice_next(struct dice *dice)
{
    dice->throws++;
    return checksum64(dice, sizeof *dice, 0);
}

/* In 0..bound-1. */
static inline uint64_t dice_below(struct dice *dice, uint64_t bound)
{
    return bound == 0 ? 0 : dice_next(dice) % bound;
}

static inline bool dice_percent(struct dice *dice, int percent)
{
    return (int)dice_below(dice, 100) < percent;
}

static inline void dice_fill(struct dice *dice, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = dice_next(dice);
        memcpy((uint8_t *)bytes + done, &word, min_u64(sizeof word, size - done));
    }
}

static inline void *must_have(void *memory)
{
    if (memory == NULL)
        abort();
    return memory;
}

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *list_make_room(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (items != NULL && count < *capacity)
        return items;
    *capacity = 2 * count + 8;
    return must_have(realloc(items, *capacity * item_bytes));
}

#define LIST_ADD(list, item)                                                                       \
    ((list)->items =                                                                               \
         list_make_room((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items),   \
     (list)->items[(list)->count++] = (item))

/* The last item takes its place. */
#define LIST_REMOVE(list, index) ((list)->items[index] = (list)->items[--(list)->count])

#endif
