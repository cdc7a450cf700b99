#include "engine/sim/sparse.h"

static uint8_t *page_if_written(const struct sparse *sparse, uint64_t offset)
{
    uint64_t index = offset / PAGE_BYTES;
    return index < sparse->pages.count ? sparse->pages.items[index] : NULL;
}

static uint8_t *page_for_writing(struct sparse *sparse, uint64_t offset)
{
    uint64_t index = offset / PAGE_BYTES;
    while (sparse->pages.count <= index)
        LIST_ADD(&sparse->pages, NULL);
    if (sparse->pages.items[index] == NULL)
        sparse->pages.items[index] = must_have(calloc(1, PAGE_BYTES));
    return sparse->pages.items[index];
}

void sparse_read(const struct sparse *sparse, void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        size_t within = (offset + done) % PAGE_BYTES;
        const uint8_t *page = page_if_written(sparse, offset + done);
        part = min_u64(size - done, PAGE_BYTES - within);
        if (page != NULL)
            memcpy((uint8_t *)data + done, page + within, part);
        else
            memset((uint8_t *)data + done, 0, part);
    }
}

void sparse_write(struct sparse *sparse, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        size_t within = (offset + done) % PAGE_BYTES;
        part = min_u64(size - done, PAGE_BYTES - within);
        memcpy(page_for_writing(sparse, offset + done) + within, (const uint8_t *)data + done,
               part);
    }
}

void sparse_resize(struct sparse *sparse, uint64_t size_bytes)
{
    sparse->size_bytes = size_bytes;
    while (sparse->pages.count > round_up(size_bytes, PAGE_BYTES) / PAGE_BYTES)
        free(sparse->pages.items[--sparse->pages.count]);
    uint8_t *last = page_if_written(sparse, size_bytes);
    if (last != NULL)
        memset(last + size_bytes % PAGE_BYTES, 0, PAGE_BYTES - size_bytes % PAGE_BYTES);
}

void sparse_assign(struct sparse *to, const struct sparse *from)
{
    sparse_resize(to, 0);
    for (size_t i = 0; i < from->pages.count; i++) {
        if (from->pages.items[i] != NULL)
            sparse_write(to, from->pages.items[i], PAGE_BYTES, i * PAGE_BYTES);
    }
    to->size_bytes = from->size_bytes;
}

void sparse_free(struct sparse *sparse)
{
    sparse_resize(sparse, 0);
    free(sparse->pages.items);
    *sparse = (struct sparse){0};
}
