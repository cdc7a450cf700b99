/* What a step of the engine is called in a film, and what is said of it. */
#ifndef TOOLS_PROGRAM_LESSON_FILM_CAPTION_H
#define TOOLS_PROGRAM_LESSON_FILM_CAPTION_H

#include "engine/os/system.h"

struct caption {
    const char *kind;
    const char *text; /* BLOCK stands for the blocks that the step is about */
};

/* A `kind` of NULL: the step is not shown. */
struct caption caption_for(enum hail_note_kind note, bool is_recovering);

#endif
