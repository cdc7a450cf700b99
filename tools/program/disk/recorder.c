/* The map has two levels, so that the untouched parts of a large disk cost nothing. */
#include "tools/program/disk/recorder.h"

#include "workloads/support/number.h"

#include <string.h>

enum {
    LEAF_SECTORS = 2048
};

/* A place is 0 for a sector of zeroes. Otherwise its top bit says which of the medium's files holds
 * the data, and the rest is 1 + the number of the sector in that file. */
#define IN_OWN_RECORD UINT32_C(0)
#define IN_CRASHED_RECORD (UINT32_C(1) << 31)
_Static_assert(RECORD_MOST_BYTES / DISK_SECTOR_BYTES < IN_CRASHED_RECORD, "a place has 31 bits");

struct recorder {
    struct medium medium; /* first, so that each is the other's address */
    struct record *record;
    unsigned disk;
    size_t leaf_count;
    uint32_t *leaves[]; /* of places; NULL for all zeroes */
};

static uint32_t place_of(const struct recorder *recorder, uint64_t sector)
{
    const uint32_t *leaf = recorder->leaves[sector / LEAF_SECTORS];
    return leaf ? leaf[sector % LEAF_SECTORS] : 0;
}

static void map_event(struct recorder *recorder, const struct event *event, uint32_t file_bit)
{
    bool zeroes = event->kind == EVENT_ZERO;
    uint32_t place = file_bit | (uint32_t)(1 + event->stored_at / DISK_SECTOR_BYTES);
    uint64_t end = MIN(event->offset + event->bytes, recorder->medium.bytes) / DISK_SECTOR_BYTES;
    for (uint64_t sector = event->offset / DISK_SECTOR_BYTES; sector < end;) {
        uint32_t **leaf = &recorder->leaves[sector / LEAF_SECTORS];
        uint64_t first = sector % LEAF_SECTORS, count = MIN(end - sector, LEAF_SECTORS - first);
        if (!*leaf && !zeroes)
            *leaf = g_new0(uint32_t, LEAF_SECTORS);
        for (uint64_t i = 0; *leaf && i < count; i++)
            (*leaf)[first + i] = zeroes ? 0 : place++;
        sector += count;
    }
}

/* Neighbours in the record are read with one call. */
static int read_sectors(struct medium *medium, void *data, uint64_t offset, size_t bytes)
{
    const struct recorder *recorder = (struct recorder *)medium;
    uint64_t sector = offset / DISK_SECTOR_BYTES, end = sector + bytes / DISK_SECTOR_BYTES;
    int error = 0;
    for (char *out = data; error == 0 && sector < end;) {
        uint32_t place = place_of(recorder, sector), count = 1;
        while (sector + count < end &&
               place_of(recorder, sector + count) == (place ? place + count : 0))
            count++;
        size_t run_bytes = (size_t)count * DISK_SECTOR_BYTES;
        uint64_t stored_sector = (place & ~IN_CRASHED_RECORD) - 1;
        if (place == 0)
            memset(out, 0, run_bytes);
        else
            error = read_all_at(medium->files[(place & IN_CRASHED_RECORD) != 0], out,
                                stored_sector * DISK_SECTOR_BYTES, run_bytes);
        out += run_bytes;
        sector += count;
    }
    return error;
}

static int apply(struct medium *medium, struct event event, const void *data)
{
    struct recorder *recorder = (struct recorder *)medium;
    event.disk = recorder->disk;
    int error = record_append(recorder->record, &event, data);
    if (error == 0)
        map_event(recorder, &event, IN_OWN_RECORD);
    return error;
}

static int write_sectors(struct medium *medium, const void *data, uint64_t offset, size_t bytes)
{
    const char *first = data;
    bool zeroes = *first == 0 && memcmp(first, first + 1, bytes - 1) == 0;
    struct event event = {zeroes ? EVENT_ZERO : EVENT_WRITE, .offset = offset, .bytes = bytes};
    return apply(medium, event, data);
}

static int zero_sectors(struct medium *medium, uint64_t offset, uint64_t bytes)
{
    return apply(medium, (struct event){.kind = EVENT_ZERO, .offset = offset, .bytes = bytes},
                 NULL);
}

static int note_flush(struct medium *medium)
{
    return apply(medium, (struct event){.kind = EVENT_FLUSH}, NULL);
}

struct medium *recorder_create(struct record *record, unsigned disk, uint64_t bytes,
                               struct failure *why)
{
    size_t leaf_count = bytes / DISK_SECTOR_BYTES / LEAF_SECTORS + 1;
    struct recorder *recorder = g_try_malloc0(sizeof *recorder + leaf_count * sizeof(uint32_t *));
    if (!recorder) {
        failure_set(why, ENOMEM, "cannot record a disk of %s", format_size(bytes).text);
        return NULL;
    }
    recorder->medium = (struct medium){
        bytes, {record_file(record), -1}, read_sectors, write_sectors, zero_sectors, note_flush};
    recorder->record = record;
    recorder->disk = disk;
    recorder->leaf_count = leaf_count;
    return &recorder->medium;
}

static void map_survivor(void *recorder, const struct event *part)
{
    map_event(recorder, part, IN_CRASHED_RECORD);
}

struct crash_damage recorder_start_from(struct medium *medium, const struct crash *crash)
{
    struct recorder *recorder = (struct recorder *)medium;
    medium->files[1] = record_file(crash->record);
    return crash_replay(crash, recorder->disk, map_survivor, recorder);
}

void recorder_free(struct medium *medium)
{
    struct recorder *recorder = (struct recorder *)medium;
    for (size_t i = 0; recorder && i < recorder->leaf_count; i++)
        g_free(recorder->leaves[i]);
    g_free(recorder);
}
