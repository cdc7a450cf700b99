/* The options of `run`. Those of the whole run have one value each. The settings of a case take
 * lists, and plan.c multiplies them out. */
#ifndef TOOLS_RUN_OPTIONS_H
#define TOOLS_RUN_OPTIONS_H

#include "tools/program/cli/command.h"

/* For --journal-fs: the journal shares the database's directory. */
#define JOURNAL_BESIDE "beside"

struct run_options {
    GStrv fs, fs_labels, journal_fs;
    uint64_t steps;
    const char *repeat;
    uint64_t warmup;
    double budget_s, tolerance_percent;
    uint64_t seed;
    const char *out, *resume;
    bool turns, keep, trace, allow_system_changes;
    bool dry_run, json, markdown, quiet, no_plot;

    uint64_t repeats; /* `repeat` as a number; 0 is auto */
    GStrv arguments;  /* all that was given, each as "--name=value" */
};

/* The settings that every workload has. */
struct case_settings {
    int workload;
    uint64_t workers;
    uint64_t memory_bytes;
    double time_limit_s;
    uint64_t dirty_bytes, dirty_background_bytes;
};

extern const struct setting run_options_table[], case_settings_table[];

/* Free the options after a failure too. */
bool run_options_parse(const char *const *words, struct run_options *options, struct failure *why);
void run_options_free(struct run_options *options);

/* Take apart an item of `arguments`. The name is allocated. */
char *argument_name(const char *argument);
const char *argument_value(const char *argument);

/* Adds the items of a comma-separated list, trimmed. A comma at its end is harmless. */
void list_split(const char *list, GStrv *items);

/* Whether the option was given, as opposed to having its default. */
bool run_options_include(const struct run_options *options, const char *name);

/* Adds every value that was given for a setting, with lists split. */
bool run_options_values(const struct run_options *options, const struct setting *setting,
                        GStrv *values, struct failure *why);

#endif
