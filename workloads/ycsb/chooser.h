/* YCSB's random choices: which operation, on which record, and how long. */
#ifndef WORKLOADS_YCSB_CHOOSER_H
#define WORKLOADS_YCSB_CHOOSER_H

#include "workloads/support/zipf.h"
#include "workloads/ycsb/spec.h"

/* Plain data. Each worker takes a copy, and gives it its own `random` and `next_in_sequence`. */
struct chooser {
    struct random random;
    uint64_t loaded;   /* records there are when the run begins */
    uint64_t expected; /* those, and the ones that a Zipfian choice leaves room for */
    uint64_t next_in_sequence;
    struct zipf requests, scan_lengths, field_lengths;
};

/* 64-bit FNV-1a over the number's bytes, low first, and then without its sign. */
uint64_t ycsb_hash(uint64_t number);

struct chooser chooser_prepare(const struct ycsb_spec *spec, uint64_t loaded);

enum ycsb_operation choose_operation(const struct ycsb_spec *spec, struct chooser *chooser);

/* One of the `existing` records, which are numbered in the order of their insertion. */
uint64_t choose_record(const struct ycsb_spec *spec, struct chooser *chooser, uint64_t existing);

uint64_t choose_scan_length(const struct ycsb_spec *spec, struct chooser *chooser);
uint64_t choose_field_length(const struct ycsb_spec *spec, struct chooser *chooser);

/* The share of all operations that are of this kind. */
double ycsb_share(const struct ycsb_spec *spec, enum ycsb_operation operation);

#endif
