/* The subject of a power cut: all about a case that can change what survives, and nothing else.
 * Cases that differ only in their workload or in their disk's speed have equal subjects.
 *
 *     {"database": "ext4:nobarrier", "journal": "xfs", "settings": {"engine": "hailstone", ...},
 *      "workers": 3, "sector_bytes": 0, "write_cache": "volatile", "seed": 1}
 *
 * The first two are recipes (recipe.h). Without "journal", it lies beside the database. */
#ifndef TOOLS_LAB_SUBJECT_H
#define TOOLS_LAB_SUBJECT_H

#include "tools/program/disk/crash.h"
#include "tools/program/run/plan.h"

/* What the cuts of all cases have in common. */
struct cut_conditions {
    uint64_t cuts;
    enum write_cache cache;
    uint32_t sector_bytes; /* as in --sector-size; 0 if that was not given */
    uint64_t seed;         /* of the history, and of the first cut */
    const char *directory; /* for the disks' record */
};

/* In the order of enum write_cache, and then NULL. */
extern const char *const write_cache_names[];
bool write_cache_parse(const char *name, enum write_cache *cache, struct failure *why);

/* For a case with a store, after plan_preflight(). A target outside the lab is imitated: its type,
 * block size and mount options. */
json_t *subject_of(const struct run_case *run_case, const struct cut_conditions *conditions);

#endif
