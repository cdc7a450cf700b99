/* A study: a question, the options that answer it, and the figures that others have published.
 * docs/studies/writing.md describes the file. */
#ifndef TOOLS_STUDY_STUDY_H
#define TOOLS_STUDY_STUDY_H

#include "workloads/support/text.h"

#include <jansson.h>

#define STUDY_VERSION 1

enum study_section {
    STUDY_OPTIONS,  /* always */
    STUDY_LAB,      /* unless there is an --fs */
    STUDY_WORKLOAD, /* with one --workload */
    STUDY_FULL,     /* with --full */
};

struct study_option {
    enum study_section section;
    int workload; /* in STUDY_WORKLOAD: its index in workload_names */
    unsigned line;
    char *word; /* as on a command line: "--workers=1,4" */
};

struct study {
    char *origin;  /* the file's name, for messages */
    json_t *about; /* a result's "study" object: its words, published tables and questions */
    struct study_option *options;
    size_t option_count;
};

/* Reads the `bytes` of a file. A refusal starts with "ORIGIN:LINE: ". Free the study after a
 * failure too. */
bool study_parse(const char *origin, const char *contents, size_t bytes, struct study *study,
                 struct failure *why);
void study_free(struct study *study);

#endif
