#include "engine/access/write_set.h"

#include "engine/base/error.h"

#include <stdlib.h>

void *array_reserve(void *array, size_t *capacity, size_t needed, size_t item_bytes)
{
    if (array != NULL && needed <= *capacity)
        return array;
    size_t grown_capacity = max_u64(2 * needed, 16);
    void *grown = realloc(array, grown_capacity * item_bytes);
    if (grown != NULL)
        *capacity = grown_capacity;
    return grown;
}

static struct record decode(const struct write_set *set, size_t index, size_t *size)
{
    hail_bytes input = {set->records + set->offsets[index], set->used_bytes - set->offsets[index]};
    size_t before = input.size;
    struct record record = {0};
    (void)record_take(&input, &record); /* we encoded it ourselves */
    *size = before - input.size;
    return record;
}

struct record write_set_at(const struct write_set *set, size_t index)
{
    size_t size = 0;
    return decode(set, index, &size);
}

size_t write_set_lower_bound(const struct write_set *set, hail_bytes key, bool *found)
{
    size_t low = 0;
    size_t high = set->count;
    *found = false;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = compare_bytes(write_set_at(set, middle).body, key);
        *found |= order == 0;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool write_set_get(const struct write_set *set, hail_bytes key, struct record *record)
{
    bool found = false;
    size_t index = write_set_lower_bound(set, key, &found);
    if (found)
        *record = write_set_at(set, index);
    return found;
}

static int reserve_bytes(struct write_set *set, size_t more)
{
    uint8_t *records = array_reserve(set->records, &set->capacity_bytes,
                                     set->used_bytes + more + OVERREAD_BYTES, 1);
    if (records == NULL)
        return HAIL_ENOMEM;
    set->records = records;
    return HAIL_OK;
}

int write_set_add(struct write_set *set, const struct record *record, size_t limit_bytes)
{
    uint8_t head[RECORD_HEAD_MAX_BYTES];
    size_t size = record_encode_head(record, head) + record->body.size + record->value.size;
    bool found = false;
    size_t index = write_set_lower_bound(set, record->body, &found);
    size_t replaced_size = 0;
    if (found)
        (void)decode(set, index, &replaced_size);
    if (set->live_bytes - replaced_size + size > limit_bytes)
        return HAIL_ELIMIT;

    if (size > replaced_size) {
        TRY(reserve_bytes(set, size));
        size_t *offsets =
            array_reserve(set->offsets, &set->capacity, set->count + 1, sizeof *offsets);
        if (offsets == NULL)
            return HAIL_ENOMEM;
        set->offsets = offsets;
        if (!found)
            memmove(offsets + index + 1, offsets + index, (set->count++ - index) * sizeof *offsets);
        offsets[index] = set->used_bytes;
        set->used_bytes += size;
    }
    record_encode(record, set->records + set->offsets[index]);
    set->live_bytes += size - replaced_size;
    return HAIL_OK;
}

int write_set_encode(struct write_set *set, hail_bytes *body)
{
    TRY(reserve_bytes(set, set->live_bytes));
    uint8_t *end = set->records + set->used_bytes;
    *body = (hail_bytes){end, set->live_bytes};
    for (size_t index = 0; index < set->count; index++) {
        struct record record = write_set_at(set, index);
        end = record_encode(&record, end);
    }
    return HAIL_OK;
}
