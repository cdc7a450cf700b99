#include "engine/os/porters.h"

#include "engine/os/shared_word.h"

#define DISMISSED UINT32_MAX
#define NAP_NS (1000 * NS_PER_MS)

enum {
    MAX_PORTERS = 15
};

struct porters {
    struct os *os; /* the threads use only its system calls */
    const struct hail_batch *batch;
    shared_u32 unclaimed; /* or DISMISSED. Whoever takes one off may look at the batch */
    shared_u32 unfinished;
    size_t count;
    void *threads[MAX_PORTERS];
};

static void carry_one(struct os *os, const struct hail_batch *batch, struct hail_transfer *load)
{
    load->result =
        batch->kind == HAIL_IO_READ
            ? SYSTEM(os, read, batch->file, load->data, load->size, load->offset, batch->reason)
            : SYSTEM(os, write, batch->file, load->data, load->size, load->offset, batch->reason);
}

/* False once they are dismissed. */
static bool carry_while_there_is_work(struct porters *porters)
{
    uint32_t left = shared_load(&porters->unclaimed);
    while (left != 0 && left != DISMISSED) {
        if (!shared_replace(&porters->unclaimed, &left, left - 1))
            continue;
        const struct hail_batch *batch = porters->batch;
        carry_one(porters->os, batch, &batch->transfers[batch->count - left]);
        if (shared_add(&porters->unfinished, -1U) == 1)
            SYSTEM(porters->os, wake_all, &porters->unfinished);
        left = shared_load(&porters->unclaimed);
    }
    return left == 0;
}

static void work(void *argument)
{
    struct porters *porters = argument;
    while (carry_while_there_is_work(porters))
        SYSTEM(porters->os, wait, &porters->unclaimed, 0, NAP_NS);
}

struct porters *porters_start(struct os *os)
{
    struct porters *porters = os_allocate_zeroed(os, sizeof *porters);
    if (porters == NULL)
        return NULL;
    porters->os = os;
    while (porters->count < MAX_PORTERS &&
           SYSTEM(os, thread_start, work, porters, &porters->threads[porters->count]) == 0)
        porters->count++;
    return porters;
}

void porters_carry(struct porters *porters, const struct hail_batch *batch)
{
    porters->batch = batch;
    shared_store(&porters->unfinished, batch->count);
    shared_store(&porters->unclaimed, batch->count);
    SYSTEM(porters->os, wake_all, &porters->unclaimed);
    (void)carry_while_there_is_work(porters);
    for (uint32_t left = 0; (left = shared_load(&porters->unfinished)) != 0;)
        SYSTEM(porters->os, wait, &porters->unfinished, left, NAP_NS);
}

int porters_stop(struct porters *porters)
{
    shared_store(&porters->unclaimed, DISMISSED);
    SYSTEM(porters->os, wake_all, &porters->unclaimed);
    for (size_t i = 0; i < porters->count; i++) {
        int result = SYSTEM(porters->os, thread_join, porters->threads[i]);
        if (result < 0)
            return result; /* the thread may live, so its memory must too */
    }
    os_free(porters->os, porters);
    return 0;
}
