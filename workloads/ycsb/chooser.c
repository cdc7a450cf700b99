#include "workloads/ycsb/chooser.h"

#include <math.h>

#define SKEW 0.99
/* A Zipfian choice draws from this many ranks, whose weights add up to this, and hashes the rank.
 */
#define SCRAMBLED_RANKS UINT64_C(10000000000)
#define SCRAMBLED_WEIGHT 26.46902820178302

uint64_t ycsb_hash(uint64_t number)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (int byte = 0; byte < 8; byte++, number >>= 8)
        hash = (hash ^ (number & 0xff)) * UINT64_C(0x100000001b3);
    return hash >> 63 ? -hash : hash;
}

double ycsb_share(const struct ycsb_spec *spec, enum ycsb_operation operation)
{
    double total = 0;
    for (int other = 0; other < YCSB_OPERATIONS; other++)
        total += spec->proportions[other];
    return spec->proportions[operation] / total;
}

static struct zipf prepare_lengths(int distribution, uint64_t least, uint64_t most)
{
    return zipf_prepare(distribution == YCSB_ZIPFIAN ? most - least + 1 : 0, SKEW);
}

struct chooser chooser_prepare(const struct ycsb_spec *spec, uint64_t loaded)
{
    /* The hot records must not change as others are inserted, so there is room for twice those. */
    double inserts = (double)spec->operations * MIN(spec->proportions[YCSB_INSERT], 1);
    return (struct chooser){
        .loaded = loaded,
        .expected = loaded + (uint64_t)(2 * inserts) + 1,
        .requests = spec->requests == YCSB_LATEST
                        ? zipf_prepare(loaded, SKEW)
                        : zipf_of_weight(SCRAMBLED_RANKS, SKEW, SCRAMBLED_WEIGHT),
        .scan_lengths =
            prepare_lengths(spec->scan_lengths, spec->shortest_scan, spec->longest_scan),
        .field_lengths =
            prepare_lengths(spec->field_lengths, spec->shortest_field, spec->longest_field),
    };
}

enum ycsb_operation choose_operation(const struct ycsb_spec *spec, struct chooser *chooser)
{
    double total = 0;
    for (int operation = 0; operation < YCSB_OPERATIONS; operation++)
        total += spec->proportions[operation];
    double left = total * random_unit(&chooser->random);
    enum ycsb_operation chosen = YCSB_READ;
    for (int operation = 0; operation < YCSB_OPERATIONS && left >= 0; operation++) {
        chosen = spec->proportions[operation] > 0 ? (enum ycsb_operation)operation : chosen;
        left -= spec->proportions[operation];
    }
    return chosen;
}

static uint64_t draw_from_hotspot(const struct ycsb_spec *spec, struct chooser *chooser)
{
    uint64_t hot = (uint64_t)((double)chooser->loaded * spec->hot_records);
    bool is_hot = random_unit(&chooser->random) < spec->hot_operations;
    if (hot == chooser->loaded || (is_hot && hot > 0))
        return random_below(&chooser->random, hot);
    return hot + random_below(&chooser->random, chooser->loaded - hot);
}

/* It may name a record that does not exist; counting back too far wraps round to one. */
static uint64_t draw_record(const struct ycsb_spec *spec, struct chooser *chooser,
                            uint64_t existing)
{
    struct random *random = &chooser->random;
    switch (spec->requests) {
    case YCSB_ZIPFIAN:
        return ycsb_hash(zipf_draw(&chooser->requests, random)) % chooser->expected;
    case YCSB_LATEST:
        zipf_grow(&chooser->requests, existing);
        return existing - 1 - zipf_draw(&chooser->requests, random);
    case YCSB_EXPONENTIAL:
        return existing - 1 -
               (uint64_t)((double)chooser->loaded * spec->exponential_fraction *
                          log(1 - random_unit(random)) /
                          log(1 - spec->exponential_percentile / 100));
    case YCSB_HOTSPOT:
        return draw_from_hotspot(spec, chooser);
    case YCSB_SEQUENTIAL:
        return chooser->next_in_sequence++ % chooser->loaded;
    default:
        return random_below(random, chooser->loaded);
    }
}

uint64_t choose_record(const struct ycsb_spec *spec, struct chooser *chooser, uint64_t existing)
{
    uint64_t record = 0;
    do
        record = draw_record(spec, chooser, existing);
    while (record >= existing);
    return record;
}

static uint64_t choose_length(int distribution, const struct zipf *zipf, uint64_t least,
                              uint64_t most, struct random *random)
{
    if (distribution == YCSB_CONSTANT)
        return most;
    return least + (distribution == YCSB_ZIPFIAN ? zipf_draw(zipf, random)
                                                 : random_below(random, most - least + 1));
}

uint64_t choose_scan_length(const struct ycsb_spec *spec, struct chooser *chooser)
{
    return choose_length(spec->scan_lengths, &chooser->scan_lengths, spec->shortest_scan,
                         spec->longest_scan, &chooser->random);
}

uint64_t choose_field_length(const struct ycsb_spec *spec, struct chooser *chooser)
{
    return choose_length(spec->field_lengths, &chooser->field_lengths, spec->shortest_field,
                         spec->longest_field, &chooser->random);
}
