/*
 * The search tree is a treap: ordered by key from left to right, and by a random priority from top
 * to bottom. It has the shape that inserting in random order would give, whatever the real order.
 */
#include "engine/txn/write_set.h"

enum {
    TOLERATED_GARBAGE_BYTES = 64 << 10
};

static struct write_entry *entry_at(const struct write_set *set, uint32_t number)
{
    return (struct write_entry *)set->entries.data + (number - 1);
}

static struct record record_of(const struct write_set *set, uint32_t number)
{
    hail_bytes all = {set->records.data, set->used_bytes};
    hail_bytes input = bytes_from(all, entry_at(set, number)->offset);
    struct record record = {0};
    (void)record_take(&input, &record); /* we encoded it ourselves */
    return record;
}

static uint64_t priority_of(uint32_t number)
{
    const uint64_t scatter = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = number * scatter;
    hash = (hash ^ hash >> 32) * scatter;
    return (hash ^ hash >> 32) * scatter;
}

static uint32_t find(const struct write_set *set, hail_bytes key)
{
    uint32_t number = set->root;
    for (int order; number != 0 && (order = compare_bytes(key, record_of(set, number).body)) != 0;)
        number = entry_at(set, number)->children[order > 0];
    return number;
}

bool write_set_get(const struct write_set *set, hail_bytes key, struct record *record)
{
    uint32_t number = find(set, key);
    if (number != 0)
        *record = record_of(set, number);
    return number != 0;
}

bool write_set_seek(const struct write_set *set, hail_bytes bound, bool before,
                    struct record *record)
{
    bool found = false;
    for (uint32_t number = set->root; number != 0;) {
        struct record here = record_of(set, number);
        bool is_before = compare_bytes(here.body, bound) < 0;
        if (is_before == before) {
            *record = here;
            found = true;
        }
        number = entry_at(set, number)->children[is_before];
    }
    return found;
}

/* The new entry goes where its priority belongs, and what hung there is parted around its key. */
static void link_entry(struct write_set *set, uint32_t fresh, hail_bytes key)
{
    uint32_t *link = &set->root;
    while (*link != 0 && priority_of(*link) > priority_of(fresh))
        link = &entry_at(set, *link)->children[compare_bytes(key, record_of(set, *link).body) > 0];
    uint32_t rest = *link;
    *link = fresh;

    uint32_t *ends[2] = {&entry_at(set, fresh)->children[0], &entry_at(set, fresh)->children[1]};
    while (rest != 0) {
        bool is_greater = compare_bytes(record_of(set, rest).body, key) > 0;
        *ends[is_greater] = rest;
        ends[is_greater] = &entry_at(set, rest)->children[!is_greater];
        rest = *ends[is_greater];
    }
    *ends[0] = *ends[1] = 0;
}

/* Copies a subtree's records to the spare buffer in key order, and returns where they end. */
static uint8_t *gather(struct write_set *set, uint32_t number, uint8_t *to)
{
    for (; number != 0; number = entry_at(set, number)->children[1]) {
        to = gather(set, entry_at(set, number)->children[0], to);
        struct record record = record_of(set, number);
        entry_at(set, number)->offset = (uint32_t)(to - (uint8_t *)set->spare.data);
        to = record_encode(&record, to);
    }
    return to;
}

static int drop_garbage(struct os *os, struct write_set *set)
{
    TRY(buffer_reserve(os, &set->spare, 0, set->live_bytes + OVERREAD_BYTES));
    (void)gather(set, set->root, set->spare.data);
    struct buffer gathered = set->spare;
    set->spare = set->records;
    set->records = gathered;
    set->used_bytes = set->live_bytes;
    return HAIL_OK;
}

/* Garbage is dropped once it outweighs what is live, so the writes that made it pay for that. */
static int make_room(struct os *os, struct write_set *set, size_t size)
{
    if (set->used_bytes > 2 * set->live_bytes + TOLERATED_GARBAGE_BYTES)
        TRY(drop_garbage(os, set));
    TRY(buffer_reserve(os, &set->records, set->used_bytes,
                       set->used_bytes + size + OVERREAD_BYTES));
    size_t entries_bytes = set->count * sizeof(struct write_entry);
    return buffer_reserve(os, &set->entries, entries_bytes,
                          entries_bytes + sizeof(struct write_entry));
}

int write_set_add(struct os *os, struct write_set *set, const struct record *record,
                  size_t limit_bytes)
{
    uint32_t number = find(set, record->body);
    size_t size = record_bytes(record);
    size_t live_bytes = set->live_bytes + size;
    if (number != 0) {
        struct record replaced = record_of(set, number);
        live_bytes -= record_bytes(&replaced);
    }
    if (live_bytes > limit_bytes)
        return FAIL(os, HAIL_ELIMIT, "the transaction exceeds %zu bytes, half the journal buffer",
                    limit_bytes);

    TRY(make_room(os, set, size));
    if (number == 0)
        link_entry(set, number = ++set->count, record->body);
    entry_at(set, number)->offset = (uint32_t)set->used_bytes;
    (void)record_encode(record, (uint8_t *)set->records.data + set->used_bytes);
    set->used_bytes += size;
    set->live_bytes = live_bytes;
    return HAIL_OK;
}

int write_set_encode(struct os *os, struct write_set *set, hail_bytes *body)
{
    TRY(drop_garbage(os, set));
    *body = (hail_bytes){set->records.data, set->live_bytes};
    return HAIL_OK;
}

void write_set_free(struct os *os, struct write_set *set)
{
    os_free(os, set->records.data);
    os_free(os, set->spare.data);
    os_free(os, set->entries.data);
    *set = (struct write_set){0};
}
