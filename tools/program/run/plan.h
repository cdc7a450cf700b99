/* The plan: every combination of settings and targets that makes sense, worked out and checked
 * before any work begins. */
#ifndef TOOLS_RUN_PLAN_H
#define TOOLS_RUN_PLAN_H

#include "tools/program/machine/filesystem.h"
#include "tools/program/present/present.h"
#include "tools/program/run/options.h"
#include "tools/program/run/run.h"
#include "workloads/workload.h"

struct target {
    const char *path;             /* as given; NULL for a journal beside the database */
    const char *label;            /* NULL if none was given */
    struct filesystem filesystem; /* once plan_preflight() has looked */
};

/* As the user knows it. */
const char *target_name(const struct target *target);

enum {
    /* What a coordinator and a few workers need besides the buffers. */
    LEAST_SPARE_MIB = 8,
};

/* The three structures that tables of settings describe. */
enum case_part {
    PART_COMMON,
    PART_STORE,
    PART_WORKLOAD,
    CASE_PARTS,
};

struct run_case {
    const struct workload *workload;
    struct case_settings common;
    struct store_settings store;
    void *settings; /* the workload's */

    const struct target *targets;
    size_t target_count;
    const struct target *journal; /* NULL: beside the database */

    struct trial_needs needs;
    struct store_needs space; /* without a store, `database_bytes` is the workload's files */
    json_t *identity;         /* option name -> value as text, for all that makes this case */
    char *label;              /* the part of that which sets it apart from the other cases */
    bool takes_turns;         /* see turns.h */
    double guessed_s;         /* see forecast.h */
};

struct plan {
    const struct run_options *options;
    unsigned cpus;
    struct target *targets, *journals;
    struct run_case *cases;
    size_t case_count;
    GStrv notes;     /* what was skipped, and why */
    json_t *varying; /* as keys: the options in which cases differ */
    size_t turn_takers;
    const char *turns_obstacle; /* why cases that could take turns do not; or NULL */
    bool lenient;               /* plan_preflight() leaves out a case that its target cannot do */
};

/* Looks at no target. Free the plan after a failure too. */
bool plan_build(const struct run_options *options, unsigned cpus, struct plan *plan,
                struct failure *why);
void plan_free(struct plan *plan);
void plan_drop_case(struct plan *plan, size_t index);
void plan_note(struct plan *plan, const char *format, ...) PRINTF_LIKE(2);

/* Checks the targets and the machine for every case. `sharers` runs of this plan go on at once on
 * this machine. A resumed run has used part of its space already, so a shortage is only noted. */
bool plan_preflight(struct plan *plan, unsigned sharers, bool resuming, struct failure *why);

/* The part of that which needs no target. */
bool plan_check_machine(struct plan *plan, unsigned sharers, struct failure *why);

void plan_print(FILE *out, const struct plan *plan, enum table_style style);
json_t *plan_to_json(const struct plan *plan);

/* ---- One case. ---- */

const struct setting *case_table(const struct run_case *run_case, enum case_part part);
void *case_values(const struct run_case *run_case, enum case_part part);

/* The field that --buffers sets; NULL if the case has none. */
uint64_t *case_pool_bytes(const struct run_case *run_case);

bool case_can_be_traced(const struct run_case *run_case);

const struct target *case_journal_target(const struct run_case *run_case);

/* The most that its timed phase may last; 0 if only the work decides. */
double case_timed_s(const struct run_case *run_case);

/* What one run puts on the filesystem of `target`. */
double case_bytes_on(const struct run_case *run_case, const struct target *target,
                     bool with_journal);

/* Both need `needs`, and are more exact once plan_preflight() has looked at the targets. */
struct store_needs case_space(const struct run_case *run_case);
bool case_suits_store(const struct run_case *run_case, struct failure *why);

/* Sets `identity`. */
void case_identify(struct run_case *run_case);
/* The names and values of `identity` that `selected` has too. Allocated. */
char *case_describe(const struct run_case *run_case, const json_t *selected);

/* A case as its workload sees it. Do not move it. */
struct prepared_trial {
    struct trial trial;
    struct store_config config;
    struct trial_target *targets;
};

/* `directories` has one for each target and then the journal's, or is NULL while planning. */
void case_prepare(const struct run_case *run_case, GStrv directories, uint64_t seed,
                  struct prepared_trial *prepared);
void prepared_trial_free(struct prepared_trial *prepared);

/* What a result says about a case before it has run: workload, engine, fs, settings, range. */
json_t *case_to_json(const struct run_case *run_case);

#endif
