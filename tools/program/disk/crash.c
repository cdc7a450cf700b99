/* The safe writes all reach the medium. Of the others, the seed chooses which do, and which parts.
 *
 * That covers reordering too. A drive that writes its cache in any order, and is stopped half way,
 * leaves in each sector either the last safe write or any one of those that followed. So does
 * dropping some and applying the rest in their order. */
#include "tools/program/disk/crash.h"

#include "workloads/support/random.h"

/* Faults hide at the extremes: all but one write there, or only one. Even chances for every write
 * would hardly ever produce those, so each crash first draws its manner. */
enum manner {
    NONE_ARRIVE,
    OLDEST_ARRIVE,
    NEWEST_ARRIVE,
    ONE_IS_HURT,
    SOME_ARRIVE,
    SOME_ARE_TORN,
    MANNER_COUNT,
};

enum fate {
    KEPT,
    DROPPED,
    TORN,
};

struct lottery {
    struct random random;
    enum manner manner;
    uint64_t pivot; /* one of the writes that are not safe, counted from the oldest */
    double share;
};

static enum fate draw_any_fate(struct lottery *lottery)
{
    return (enum fate)random_below(&lottery->random, TORN + 1);
}

static enum fate draw_fate(struct lottery *lottery, uint64_t rank)
{
    bool lucky = random_unit(&lottery->random) < lottery->share;
    if (lottery->manner == NONE_ARRIVE)
        return DROPPED;
    if (lottery->manner == SOME_ARRIVE)
        return lucky ? KEPT : DROPPED;
    if (lottery->manner == SOME_ARE_TORN)
        return lucky ? TORN : draw_any_fate(lottery);
    if (rank == lottery->pivot)
        return draw_any_fate(lottery);
    bool older = rank < lottery->pivot;
    return lottery->manner == ONE_IS_HURT || older == (lottery->manner == OLDEST_ARRIVE) ? KEPT
                                                                                         : DROPPED;
}

/* A discard may span the whole disk, so a long event is torn into fewer and larger pieces. */
enum {
    MOST_PIECES = 4096
};

/* Keeps either the front of the event or scattered pieces. Returns the bytes that it kept. */
static uint64_t tear(struct lottery *lottery, const struct event *event, uint64_t atom_bytes,
                     survivor_function *survivor, void *context)
{
    uint64_t piece_bytes = atom_bytes * (event->bytes / atom_bytes / MOST_PIECES + 1);
    uint64_t end = event->offset + event->bytes, kept_bytes = 0;
    uint64_t front_end = event->offset + random_below(&lottery->random, event->bytes);
    bool scattered = random_below(&lottery->random, 2);
    for (uint64_t offset = event->offset, next; offset < end; offset = next) {
        next = MIN(end, (offset / piece_bytes + 1) * piece_bytes);
        if (scattered ? random_below(&lottery->random, 2) : next > front_end)
            continue;
        struct event part = {event->kind, event->disk, offset, next - offset,
                             event->stored_at + (offset - event->offset)};
        survivor(context, &part);
        kept_bytes += part.bytes;
    }
    return kept_bytes;
}

/* Every event of the disk before the index that this returns is safe. */
static uint64_t end_of_safe(const struct crash *crash, unsigned disk, uint64_t position)
{
    uint64_t settled = MIN(crash->settled, position);
    if (crash->cache == WRITE_CACHE_PROTECTED)
        return position;
    for (uint64_t i = position; crash->cache == WRITE_CACHE_VOLATILE && i > settled; i--) {
        const struct event *event = record_event(crash->record, i - 1);
        if (event->disk == disk && event->kind == EVENT_FLUSH)
            return i;
    }
    return settled;
}

static bool changes(const struct event *event, unsigned disk)
{
    return event->disk == disk && event->kind != EVENT_FLUSH;
}

struct crash_damage crash_replay(const struct crash *crash, unsigned disk,
                                 survivor_function *survivor, void *context)
{
    uint64_t count = record_position(crash->record), position = MIN(crash->position, count);
    uint64_t safe_end = end_of_safe(crash, disk, position), end = MIN(position + 1, count);
    uint64_t unsafe_count = 0;
    for (uint64_t i = 0; i < end; i++) {
        const struct event *event = record_event(crash->record, i);
        if (changes(event, disk) && i < safe_end)
            survivor(context, event);
        else
            unsafe_count += changes(event, disk);
    }

    struct lottery lottery = {.random = random_seeded(crash->seed, disk)};
    lottery.manner = (enum manner)random_below(&lottery.random, MANNER_COUNT);
    lottery.pivot = random_below(&lottery.random, unsafe_count);
    lottery.share = random_unit(&lottery.random);
    struct crash_damage damage = {0};
    for (uint64_t i = safe_end, rank = 0; i < end; i++) {
        const struct event *event = record_event(crash->record, i);
        if (!changes(event, disk))
            continue;
        enum fate fate = draw_fate(&lottery, rank++);
        uint64_t kept_bytes = fate == KEPT ? event->bytes : 0;
        if (fate == KEPT)
            survivor(context, event);
        else if (fate == TORN)
            kept_bytes = tear(&lottery, event, crash->atom_bytes, survivor, context);
        if (kept_bytes == event->bytes)
            damage.kept++;
        else if (kept_bytes == 0)
            damage.dropped++;
        else
            damage.torn++;
    }
    return damage;
}
