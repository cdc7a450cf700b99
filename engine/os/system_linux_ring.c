#include "engine/os/system_linux_ring.h"

#include <errno.h>
#include <liburing.h>
#include <stdlib.h>

/* Linux drops a ring's registered files only when its last request is complete. */
int linux_ring_open(void *context, uint32_t depth, int locked_file, void **ring)
{
    (void)context;
    struct io_uring *opened = malloc(sizeof *opened);
    if (opened == NULL)
        return -ENOMEM;
    int result = io_uring_queue_init(depth, opened, 0);
    if (result == 0) {
        /* This feature came in Linux 5.6, together with plain reads and writes. */
        result = (opened->features & IORING_FEAT_RW_CUR_POS) == 0
                     ? -ENOSYS
                     : io_uring_register_files(opened, &locked_file, 1);
        if (result < 0)
            io_uring_queue_exit(opened);
    }
    if (result < 0)
        free(opened);
    else
        *ring = opened;
    return result;
}

static void prepare(struct io_uring *ring, const struct hail_batch *batch,
                    struct hail_transfer *transfer)
{
    struct io_uring_sqe *request = io_uring_get_sqe(ring);
    io_uring_prep_rw(batch->kind == HAIL_IO_READ ? IORING_OP_READ : IORING_OP_WRITE, request,
                     batch->file, transfer->data, (unsigned)transfer->size, transfer->offset);
    io_uring_sqe_set_data(request, transfer);
}

static int await_one(struct io_uring *ring)
{
    struct io_uring_cqe *answer = NULL;
    int result = 0;
    while ((result = io_uring_wait_cqe(ring, &answer)) == -EINTR)
        continue;
    if (result == 0) {
        ((struct hail_transfer *)io_uring_cqe_get_data(answer))->result = answer->res;
        io_uring_cqe_seen(ring, answer);
    }
    return result;
}

/* Whatever was submitted is awaited, even after a failure, since it points at the caller's memory.
 */
int linux_ring_run(void *context, void *ring, const struct hail_batch *batch)
{
    (void)context;
    for (uint32_t i = 0; i < batch->count; i++)
        prepare(ring, batch, &batch->transfers[i]);
    uint32_t submitted = 0;
    int taken = 1;
    while (submitted < batch->count &&
           (taken = io_uring_submit_and_wait(ring, batch->count - submitted)) > 0)
        submitted += (uint32_t)taken;
    for (uint32_t i = 0; i < submitted; i++) {
        int result = await_one(ring);
        if (result < 0)
            return result;
    }
    return taken > 0 ? 0 : taken < 0 ? taken : -EAGAIN;
}

/* Closing alone would let go of the locked file only some time later. */
int linux_ring_close(void *context, void *ring)
{
    (void)context;
    int result = io_uring_unregister_files(ring);
    io_uring_queue_exit(ring);
    free(ring);
    return result;
}
