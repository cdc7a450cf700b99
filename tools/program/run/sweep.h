/* Carries out a plan, round by round. A round runs every case once: first the warm-ups, then the
 * repeats. Repeats are interleaved and shuffled, so that a machine that slowly changes treats all
 * cases alike. */
#ifndef TOOLS_RUN_SWEEP_H
#define TOOLS_RUN_SWEEP_H

#include "tools/program/run/examiner.h"
#include "tools/program/run/forecast.h"
#include "tools/program/run/logbook.h"
#include "tools/program/run/ranks.h"

/* Takes the place of --repeat, for a caller that decides from the results what to run next. */
struct steering {
    /* Before each round, with the runs so far in the document: marks the cases that are to run in
     * it. False ends the sweep. */
    bool (*choose)(void *context, const struct forecast *forecast, bool *wanted);
    void *context;
};

struct sweep {
    const struct plan *plan;
    struct logbook *logbook;
    struct ranks *ranks;
    json_t *document; /* the successful trials that it holds already are not run again */
    bool quiet;
    const struct examiner *examiner; /* optional */
    const struct steering *steering; /* optional */
    size_t first_case;               /* how many cases earlier sweeps have put in the document */
};

/* Saves each trial as it ends. Returns an exit code. */
enum exit_code sweep_run(const struct sweep *sweep);

#endif
