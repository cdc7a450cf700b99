/* Carries out a plan, round by round. A round runs every case once: first the warm-ups, then the
 * repeats. Repeats are interleaved and shuffled, so that a machine that slowly changes treats all
 * cases alike. */
#ifndef TOOLS_RUN_SWEEP_H
#define TOOLS_RUN_SWEEP_H

#include "tools/program/run/examiner.h"
#include "tools/program/run/logbook.h"
#include "tools/program/run/ranks.h"

struct sweep {
    const struct plan *plan;
    struct logbook *logbook;
    struct ranks *ranks;
    json_t *document; /* the successful trials that it holds already are not run again */
    bool quiet;
    const struct examiner *examiner; /* optional */
};

/* Saves each trial as it ends. Returns an exit code. */
enum exit_code sweep_run(const struct sweep *sweep);

#endif
