/* One sweep of advise: a plan of its own, run into the one result. */
#ifndef TOOLS_ADVISE_HEAT_H
#define TOOLS_ADVISE_HEAT_H

#include "tools/program/advise/advisor.h"

/* Do not move it. */
struct heat {
    GStrv words;
    struct run_options options;
    struct plan plan;
};

/* Starts with the words that name the targets. */
struct heat heat_new(const struct advisor *advisor);
void heat_add(struct heat *heat, const char *format, ...) PRINTF_LIKE(2);
void heat_free(struct heat *heat);

/* Plans the words for one target, and checks them. */
bool heat_plan_alone(struct heat *heat, size_t target, struct failure *why);

/* Runs that plan once, apart from the results. Returns the run, whatever became of it, or NULL. */
json_t *heat_probe(const struct advisor *advisor, struct heat *heat);

/* Plans every combination of the race's factors, and begins the race. */
bool heat_plan_race(struct advisor *advisor, struct heat *heat, enum test test,
                    struct failure *why);

/* Runs rounds until nothing is left to settle, or another would end after `end_s`. `trial_s` is
 * how long a trial is expected to take. */
void heat_race(struct advisor *advisor, struct heat *heat, enum test test, double trial_s,
               double end_s);

#endif
