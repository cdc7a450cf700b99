/*
 * A simulated machine behind system.h: a disk with a page cache, processes, and a power switch.
 *
 * Killing a real process leaves the page cache intact, so only this can test a power cut. It lives
 * in memory and runs on one thread, and every choice comes from its seed, so any run replays.
 * It is a laboratory and not part of the library: if memory runs out, it aborts.
 */
#ifndef HAIL_SIM_H
#define HAIL_SIM_H

#include "engine/os/system.h"

/* The machine has these two directories, and only absolute paths. */
#define SIM_DIRECTORY "/db"
#define SIM_OTHER_DIRECTORY "/journal"

enum {
    SIM_SECTOR_BYTES = 512, /* the disk writes one whole, or not at all */
    SIM_PATH_BYTES = 96,
    SIM_MAX_PROCESSES = 16,
    SIM_ANY_PROCESS = -2,
};

/* Broken rules, which show what each is for. A skipped sync reports success and does nothing. */
enum sim_sabotage {
    SIM_SKIP_JOURNAL_SYNCS = 1,     /* O_DSYNC included */
    SIM_SKIP_WRITE_AHEAD_SYNCS = 2, /* only those made so that a block may be written */
    SIM_SKIP_DATABASE_SYNCS = 4,
    SIM_SKIP_DIRECTORY_SYNCS = 8,
    SIM_SKIP_COMMIT_SYNCS = 16, /* only those that a commit waits for */
    SIM_SKIP_EPOCH_SYNCS = 32,  /* that of an epoch's blocks, and then those of its header */
    SIM_SKIP_IMAGES = 64, /* the engine journals no before-images, and recovers all the same */
};

/*
 * A moment is a point at which other threads may run and a fault may strike. Every file call is
 * one. An engine built with HAIL_CHECKED also reports each of its steps on shared memory.
 */
enum sim_switching {
    SIM_AT_CALLS,
    SIM_AT_SOME_STEPS, /* chosen by the seed, and most often where the engine seldom goes */
    SIM_AT_EVERY_STEP, /* the others run at some, but a fault can strike at any */
};

struct sim_settings {
    uint64_t seed;
    enum sim_switching switching;
    uint32_t direct_alignment_bytes; /* 0: 512. A misaligned direct call fails with EINVAL */
    uint32_t fs_block_bytes;         /* 0: 4096 */
    bool no_fallocate;
    bool no_io_uring; /* for the processes of sim_run() */
    bool never_tears; /* a power cut keeps or drops each write whole */
    uint64_t sync_ns; /* what a sync takes, beyond the random time of every call */
    uint64_t write_ns_per_kib;
    bool keep_log; /* for sim_log() */
    unsigned sabotage;
};

enum sim_fault {
    SIM_NO_FAULT,
    SIM_POWER_CUT,     /* every process stops, and what was not synced is kept, dropped or torn */
    SIM_KILL_ONE,      /* the caller's process dies; the page cache and the others live on */
    SIM_KILL_ALL,      /* the page cache lives on */
    SIM_IO_ERROR,      /* one EIO. A failed write is partly done; a failed sync loses data */
    SIM_DISK_FULL,     /* ENOSPC for whatever needs space, until sim_restart() or sim_disarm() */
    SIM_SHORT_CALLS,   /* reads and writes move only a part, or meet EINTR, until the same */
    SIM_UNHEARD_ERROR, /* the next sync fails, and its process dies before it can tell anyone */
};

enum sim_action {
    SIM_READ,
    SIM_WRITE,
    SIM_SYNC,
    SIM_RESIZE, /* to `length`; fallocate too */
    SIM_CREATE,
    SIM_RENAME, /* to `path` */
    SIM_REMOVE,
    SIM_SYNC_DIRECTORY,
};

/*
 * What became of a change. The last three are those that a power cut or a failed sync met. A sync
 * that was skipped counts as dropped.
 */
enum sim_fate {
    SIM_DONE, /* synced, or it changed nothing */
    SIM_UNSYNCED,
    SIM_KEPT,
    SIM_DROPPED,
    SIM_TORN,
};

struct sim_event {
    uint64_t call; /* as sim_calls() counts them */
    int process;   /* -1 outside sim_run() */
    enum sim_action action;
    hail_file_kind file;
    char path[SIM_PATH_BYTES];
    uint64_t offset;
    uint64_t length;
    hail_reason reason; /* of a read, write or sync */
    enum sim_fate fate;
    uint32_t sectors; /* that a write touched */
    uint32_t sectors_kept;
};

struct sim;

struct sim *sim_new(const struct sim_settings *settings);
void sim_free(struct sim *sim);

/* For hail_options.system. Helper threads run on the machine too. */
const struct hail_system *sim_system(struct sim *sim);

/* ---- Faults ---- */

/* The moments so far. */
uint64_t sim_calls(const struct sim *sim);

/* The fault strikes at the nth moment from now, counting from 1. One is armed at a time. */
void sim_arm(struct sim *sim, enum sim_fault fault, uint64_t nth_call);
/* The same, counting only the moments of one process of sim_run(). */
void sim_arm_for(struct sim *sim, int process, enum sim_fault fault, uint64_t nth_call);
/* Once the armed fault has struck, this one takes its place. */
void sim_arm_sequel(struct sim *sim, enum sim_fault fault, uint64_t nth_call);
/* Whether a fault has killed this process of the latest sim_run(), and it alone. */
bool sim_was_killed(const struct sim *sim, int process);
bool sim_fault_has_struck(const struct sim *sim);
void sim_disarm(struct sim *sim);

/* No database file can be allocated beyond this size, as on a small disk. 0 lifts the limit. */
void sim_limit_database(struct sim *sim, uint64_t size_bytes);

/* Takes the place of the settings' sabotage. */
void sim_sabotage(struct sim *sim, unsigned sabotage);

/* Strikes now with SIM_POWER_CUT or SIM_KILL_ALL. */
void sim_crash(struct sim *sim, enum sim_fault fault);

/* After a crash every call fails, so that handles can be closed. This brings the machine back. */
void sim_restart(struct sim *sim);

/* ---- Processes ---- */

typedef void sim_process_body(void *context, int process);

/*
 * Runs `count` processes to their ends. Each I/O takes a random time, during which the others run.
 * A process that dies stops where it is, and the engine's memory in it is freed. False if they
 * hung.
 */
bool sim_run(struct sim *sim, int count, sim_process_body *body, void *context);

/* The caller outside sim_run() outlives its death as a ghost, whose calls all fail. */
bool sim_is_alive(const struct sim *sim);

/* Lets time pass, and the other processes run. */
void sim_sleep(struct sim *sim, uint64_t duration_ns);

/* ---- Looking inside ---- */

/* Tells `watcher` of the engine's steps, in handles that are opened from now on. NULL stops that.
 */
typedef void sim_watcher(void *context, const struct hail_note *note);
void sim_watch(struct sim *sim, sim_watcher *watcher, void *context);

/* What a power cut could make of the writes that are not synced. */
enum sim_luck {
    SIM_ALL_LOST, /* so this is what the disk is sure to have */
    SIM_ALL_KEPT, /* and this what the page cache shows */
    SIM_ALL_TORN, /* the first half of each one's sectors arrives */
};

/* Another machine, whose files are as that cut would leave this one's, which goes on. */
struct sim *sim_copy_after_cut(const struct sim *sim, enum sim_luck luck);

/* Reads a file as it is now, with no call being made. Past its end, or without it, come zeros. */
void sim_peek(const struct sim *sim, const char *path, void *data, size_t size, uint64_t offset);

uint64_t sim_now_ns(const struct sim *sim);

/* Every read and change so far, in order. Valid until the machine's next call. */
const struct sim_event *sim_log(const struct sim *sim, size_t *count);

/* The path of each file in turn, then NULL. */
const char *sim_file_path(const struct sim *sim, size_t index);

/* The most private memory that the engine has had at once, in all processes. */
size_t sim_peak_memory_bytes(const struct sim *sim);

/* Shared regions that some living process has attached. */
size_t sim_region_count(const struct sim *sim);

#endif
