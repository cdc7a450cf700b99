/* The evidence, short of cutting the power, that a cut would lose what was synced. */
#ifndef TOOLS_RESULTS_RISK_H
#define TOOLS_RESULTS_RISK_H

#include <jansson.h>
#include <stdbool.h>

enum risk_kind {
    RISK_NONE,
    RISK_NO_FLUSH, /* synced data stays in the drive's cache, which is harmless if that is protected
                    */
    RISK_STORAGE,  /* no drive could make up for it */
};

struct risk {
    enum risk_kind kind;
    const char *reason; /* a sentence that lives for ever; "" with RISK_NONE */
};

/* Of a target, before any run: `fs` is from filesystem_to_json(), or is a run's "fs". */
struct risk risk_of_target(const json_t *fs);

/* Of all that a run wrote to, also by what the devices counted. The engine's settings aside. */
struct risk risk_of_run(const json_t *run);

/* Whether the target is tmpfs, ramfs or a RAM disk. */
bool risk_is_in_memory(const json_t *fs);

#endif
