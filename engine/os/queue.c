#include "engine/os/queue.h"

#include "engine/os/porters.h"

#include <errno.h>

static int open_if_need_be(struct queue *queue)
{
    if (queue->ring != NULL || queue->porters != NULL ||
        SYSTEM(queue->os, ring_open, QUEUE_DEPTH, queue->locked->descriptor, &queue->ring) == 0)
        return HAIL_OK;
    queue->porters = porters_start(queue->os);
    return queue->porters != NULL ? HAIL_OK : HAIL_ENOMEM;
}

static int run_together(struct queue *queue, struct file *file, const struct hail_batch *batch)
{
    struct os *os = queue->os;
    TRY(open_if_need_be(queue));
    uint64_t start_ns = now_ns(os);
    if (queue->ring != NULL) {
        int result = SYSTEM(os, ring_run, queue->ring, batch);
        if (result < 0)
            return queue_close(queue, fail_system(&os->error, result, "queue I/O for", file->path));
        COUNT(os, batches_by_io_uring, 1);
    } else {
        porters_carry(queue->porters, batch);
        COUNT(os, batches_by_threads, 1);
    }
    file_note_batch(os, file, batch, start_ns);
    return HAIL_OK;
}

/* What was short, interrupted or not begun goes on by itself. What failed is not tried again. */
static int finish_alone(struct os *os, struct file *file, const struct hail_batch *batch,
                        const struct hail_transfer *transfer)
{
    bool reads = batch->kind == HAIL_IO_READ;
    if (transfer->result < 0 && transfer->result != -EINTR)
        return fail_system(&os->error, transfer->result, reads ? "read" : "write", file->path);
    size_t done = transfer->result > 0 ? (size_t)transfer->result : 0;
    uint8_t *rest = (uint8_t *)transfer->data + done;
    size_t size = transfer->size - done;
    return reads ? file_read_at(os, file, rest, size, transfer->offset + done, batch->reason, NULL)
                 : file_write_at(os, file, rest, size, transfer->offset + done, batch->reason);
}

static int run(struct queue *queue, struct file *file, struct hail_batch batch)
{
    CHECK(batch.count <= QUEUE_DEPTH, "a batch fits the queue");
    for (uint32_t i = 0; i < batch.count; i++)
        batch.transfers[i].result = 0;
    if (queue->is_deep && batch.count > 1)
        TRY(run_together(queue, file, &batch));
    for (uint32_t i = 0; i < batch.count; i++)
        TRY(finish_alone(queue->os, file, &batch, &batch.transfers[i]));
    return HAIL_OK;
}

int queue_read(struct queue *queue, struct file *file, struct hail_transfer *transfers,
               uint32_t count, hail_reason reason)
{
    return run(queue, file,
               (struct hail_batch){file->descriptor, HAIL_IO_READ, reason, transfers, count});
}

int queue_write(struct queue *queue, struct file *file, struct hail_transfer *transfers,
                uint32_t count, hail_reason reason)
{
    return run(queue, file,
               (struct hail_batch){file->descriptor, HAIL_IO_WRITE, reason, transfers, count});
}

int queue_close(struct queue *queue, int result)
{
    int closed = queue->ring != NULL      ? SYSTEM(queue->os, ring_close, queue->ring)
                 : queue->porters != NULL ? porters_stop(queue->porters)
                                          : 0;
    queue->ring = NULL;
    queue->porters = NULL;
    if (result == HAIL_OK && closed < 0)
        return fail_system(&queue->os->error, closed, "close the queue of", queue->locked->path);
    return result;
}
