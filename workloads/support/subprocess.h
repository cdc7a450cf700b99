/* Runs another program to its end. No shell is involved, so arguments stay text. */
#ifndef WORKLOADS_SUPPORT_SUBPROCESS_H
#define WORKLOADS_SUPPORT_SUBPROCESS_H

#include "workloads/support/failure.h"

struct subprocess {
    const char *const *arguments;   /* ends with NULL; the first is found by subprocess_find() */
    const char *directory;          /* NULL: ours */
    const char *const *environment; /* "NAME=value" to add or replace; ends with NULL; optional */
    const char *input;              /* its standard input; optional */
    bool shielded;                  /* Ctrl-C does not reach it: for tidying up */
    bool keep_output;               /* fill `output`, after a failure too */

    char *output;    /* standard output and error together; release with free() */
    int exit_status; /* 128 + the signal if it was killed, 127 if it could not start */
};

/* True if it exited with 0. Otherwise `why` quotes the end of what it printed. */
bool subprocess_run(struct subprocess *subprocess, struct failure *why);

/* The path of a program in PATH or in the sbin directories, allocated; NULL if there is none. */
char *subprocess_find(const char *name);

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
