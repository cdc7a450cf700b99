/* The processes that an experiment measures. */
#ifndef TOOLS_LESSON_SUBJECT_H
#define TOOLS_LESSON_SUBJECT_H

#include "tools/program/lesson/experiment.h"

#include <stdatomic.h>

/* In memory that the lesson shares with them. */
struct subject {
    struct experiment experiment;
    struct store_config config;
    struct store_observer observer;
    uint64_t seed;

    _Atomic uint64_t start_ns; /* 0 until the first process has the store open */
    _Atomic uint64_t operations;
    atomic_flag has_failed; /* whoever sets it fills in `why` */
    struct failure why;
    bool finished;
    struct measurement measurement;
};

/* The whole life of the first process, which forks the others. */
_Noreturn void subject_main(struct subject *subject);

#endif
