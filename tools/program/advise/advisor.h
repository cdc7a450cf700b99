/* What the parts of `advise` share: the candidates, the races run so far, and the clock. */
#ifndef TOOLS_ADVISE_ADVISOR_H
#define TOOLS_ADVISE_ADVISOR_H

#include "tools/program/advise/race.h"
#include "tools/program/present/table.h"
#include "tools/program/run/sweep.h"

enum test {
    TEST_COMMITS,
    TEST_MEMORY,
    TEST_POSTGRES,
    TESTS,
};

/* "durable commits", as in "at durable commits". */
extern const char *const test_names[TESTS];

struct candidate {
    const struct target *target;
    char *rejection;    /* sentences on why it may not be chosen; or NULL */
    double syncs_per_s; /* by its fastest method */
    char *cuts;         /* sentences on the power cuts of its twin; NULL before any were tried */
};

struct advisor {
    /* What was asked. */
    double budget_s;
    bool confirm;
    GStrv lab_words; /* empty outside the lab */
    uint64_t start_ns;

    const struct sweep *base;
    struct page page; /* stdout, unless that is for JSON */
    json_t *advice;   /* the document's */
    struct candidate candidates[TARGETS_MAX];
    size_t count;
    struct factor journals; /* `beside`, and the places for the journal that are not at risk */
    struct race races[TESTS];
    double measured_s[TESTS];
    bool failed; /* some run did */
};

/* advisor.c */
enum exit_code advisor_conduct(void *context, const struct sweep *base);
double advisor_elapsed_s(const struct advisor *advisor);
/* A line of progress, on stderr. */
void advisor_tell(const struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Adds a sentence to one of the advice's lists. */
void advisor_note(struct advisor *advisor, const char *list, const char *format, ...)
    PRINTF_LIKE(3);
/* The label of one of the journals' levels. Allocated. */
char *advisor_journal_name(const struct advisor *advisor, const char *path);

/* syncs.c: measures and prints the cost of each sync method on each target. */
void syncs_survey(struct advisor *advisor, double seconds);

/* tests.c: each sizes its work, and races until all is settled or the clock reads `end_s`. */
void test_commits(struct advisor *advisor, double end_s);
void test_memory(struct advisor *advisor, double end_s);
void test_postgres(struct advisor *advisor, double end_s);

/* choice.c */
/* Whether the target is safe, and no other that is safe has beaten it. */
bool choice_is_finalist(const struct advisor *advisor, size_t target);
/* The finalist that did best; -1 if there is none. */
int choice_target(const struct advisor *advisor);
/* Option -> level, for every factor that was tried. */
json_t *choice_settings(const struct advisor *advisor, size_t target);
/* Adds them to a command line. */
void choice_add_words(const struct advisor *advisor, size_t target, GStrv *words);

/* reasons.c: what the counters of the runs say. */
void reasons_add(struct advisor *advisor, size_t chosen);

/* advice.c and print.c: complete the document's "advice", and print it. */
void advice_write(struct advisor *advisor);
void advice_print(struct page page, const json_t *advice);

#endif
