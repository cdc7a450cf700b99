/*
 * A film is one small run of the real engine on the simulated disk, with a scene for each of its
 * steps, and for each step the recoveries from three power cuts.
 *
 *     the film   {initial: {key: value}, updates: [{key, value}], steps}
 *     a step     {kind, function, text, blocks, scene, issued, acknowledged, promised, cuts}
 *     a cut      {luck, steps, survivors: {key: value}}, whose steps have no counts and no cuts
 *
 * `issued`, `acknowledged` and `promised` count updates: begun, returned, and known to be durable.
 */
#ifndef TOOLS_PROGRAM_LESSON_FILM_FILM_H
#define TOOLS_PROGRAM_LESSON_FILM_FILM_H

#include "workloads/support/failure.h"
#include "workloads/support/json.h"

enum deed {
    END_OF_SCRIPT,
    PUT,
    DELETE,
    SYNC, /* two in a row, by different processes, are made at once */
    EPOCH,
};

struct direction {
    int process; /* 0 or 1 */
    enum deed deed;
    char key;
    int value;
};

/* `setting` fills the database beforehand. NULL if the engine fails, or cannot recover. */
json_t *film_shoot(const struct direction *setting, const struct direction *script,
                   struct failure *why);

#endif
