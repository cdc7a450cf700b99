/*
 * Many reads or many writes at once. A disk serves a full queue far faster than it serves the same
 * requests one by one: it works on several at a time, or in the order that suits it.
 *
 * A deep queue uses io_uring, or threads where that is forbidden. A shallow one makes one system
 * call after another. Either way a call returns only when all of its transfers are over.
 */
#ifndef HAIL_QUEUE_H
#define HAIL_QUEUE_H

#include "engine/os/file.h"

enum {
    QUEUE_DEPTH = 64
};

struct queue {
    struct os *os;
    const struct file *locked; /* its locks tell others that we may still be writing */
    bool is_deep;
    void *ring; /* at most one of these two, from the first batch on */
    struct porters *porters;
};

static inline void queue_init(struct queue *queue, struct os *os, const struct file *locked,
                              bool is_deep)
{
    *queue = (struct queue){.os = os, .locked = locked, .is_deep = is_deep};
}

/* As file_read_at() and file_write_at(), for up to QUEUE_DEPTH transfers that do not overlap. */
int queue_read(struct queue *queue, struct file *file, struct hail_transfer *transfers,
               uint32_t count, hail_reason reason);
int queue_write(struct queue *queue, struct file *file, struct hail_transfer *transfers,
                uint32_t count, hail_reason reason);

/* Gives the first failure, `result` included. */
int queue_close(struct queue *queue, int result);

#endif
