/*
 * A lesson changes one thing, asks for a prediction, measures, draws, and explains. Its explanation
 * is made from the counters that it has just taken, so that it is true on any machine. It measures
 * every case in each of several rounds, so that a busy spell cannot pass for a difference.
 */
#ifndef TOOLS_LESSON_LESSON_H
#define TOOLS_LESSON_LESSON_H

#include "tools/program/cli/command.h"
#include "tools/program/lesson/blackboard.h"
#include "tools/program/lesson/sheet.h"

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
    bool json;

    /* Only `lesson crash` takes these. */
    uint64_t cut;
    int broken_rule;
    const char *html;
};

/* The options of every lesson. The first rows are `lesson crash`'s alone. */
extern const struct setting lesson_settings[];
#define CRASH_ONLY_SETTINGS 3

struct classroom {
    const struct lesson *lesson;
    const struct lesson_options *options;
    char *workspace; /* fresh, on the filesystem under test */
    char *pictures;  /* the directory for them; NULL if none are wanted */
    bool has_direct_io;
    size_t round;  /* from 0 */
    double result; /* what the question asked for, in this round; the lesson sets it */
};

struct lesson {
    /* First, so that the one leads to the other. Its description sets the scene. */
    struct command command;
    const char *question;
    struct {
        const char *text;
        double below; /* right if the result is below this and no earlier choice is right */
    } choices[LESSON_CHOICES];
    const struct sheet_form *form;
    bool is_simulated; /* so one round is enough */
    /* Fills the sheet for one round. */
    bool (*measure)(struct classroom *classroom, struct sheet *sheet, struct failure *why);
    bool (*explain)(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why);
};

int lesson_main(const struct invocation *invocation);

/* The part of a lesson's `command` that is the same for all. */
#define LESSON_COMMAND                                                                             \
    .options = lesson_settings + CRASH_ONLY_SETTINGS,                                              \
    .options_bytes = sizeof(struct lesson_options), .main = lesson_main

extern const struct lesson sequential_random_lesson, sync_cost_lesson, group_commit_lesson,
    pool_size_lesson, torn_writes_lesson, epoch_length_lesson, sync_io_lesson,
    full_block_writes_lesson, engines_lesson, crash_lesson, write_ahead_lesson, eviction_lesson;

#endif
