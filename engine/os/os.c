#include "engine/os/os.h"

void os_init(struct os *os, const hail_options *options)
{
    *os = (struct os){.system = system_of(options),
                      .counters = &os->private_counters,
                      .observer = options->observer,
                      .observer_context = options->observer_context};
}

void os_note(struct os *os, enum hail_note_kind kind, uint32_t block, const char *function)
{
    SYSTEM(os, note, &(struct hail_note){kind, block, function, os});
}

int os_random(struct os *os, uint64_t *number)
{
    int result = SYSTEM(os, random, number, sizeof *number);
    *number |= UINT64_C(1) << 63;
    return result < 0 ? fail_system(&os->error, result, "get", "a random number") : HAIL_OK;
}

void *os_allocate(struct os *os, size_t size)
{
    void *memory = SYSTEM(os, memory_get, size, size < PAGE_BYTES ? CACHE_LINE_BYTES : PAGE_BYTES);
    if (memory == NULL)
        error_describe(&os->error, HAIL_ENOMEM, "out of memory for %zu more bytes", size);
    return memory;
}

void *os_allocate_zeroed(struct os *os, size_t size)
{
    void *memory = os_allocate(os, size);
    return memory != NULL ? memset(memory, 0, size) : NULL;
}

void os_free(const struct os *os, void *memory)
{
    if (memory != NULL)
        SYSTEM(os, memory_free, memory);
}

int buffer_reserve(struct os *os, struct buffer *buffer, size_t used_bytes, size_t needed_bytes)
{
    if (needed_bytes <= buffer->capacity_bytes)
        return HAIL_OK;
    size_t capacity_bytes = max_u64(needed_bytes, 2 * buffer->capacity_bytes);
    uint8_t *grown = os_allocate(os, capacity_bytes);
    if (grown == NULL)
        return HAIL_ENOMEM;
    copy_bytes(grown, (hail_bytes){buffer->data, used_bytes});
    os_free(os, buffer->data);
    *buffer = (struct buffer){grown, capacity_bytes};
    return HAIL_OK;
}

int buffer_keep(struct os *os, struct buffer *buffer, hail_bytes bytes, hail_bytes *copy)
{
    TRY(buffer_reserve(os, buffer, 0, max_u64(bytes.size, 1)));
    copy_bytes(buffer->data, bytes);
    *copy = (hail_bytes){buffer->data, bytes.size};
    return HAIL_OK;
}
