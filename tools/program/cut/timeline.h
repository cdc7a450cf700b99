/* What the writer did, set against the positions of the disks' record (disk/record.h): when each
 * commit was acknowledged, and where the engine did something delicate. */
#ifndef TOOLS_CUT_TIMELINE_H
#define TOOLS_CUT_TIMELINE_H

#include "tools/program/disk/record.h"

#include <jansson.h>
#include <stdatomic.h>

enum {
    TIMELINE_COMMITS = 700,
    TIMELINE_LANDMARKS_MAX = 512,
};

/* A position of 0 is never. */
struct acknowledgement {
    uint64_t returned_at;
    uint64_t promised_at; /* from which the engine has promised that it is durable */
    uint64_t time_ns;     /* of its return */
};

enum landmark_kind {
    LANDMARK_SWITCH, /* a file of the journal begins or ends */
    LANDMARK_EPOCH,  /* a checkpoint; or the database opens or closes */
    LANDMARK_KINDS,
};

struct landmarks {
    _Atomic uint64_t count;
    struct {
        uint64_t from, to;
    } stretches[TIMELINE_LANDMARKS_MAX];
};

/* Plain data, which the writer's processes share. */
struct timeline {
    uint64_t first, last; /* the database exists on the disk; it has been closed for good */
    struct acknowledgement commits[1 + TIMELINE_COMMITS]; /* the first has only the starting time */
    struct landmarks landmarks[LANDMARK_KINDS];
};

void timeline_add_landmark(struct timeline *timeline, enum landmark_kind kind, uint64_t from,
                           uint64_t to);

struct moment {
    uint64_t position;
    const char *description; /* "in an epoch" */
    /* The last commit that had returned by then, and the last that was promised to be durable.
     * Each commit builds on the one before, so both hold for all earlier ones too. */
    uint64_t acknowledged, promised;
};

/* Four seeds in a row aim in turn at a commit, any request, a journal switch and an epoch. */
struct moment timeline_choose(const struct timeline *timeline, const struct record *record,
                              uint64_t seed);

/* The time over which the commits after `kept`, up to `acknowledged`, were made. */
double timeline_seconds_between(const struct timeline *timeline, uint64_t kept,
                                uint64_t acknowledged);

json_t *timeline_to_json(const struct timeline *timeline);
/* False unless it is a timeline of that record. */
bool timeline_from_json(json_t *saved, const struct record *record, struct timeline *timeline);

#endif
