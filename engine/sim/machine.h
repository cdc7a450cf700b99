/* The state of the simulated machine, and what its parts ask of each other. */
#ifndef HAIL_SIM_MACHINE_H
#define HAIL_SIM_MACHINE_H

#include "engine/sim/disk.h"

#include <ucontext.h>

enum {
    MAX_THREADS = 32 * SIM_MAX_PROCESSES, /* a process may have a helper, and porters */
    SITE_BITS = 12,
};

/* What descriptors, attachments and memory belong to. */
struct process {
    bool dead;
    bool was_killed; /* alone, by a fault */
};

/* A coroutine: it runs until it sleeps, so the seed alone decides how threads interleave. */
struct thread {
    struct process *process; /* NULL if this one is not in use */
    bool finished;
    uint64_t wakes_ns;
    const void *awaited_word;
    void (*body)(void *argument);
    void *argument;
    void *stack;
    ucontext_t context;
};

struct allocation {
    void *memory;
    size_t size;
    const struct process *owner;
};

struct descriptor {
    struct inode *inode; /* NULL if this one is not in use */
    struct process *owner;
    unsigned flags;
    char path[SIM_PATH_BYTES];
};

struct byte_lock {
    int file;
    uint64_t byte;
};

struct segment {
    void *memory;
    size_t size;
};

struct attachment {
    int segment;
    struct process *owner;
};

struct sim {
    struct hail_system system;
    struct sim_settings settings;
    struct dice dice;
    struct disk disk;
    uint64_t now_ns;
    uint64_t database_space_bytes;
    unsigned epoch_syncs_due; /* of the database file, before its epoch is complete */

    sim_watcher *watcher;
    void *watcher_context;

    uint64_t calls;
    enum sim_fault fault;
    uint64_t fault_call;
    bool struck;
    int target; /* the process whose moments count towards the fault, or SIM_ANY_PROCESS */
    enum sim_fault sequel;
    uint64_t sequel_calls;

    struct process host; /* whoever calls from outside sim_run() */
    struct process processes[SIM_MAX_PROCESSES];
    int process_count;
    struct thread threads[MAX_THREADS]; /* the first is the host's own */
    int thread_count;
    struct thread *current;
    sim_process_body *body;
    void *body_context;
    uint16_t visits[1 << SITE_BITS]; /* to each place where the engine takes a step */
    uint64_t idle_waits;             /* since the last file call */
    uint64_t effort;                 /* since sim_run() began */
    bool hung;

    size_t memory_bytes;
    size_t peak_memory_bytes;
    LIST(struct allocation) allocations;
    LIST(struct descriptor) descriptors;
    LIST(struct byte_lock) locks;
    LIST(struct segment) segments;
    LIST(struct attachment) attachments;
};

/* Each part fills in its share of the system table. */
void files_install(struct hail_system *system);
void segments_install(struct hail_system *system);
void processes_install(struct hail_system *system);
void memory_install(struct hail_system *system);

/* Takes over the checked engine's steps on this thread, from any other machine. */
void steps_watch(struct sim *sim);
void steps_forget(const struct sim *sim);

/* What the kernel does for a process that has died. */
void files_close_all(struct sim *sim, const struct process *owner);
void segments_detach_all(struct sim *sim, const struct process *owner);
void memory_free_all(struct sim *sim, const struct process *owner);

/* The host's ghost still touches its regions, so these go only when the machine restarts. */
void segments_free_unused(struct sim *sim);

void process_kill(struct sim *sim, struct process *process);
void processes_free(struct sim *sim);

/* -1 for the host. */
static inline int current_process_index(const struct sim *sim)
{
    const struct process *process = sim->current->process;
    return process == &sim->host ? -1 : (int)(process - sim->processes);
}

/* Declares a hang, and kills everyone. */
void processes_give_up(struct sim *sim);

/* A run that goes on for ever has hung too, however busy it is. A step counts 1. */
static inline void process_count_effort(struct sim *sim, uint64_t effort)
{
    if (sim->process_count > 0 && (sim->effort += effort) > UINT64_C(1) << 29)
        processes_give_up(sim);
}

/* Sleeps like a futex, and gives the machine up as hung if nobody does anything else. */
void process_await(struct sim *sim, const void *word, uint64_t timeout_ns);
void processes_wake(struct sim *sim, const void *word);

#endif
