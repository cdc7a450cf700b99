/* Crash states of random records, judged sector by sector against the rules of each write cache.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "tools/program/disk/recorder.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"

#include <unistd.h>

enum {
    DISKS = 2,
    /* The sectors in use straddle two leaves of the recorder's map. */
    FIRST_SECTOR = 2016,
    SECTORS = 64,
    DISK_BYTES = (FIRST_SECTOR + SECTORS) * DISK_SECTOR_BYTES,
    STEPS = 40,
    RECORDS = 60,
    CRASHES = 60,
};

/* What a sector holds: 0 for zeroes, or 1 + the step that wrote it. */
struct contents {
    uint32_t stamps[SECTORS];
};

struct step {
    enum event_kind kind;
    unsigned disk, first, count;
};

struct history {
    struct record *record;
    struct step steps[STEPS];
};

struct sector {
    uint32_t stamp, number;
    char rest[DISK_SECTOR_BYTES - 2 * sizeof(uint32_t)];
};

static uint64_t offset_of(unsigned sector)
{
    return (uint64_t)(FIRST_SECTOR + sector) * DISK_SECTOR_BYTES;
}

static void take_step(struct medium *medium, const struct step *step, uint32_t stamp)
{
    struct sector data[SECTORS];
    size_t bytes = step->count * sizeof *data;
    for (unsigned i = 0; i < step->count; i++)
        data[i] = (struct sector){.stamp = stamp, .number = step->first + i};
    if (step->kind == EVENT_WRITE)
        assert_int_equal(medium->write(medium, data, offset_of(step->first), bytes), 0);
    else if (step->kind == EVENT_ZERO)
        assert_int_equal(medium->zero(medium, offset_of(step->first), bytes), 0);
    else
        assert_int_equal(medium->flush(medium), 0);
}

static struct contents read_contents(struct medium *medium)
{
    struct sector data[SECTORS];
    struct contents contents;
    assert_int_equal(medium->read(medium, data, offset_of(0), sizeof data), 0);
    for (unsigned i = 0; i < SECTORS; i++) {
        assert_int_equal(data[i].number, data[i].stamp ? i : 0);
        contents.stamps[i] = data[i].stamp;
    }
    return contents;
}

static struct medium *new_medium(struct record *record, unsigned disk)
{
    struct failure why;
    assert_non_null(record);
    struct medium *medium = recorder_create(record, disk, DISK_BYTES, &why);
    assert_non_null(medium);
    return medium;
}

static struct history play(const struct step *steps, size_t count)
{
    struct failure why;
    struct history history = {.record = record_create(".", &why)};
    struct medium *media[DISKS] = {new_medium(history.record, 0), new_medium(history.record, 1)};
    for (uint32_t i = 0; i < count; i++) {
        history.steps[i] = steps[i];
        take_step(media[steps[i].disk], &steps[i], i + 1);
        assert_int_equal(record_position(history.record), i + 1);
    }
    recorder_free(media[0]);
    recorder_free(media[1]);
    return history;
}

static struct history random_history(struct random *random)
{
    static const enum event_kind kinds[] = {EVENT_WRITE, EVENT_WRITE, EVENT_WRITE,
                                            EVENT_WRITE, EVENT_ZERO,  EVENT_FLUSH};
    struct step steps[STEPS];
    for (struct step *step = steps; step < steps + STEPS; step++) {
        step->kind = kinds[random_below(random, G_N_ELEMENTS(kinds))];
        step->disk = (unsigned)random_below(random, DISKS);
        step->first = (unsigned)random_below(random, SECTORS);
        step->count = 1 + (unsigned)random_below(random, SECTORS - step->first);
    }
    return play(steps, STEPS);
}

static struct contents after(const struct crash *crash, unsigned disk, struct crash_damage *damage)
{
    struct failure why;
    struct record *later = record_create(".", &why);
    struct medium *medium = new_medium(later, disk);
    *damage = recorder_start_from(medium, crash);
    struct contents contents = read_contents(medium);
    recorder_free(medium);
    record_free(later);
    return contents;
}

static bool is_safe(const struct history *history, const struct crash *crash, size_t index)
{
    bool flushed = false;
    for (size_t i = index; i < crash->position; i++)
        flushed |= history->steps[i].kind == EVENT_FLUSH &&
                   history->steps[i].disk == history->steps[index].disk;
    return index < crash->position &&
           (index < crash->settled || crash->cache == WRITE_CACHE_PROTECTED ||
            (crash->cache == WRITE_CACHE_VOLATILE && flushed));
}

/* A sector holds its last safe write, or any write from there up to the one under way. */
static bool may_hold(const struct history *history, const struct crash *crash, unsigned disk,
                     unsigned sector, uint32_t stamp)
{
    for (size_t i = MIN(crash->position + 1, (uint64_t)STEPS); i-- > 0;) {
        const struct step *step = &history->steps[i];
        if (step->disk != disk || step->kind == EVENT_FLUSH || sector < step->first ||
            sector >= step->first + step->count)
            continue;
        if (stamp == (step->kind == EVENT_WRITE ? i + 1 : 0))
            return true;
        if (is_safe(history, crash, i))
            return false;
    }
    return stamp == 0;
}

static struct crash random_crash(struct random *random, const struct record *record)
{
    struct crash crash = {.record = record};
    crash.position = random_below(random, STEPS + 1);
    crash.settled = random_below(random, STEPS / 2);
    crash.cache = (enum write_cache)random_below(random, WRITE_CACHE_LYING + 1);
    crash.atom_bytes = DISK_SECTOR_BYTES << random_below(random, 4);
    crash.seed = random_next(random);
    return crash;
}

static void every_sector_holds_what_its_cache_allows(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < RECORDS; seed++) {
        struct random random = random_seeded(seed, 0);
        struct history history = random_history(&random);
        for (unsigned i = 0; i < CRASHES; i++) {
            struct crash crash = random_crash(&random, history.record);
            struct crash_damage damage;
            unsigned disk = i % DISKS;
            struct contents contents = after(&crash, disk, &damage);
            for (unsigned sector = 0; sector < SECTORS; sector++)
                if (!may_hold(&history, &crash, disk, sector, contents.stamps[sector]))
                    fail_msg("seed %d, crash %u: sector %u holds %u", (int)seed, i, sector,
                             contents.stamps[sector]);
        }
        record_free(history.record);
    }
}

/* Four physical sectors are written by two writes and flushed; then the other disk is flushed. */
static const struct step two_writes[] = {{EVENT_WRITE, 0, 0, 16},
                                         {EVENT_WRITE, 0, 16, 16},
                                         {EVENT_FLUSH, 1, 0, 0},
                                         {EVENT_FLUSH, 0, 0, 0}};

/* Over many seeds: bit N is set if some crash kept just the physical sectors in the bits of N. */
static unsigned outcomes(enum write_cache cache, uint64_t position, uint64_t settled)
{
    struct history history = play(two_writes, G_N_ELEMENTS(two_writes));
    unsigned seen = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct crash crash = {history.record, position, settled, cache, 4096, seed};
        struct crash_damage damage;
        struct contents contents = after(&crash, 0, &damage);
        unsigned kept = 0;
        for (unsigned sector = 0; sector < 32; sector++) {
            assert_int_equal(contents.stamps[sector], contents.stamps[sector & ~7U]);
            kept |= (contents.stamps[sector] != 0) << (sector / 8);
        }
        assert_int_equal(damage.torn, ((kept ^ kept >> 1) & 1) + ((kept >> 2 ^ kept >> 3) & 1));
        seen |= 1U << kept;
    }
    record_free(history.record);
    return seen;
}

static void all_that_a_cache_allows_does_happen(void **state)
{
    (void)state;
    const unsigned anything = 0xffff, all_kept = 1U << 15;
    const unsigned first_kept = 1U << 3 | 1U << 7 | 1U << 11 | 1U << 15;
    assert_int_equal(outcomes(WRITE_CACHE_VOLATILE, 3, 0), anything);
    assert_int_equal(outcomes(WRITE_CACHE_VOLATILE, 4, 0), all_kept);
    assert_int_equal(outcomes(WRITE_CACHE_PROTECTED, 1, 0), first_kept);
    assert_int_equal(outcomes(WRITE_CACHE_PROTECTED, 2, 0), all_kept);
    assert_int_equal(outcomes(WRITE_CACHE_LYING, 4, 0), anything);
    assert_int_equal(outcomes(WRITE_CACHE_LYING, 4, 1), first_kept);
}

static void writing_to_a_crashed_disk_leaves_the_record_alone(void **state)
{
    (void)state;
    struct failure why;
    struct history history = play(two_writes, G_N_ELEMENTS(two_writes));
    struct crash crash = {history.record, 4, 0, WRITE_CACHE_VOLATILE, 4096, 0};
    struct record *later = record_create(".", &why);
    struct medium *medium = new_medium(later, 0);
    struct crash_damage damage = recorder_start_from(medium, &crash);
    take_step(medium, &(struct step){EVENT_WRITE, 0, 15, 2}, 9);
    struct contents contents = read_contents(medium);
    assert_memory_equal(&contents.stamps[14], ((uint32_t[]){1, 9, 9, 2}), 4 * sizeof(uint32_t));
    assert_int_equal(after(&crash, 0, &damage).stamps[15], 1);
    recorder_free(medium);
    record_free(later);
    record_free(history.record);
}

static void a_saved_record_replays_the_same_crashes(void **state)
{
    (void)state;
    struct failure why;
    struct random random = random_seeded(1, 1);
    struct history history = random_history(&random);
    assert_succeeds(record_save(history.record, "saved", &why));
    assert_false(record_save(history.record, "saved", &why));
    struct record *loaded = record_load("saved", ".", &why);
    assert_non_null(loaded);
    for (unsigned i = 0; i < CRASHES; i++) {
        struct crash crash = random_crash(&random, history.record);
        struct crash_damage damage;
        struct contents first = after(&crash, i % DISKS, &damage);
        crash.record = loaded;
        struct contents second = after(&crash, i % DISKS, &damage);
        assert_memory_equal(&first, &second, sizeof first);
    }
    record_free(loaded);
    record_free(history.record);

    assert_int_equal(truncate("saved", 2000), 0);
    assert_null(record_load("saved", ".", &why));
    assert_contains(why.text, "cut short");
    assert_succeeds(file_replace("saved", "cbrecord\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 24, &why));
    assert_null(record_load("saved", ".", &why));
    assert_contains(why.text, "version 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_sector_holds_what_its_cache_allows),
        scratch_test(all_that_a_cache_allows_does_happen),
        scratch_test(writing_to_a_crashed_disk_leaves_the_record_alone),
        scratch_test(a_saved_record_replays_the_same_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
