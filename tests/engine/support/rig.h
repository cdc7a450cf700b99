/* The engine's lower layers on the simulated machine, with no tree, no session and no header. */
#ifndef TESTS_ENGINE_RIG_H
#define TESTS_ENGINE_RIG_H

#include "engine/pool/change.h"
#include "engine/shared/gate.h"
#include "tests/engine/support/harness.h"

/* What the processes share. */
struct bench {
    struct sim *sim;
    hail_options options;
    struct chain chain;
    struct shared_members *members;
    struct shared_gate *gate;
    struct shared_journal *journal;
    struct shared_pool *pool;
};

/* One process's half. */
struct rig {
    struct os os;
    struct file file;
    struct member member;
    struct gate gate;
    struct journal journal;
    struct pool pool;
};

#define assert_done(rig, call)                                                                     \
    check_code(call, HAIL_OK, (rig)->os.error.message, __FILE__, __LINE__)

/* An empty file, an empty pool of one set, and a journal that has begun its first generation. */
struct bench bench_new(uint64_t seed, enum sim_switching switching, bool sync_io);
void bench_free(struct bench *bench);

void rig_join(struct rig *rig, const struct bench *bench, bool read_only);
void rig_leave(struct rig *rig);

/* Runs the call in a child process, which must abort and name this rule. */
void assert_breaks_rule(const char *rule, void (*call)(struct rig *rig));

#endif
