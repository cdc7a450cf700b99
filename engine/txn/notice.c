#include "engine/txn/notice.h"

enum {
    LANDMARK_SPACING_BYTES = 256
};

static size_t landmarks_bytes(size_t capacity_bytes)
{
    return (capacity_bytes / LANDMARK_SPACING_BYTES + 1) * sizeof(uint32_t);
}

size_t notice_shared_bytes(size_t capacity_bytes)
{
    return round_up(sizeof(struct notice) + landmarks_bytes(capacity_bytes) + capacity_bytes,
                    CACHE_LINE_BYTES);
}

static uint8_t *records_of(const struct notice *notice)
{
    return (uint8_t *)notice->landmarks + landmarks_bytes(notice->capacity_bytes);
}

int notice_post(struct notice *notice, struct member *member, hail_bytes records)
{
    CHECK(records.size <= notice->capacity_bytes, "a commit fits its notice");
    copy_bytes(records_of(notice), records);
    uint32_t count = 0;
    struct record record;
    for (hail_bytes rest = records; rest.size > 0 && record_take(&rest, &record);) {
        size_t next = records.size - rest.size;
        size_t offset = next - record_bytes(&record);
        if (count == 0 || offset >= notice->landmarks[count - 1] + LANDMARK_SPACING_BYTES)
            notice->landmarks[count++] = (uint32_t)offset;
    }
    shared_store_relaxed(&notice->landmark_count, count);
    shared_store_relaxed(&notice->records_bytes, records.size);
    return latch_acquire(member, &notice->latch, LATCH_NOTICE);
}

void notice_take_down(struct notice *notice, struct member *member)
{
    (void)latch_release(member, &notice->latch, LATCH_NOTICE);
}

/* The next commit may be writing its own notice here, so no offset is trusted. */
static hail_bytes from_landmark(const struct notice *notice, uint32_t index)
{
    hail_bytes records = {records_of(notice), shared_load_relaxed(&notice->records_bytes)};
    const volatile uint32_t *landmark = &notice->landmarks[index];
    return bytes_from(records, min_u64(*landmark, records.size));
}

/* The records from the last landmark that is below `bound`, or else from the first. */
static hail_bytes approach(const struct notice *notice, hail_bytes bound)
{
    uint32_t low = 0;
    for (uint32_t high = shared_load_relaxed(&notice->landmark_count); low + 1 < high;) {
        uint32_t middle = (low + high) / 2;
        hail_bytes rest = from_landmark(notice, middle);
        struct record record;
        if (record_take(&rest, &record) && compare_bytes(record.body, bound) < 0)
            low = middle;
        else
            high = middle;
    }
    return from_landmark(notice, low);
}

static bool find(const struct notice *notice, hail_bytes bound, bool before, struct record *found)
{
    bool has_passed_one = false;
    struct record record;
    for (hail_bytes rest = approach(notice, bound); record_take(&rest, &record);) {
        bool is_below = compare_bytes(record.body, bound) < 0;
        if (before && !is_below)
            break;
        *found = record;
        if (!is_below)
            return true;
        has_passed_one = true;
    }
    return before && has_passed_one;
}

int notice_seek(const struct notice *notice, hail_bytes bound, bool before, struct notice_copy copy,
                struct record *record)
{
    for (uint64_t seen = 0; latch_word_is_held(seen = latch_peek(&notice->latch));) {
        bool found = find(notice, bound, before, record) &&
                     key_fits(record->body, copy.block_bytes) && value_fits(record->value);
        if (found) {
            copy_bytes(copy.key, record->body);
            record->body.data = copy.key;
            TRY(buffer_keep(copy.os, copy.value, record->value, &record->value));
        }
        if (latch_unchanged(&notice->latch, seen))
            return found ? HAIL_OK : HAIL_ENOTFOUND;
    }
    return HAIL_ENOTFOUND;
}
