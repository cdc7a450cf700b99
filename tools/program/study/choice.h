/* Which options hold when a study is run: the file's, overridden by the user's. */
#ifndef TOOLS_STUDY_CHOICE_H
#define TOOLS_STUDY_CHOICE_H

#include "tools/program/cli/command.h"
#include "tools/program/study/study.h"

/* Free it after a failure too. */
struct choice {
    bool in_lab;
    GStrv words;
    struct invocation invocation; /* the words, as the `lab` command would take them */
};

/* Each of [options], [lab], [full] and the command line replaces the options of the same name
 * before it. Checks the result, and blames the file's line where there is one. */
bool choice_make(const struct study *study, bool full, const struct invocation *given,
                 struct choice *choice, struct failure *why);
void choice_free(struct choice *choice);

#endif
