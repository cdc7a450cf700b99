/* What a YCSB core workload asks for: its file, and the properties given beside it. */
#ifndef WORKLOADS_YCSB_SPEC_H
#define WORKLOADS_YCSB_SPEC_H

#include "workloads/setting.h"

struct ycsb_settings {
    const char *ycsb; /* a letter from a to f, or a file */
    const char *properties;
    const char *data;
};

enum ycsb_operation {
    YCSB_READ,
    YCSB_UPDATE,
    YCSB_INSERT,
    YCSB_SCAN,
    YCSB_READ_MODIFY_WRITE,
    YCSB_OPERATIONS,
};

/* Lengths can have only the first two or three. */
enum ycsb_distribution {
    YCSB_UNIFORM,
    YCSB_ZIPFIAN,
    YCSB_CONSTANT,
    YCSB_LATEST = YCSB_CONSTANT,
    YCSB_HOTSPOT,
    YCSB_SEQUENTIAL,
    YCSB_EXPONENTIAL,
};

enum {
    YCSB_PREFIX_ROOM = 64
};

/* Plain data, so that workers can share it. */
struct ycsb_spec {
    uint64_t records, operations;
    double proportions[YCSB_OPERATIONS];
    uint64_t threads, seconds;
    double operations_per_s;

    int requests; /* an enum ycsb_distribution, like the other two */
    double hot_records, hot_operations;
    double exponential_percentile, exponential_fraction;
    int scan_lengths;
    uint64_t shortest_scan, longest_scan;

    int is_ordered;
    uint64_t key_digits;
    uint64_t fields;
    char field_prefix[YCSB_PREFIX_ROOM];
    int field_lengths;
    uint64_t shortest_field, longest_field;
    bool reads_all_fields, writes_all_fields;
};

/* `idle` gets the properties that were given and can have no effect here; it may be NULL. One that
 * would have an effect in YCSB, and cannot here, is a failure. */
bool ycsb_spec_read(const struct ycsb_settings *settings, struct ycsb_spec *spec, GStrv *idle,
                    struct failure *why);

#endif
