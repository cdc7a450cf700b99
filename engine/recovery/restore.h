/* The backward half of recovery: putting blocks back as they were at an epoch. */
#ifndef HAIL_RESTORE_H
#define HAIL_RESTORE_H

#include "engine/format/block_set.h"
#include "engine/format/header.h"
#include "engine/journal/reader.h"
#include "engine/os/queue.h"

struct restoration {
    struct queue *queue;
    struct file *file; /* the database, or a backup */
    hail_reason reason;
    uint32_t block_bytes;
    struct checkpoint checkpoint;
    uint8_t *restored; /* a block set */
    uint32_t depth;    /* so many images are written together */
    uint32_t waiting;
    uint8_t *buffer; /* those images, and then room for what they replace */
    uint64_t blocks_restored;
    uint64_t torn_blocks_mended;
};

/* Back to the header's checkpoint. End it whatever this returns. */
int restoration_begin(struct restoration *restoration, struct queue *queue,
                      const struct header *header, struct file *file, hail_reason reason);
void restoration_end(struct restoration *restoration);

/*
 * Reads on up to position `end`, which must be durable. It writes into the
 * file the first image of each block after the checkpoint, which is that block as it was then;
 * later images are of later epochs. Doing all of it again does no harm.
 */
int restore_before_images(struct restoration *restoration, struct journal_reader *reader,
                          uint64_t end);

#endif
