/* The state of the simulated machine, and what its parts ask of each other. */
#ifndef HAIL_SIM_MACHINE_H
#define HAIL_SIM_MACHINE_H

#include "engine/sim/disk.h"

#include <ucontext.h>

/* A coroutine: it runs until it sleeps, so the seed alone decides how processes interleave. */
struct process {
    ucontext_t context;
    void *stack;
    bool finished;
    bool dead;
    uint64_t wakes_ns;
    const void *awaited_word;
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

    uint64_t calls;
    enum sim_fault fault;
    uint64_t fault_call;
    bool struck;

    struct process host; /* whoever calls from outside sim_run(); it schedules the others */
    struct process processes[SIM_MAX_PROCESSES];
    struct process *current;
    int process_count;
    sim_process_body *body;
    void *body_context;
    uint64_t idle_waits; /* since the last file call */
    bool hung;

    LIST(struct descriptor) descriptors;
    LIST(struct byte_lock) locks;
    LIST(struct segment) segments;
    LIST(struct attachment) attachments;
};

/* Each part fills in its share of the system table. */
void files_install(struct hail_system *system);
void segments_install(struct hail_system *system);
void processes_install(struct hail_system *system);

/* What the kernel does for a process that has died. */
void files_close_all(struct sim *sim, const struct process *owner);
void segments_detach_all(struct sim *sim, const struct process *owner);

/* Ghosts still touch their regions, so these go only when the ghosts have. */
void segments_free_unused(struct sim *sim);

void process_kill(struct sim *sim, struct process *process);
void processes_free(struct sim *sim);

/* Sleeps like a futex, and gives the machine up as hung if nobody does anything else. */
void process_await(struct sim *sim, const void *word, uint64_t timeout_ns);
void processes_wake(struct sim *sim, const void *word);

#endif
