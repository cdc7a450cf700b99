/* A race finds the best target, and the best settings on it, for one workload.
 *
 *   A factor       is a setting that is tried at several *levels*, of which the first is its
 * default. A combination  is one level of every factor. Each target runs each combination: those
 * are the cases of the plan.
 *
 * After each round the race asks whether a level beats its default on a target, and whether one
 * target beats another. It sets like against like, and averages over the combinations still in the
 * running, so that every run serves every question. What has lost runs no more. */
#ifndef TOOLS_ADVISE_RACE_H
#define TOOLS_ADVISE_RACE_H

#include "tools/program/results/cases.h"
#include "tools/program/run/plan.h"
#include "tools/program/stats/verdict.h"

#define FACTOR_JOURNAL "journal-fs"

enum {
    FACTORS_MAX = 4,
    LEVELS_MAX = 8,
    TARGETS_MAX = 16,
    NO_CASE = -1,
};

struct factor {
    const char *name; /* the option, without its dashes */
    const char *levels[LEVELS_MAX];
    size_t level_count;
};

enum standing {
    STANDING_ABSENT,
    STANDING_ONLOOKER, /* cannot be chosen; runs a few times, to show what its speed would be */
    STANDING_BEATEN,
    STANDING_RIVAL,
};

struct runner {
    enum standing standing;
    char *trouble;                                  /* what its runs showed against it; or NULL */
    struct verdict levels[FACTORS_MAX][LEVELS_MAX]; /* each against the factor's default */
    struct verdict against[TARGETS_MAX];            /* NaN where they have not met */
};

struct race {
    struct factor factors[FACTORS_MAX];
    size_t factor_count, combinations;
    struct runner runners[TARGETS_MAX]; /* in the order of the targets */
    size_t runner_count;
    int *cases; /* for each runner and combination: the place in the plan, or NO_CASE */
    size_t first_case, rounds;
};

/* Once the factors and standings are set: leaves out the plan's cases that would never run. */
void race_trim(const struct race *race, struct plan *plan);

void race_begin(struct race *race, const struct plan *plan, size_t first_case);
void race_free(struct race *race);

/* Brings the verdicts up to date after a round. */
void race_judge(struct race *race, const struct cases *cases);

/* Marks the cases that another round should run. False if nothing is left to settle. */
bool race_wants(const struct race *race, bool *wanted);

/* The level that has beaten the default by most on this target; 0 if none has. */
size_t race_best_level(const struct race *race, size_t target, size_t factor);

/* The case with the target's best levels, as the document numbers it; or NO_CASE. */
int race_best_case(const struct race *race, size_t target);

#endif
