/*
 * A lesson changes one thing, asks for a prediction, measures, draws, and explains. Its explanation
 * is made from the counters that it has just taken, so that it is true on any machine.
 */
#ifndef TOOLS_LESSON_LESSON_H
#define TOOLS_LESSON_LESSON_H

#include "tools/program/cli/command.h"

#include <math.h>

enum {
    LESSON_CHOICES = 3
};

struct lesson_options {
    const char *fs;
    const char *out;
    const char *prediction;
    double scale;
    uint64_t seed;
    bool no_plot;
    uint64_t cut; /* only `lesson crash` takes it */
};

/* The options of every lesson. The first row is `lesson crash`'s alone. */
extern const struct setting lesson_settings[];

struct classroom {
    const struct lesson *lesson;
    const struct lesson_options *options;
    char *workspace; /* fresh, on the filesystem under test */
    char *pictures;  /* the directory for them; NULL if none are wanted */
    bool has_direct_io;
    double result; /* what the question asked for; the lesson sets it */
};

struct lesson {
    /* First, so that the one leads to the other. Its description sets the scene. */
    struct command command;
    const char *question;
    struct {
        const char *text;
        double below; /* right if the result is below this and no earlier choice is right */
    } choices[LESSON_CHOICES];
    bool (*teach)(struct classroom *classroom, struct failure *why);
};

int lesson_main(const struct invocation *invocation);

/* The part of a lesson's `command` that is the same for all. */
#define LESSON_COMMAND                                                                             \
    .options = lesson_settings + 1, .options_bytes = sizeof(struct lesson_options),                \
    .main = lesson_main

extern const struct lesson sequential_random_lesson, sync_cost_lesson, group_commit_lesson,
    pool_size_lesson, torn_writes_lesson, epoch_length_lesson, sync_io_lesson,
    full_block_writes_lesson, engines_lesson, crash_lesson;

/* The columns that a lesson's text may take. */
unsigned lesson_width(void);

/* Prints a paragraph, folded to the terminal. */
void lesson_say(const char *format, ...) PRINTF_LIKE(1);

/* "3.2 times as fast as", "about as fast as" or "3.2 times slower than". */
struct formatted lesson_compare(double rate, double other_rate);

/* Call with what a drawing function returned: a picture that fails is only worth a warning. */
void lesson_drew(struct classroom *classroom, bool drawn, const char *name,
                 const struct failure *why);

#endif
