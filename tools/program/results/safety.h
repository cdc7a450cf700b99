/*
 * Whether a case keeps its data through a power cut: a run's "safety". Cuts decide where there were
 * any, and otherwise the evidence does (risk.h). docs/durability.md has the rules.
 */
#ifndef TOOLS_RESULTS_SAFETY_H
#define TOOLS_RESULTS_SAFETY_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Of a case's runs, the one whose verdict stands latest here speaks for all. */
enum safety_verdict {
    SAFETY_UNTESTED, /* no cuts, and nothing speaks against it */
    SAFETY_SURVIVED, /* no cut lost more than the settings allow */
    SAFETY_AT_RISK,  /* no cut failed, if there were any, but the evidence says that one can */
    SAFETY_LOSES_COMMITS,
    SAFETY_CORRUPTS,
};

struct safety {
    enum safety_verdict verdict;
    uint64_t cuts, failed_cuts;
    const char *reason; /* one or more sentences; borrowed from the run */
    /* The worst cut's loss of acknowledged commits, allowed or not. NaN if it is not known. */
    double most_commits_lost, most_seconds_lost;
};

/* Works on a run that has no "safety" too. */
struct safety safety_of(const json_t *run);

/* Whether a case with this verdict may be named the best: it is untested, or it survived. */
bool safety_is_acceptable(enum safety_verdict verdict);

/* "at-risk", as results.json spells it. */
const char *safety_name(enum safety_verdict verdict);

/* False if `name` is none of them. */
bool safety_parse(const char *name, enum safety_verdict *verdict);

/*
 * Gives a run its "safety" from the evidence in it, and makes "crash_safe", "crash_loses" and
 * "durability" speak of the whole stack. It may be called again; what cuts have shown stays.
 */
void safety_judge(json_t *run);

struct cut_outcome {
    uint64_t cuts;
    uint64_t corrupting;     /* cuts after which it did not mount or open, or was not consistent */
    uint64_t losing;         /* other cuts that lost a commit which the settings promise to keep */
    const char *write_cache; /* "volatile", "protected" or "lying" */
    double most_commits_lost, most_seconds_lost; /* as in struct safety */
    const json_t *failures; /* [{"seed", "what"}], the worst first; may be NULL. It is copied. */
};

/* Records the cuts in a run, and judges it again. */
void safety_record_cuts(json_t *run, const struct cut_outcome *outcome);

/* Completes "a power cut loses ...", in the same words for the same guarantee; "" if unknown. */
const char *run_crash_loses(const json_t *run);

#endif
