/* What a disk holds after the power fails at some position of its record. */
#ifndef TOOLS_DISK_CRASH_H
#define TOOLS_DISK_CRASH_H

#include "tools/program/disk/record.h"

enum write_cache {
    WRITE_CACHE_VOLATILE,  /* a write is safe once a flush of its disk has followed it */
    WRITE_CACHE_PROTECTED, /* a write is safe at once */
    WRITE_CACHE_LYING,     /* a flush does nothing */
};

/* Equal crashes of one record leave equal disks. */
struct crash {
    const struct record *record;
    uint64_t position; /* the event at this position is under way, and may be there in part */
    uint64_t settled;  /* events before this position are safe in any cache: mkfs, say */
    enum write_cache cache;
    uint32_t atom_bytes; /* the physical sector, which is never torn: 512 to 4096 */
    uint64_t seed;
};

/* What became of the writes that were not safe. */
struct crash_damage {
    uint64_t kept, dropped, torn;
};

/* Receives a part of an event that reached the medium; a later part covers an earlier one. */
typedef void survivor_function(void *context, const struct event *part);

struct crash_damage crash_replay(const struct crash *crash, unsigned disk,
                                 survivor_function *survivor, void *context);

#endif
