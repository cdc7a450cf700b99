/*
 * The shared region: all the state that the processes of one session have in common. It holds no
 * pointers, since each process maps it somewhere else.
 *
 *     struct region | gate | notice | tree | members | epoch | journal | pool
 *
 * This layer knows only how large each part is. What is in it is the business of its own layer.
 */
#ifndef HAIL_REGION_H
#define HAIL_REGION_H

#include "engine/epoch/epoch.h"
#include "engine/txn/transaction.h"

struct region {
    /* Every release keeps these four where they are, so that it can tell another's region. */
    uint64_t token; /* segment ids are reused; this is not */
    uint64_t layout;
    uint64_t device;
    uint64_t inode;

    bool is_private;       /* it stands in for a session that there is not */
    hail_options settings; /* the first writer's; its pointers are NULL */
};

struct region_parts {
    struct shared_gate *gate;
    struct notice *notice;
    struct shared_tree *tree;
    struct shared_members *members;
    struct shared_epoch *epoch;
    struct shared_journal *journal;
    struct shared_pool *pool;
};

struct region_parts region_parts(struct region *region);

/* Creates the region of a new session on `file`, whose header this is. */
int region_create(struct os *os, const struct file *file, const hail_options *options,
                  const struct header *header, struct region **region);

/* Attaches the region that the header names. HAIL_NO_REGION. */
int region_attach(struct os *os, const struct file *file, const struct header *header,
                  bool writable, struct region **region);

/* For a reader of a database that no writer has open: private, with no slots and no frames. */
int region_stand_in(struct os *os, const struct header *header, struct region **region);

/* Gives the first failure, `result` included. */
int region_detach(struct os *os, const struct file *file, struct region *region, int result);

/* Whether the file is a copy of a database whose session is still going on. */
bool region_serves_another_file(struct os *os, const struct file *file,
                                const struct header *header);

#endif
