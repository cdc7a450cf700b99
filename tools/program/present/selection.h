/* The runs that a question of a study is about. docs/studies/writing.md describes questions. */
#ifndef TOOLS_PRESENT_SELECTION_H
#define TOOLS_PRESENT_SELECTION_H

#include "tools/program/results/duel.h"

/* Some cases of one workload. Their labels say only what sets them apart from each other. */
struct selection {
    char *name;          /* what sets it apart from the question's other selections; or "" */
    struct cases *cases; /* of which the headline group counts */
    struct metric metric;

    json_t *document; /* these two own the cases */
    GPtrArray *workloads;
};

/*
 * The runs that meet the question's `where`: a selection for each workload and each value of its
 * `each`, in the order of the plan. Those that lack its `metric` are left out.
 */
GPtrArray *selections_for(const json_t *original, const json_t *question);

/* The figure that a question is about. The cases may not have it. */
struct metric selection_metric(const struct cases *cases, const json_t *question);

/* The key of the cases' identities that an option of a question stands for. */
const char *selection_key(const struct cases *cases, const json_t *option);

/* The values that the scored cases have for a key, in the order of the plan. */
json_t *selection_levels(const struct selection *selection, const char *key);

/* One value of an option against another, over the pairs of cases that differ in nothing else. */
struct matching {
    size_t pairs;
    struct verdict verdict;         /* on `level` */
    double score, base_score;       /* geometric means of the cases' medians */
    bool unsafe, base_unsafe;       /* some case of that side is */
    const char *loses, *base_loses; /* to a power cut */
    bool mixed;                     /* some pairs are clearly faster, and others clearly slower */
};

struct matching selection_match(const struct selection *selection, const char *key,
                                const json_t *level, const json_t *base);

/* A fact as labels spell it: "xfs", "workers=4". Allocated. */
char *selection_spell(const char *key, const json_t *value);

#endif
