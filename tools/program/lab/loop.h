/* Loop devices of our own. Each is added to the kernel for one image and removed afterwards, so a
 * throttle rule can never reach a device that somebody else uses next. */
#ifndef TOOLS_LAB_LOOP_H
#define TOOLS_LAB_LOOP_H

#include "workloads/support/failure.h"

#include <stdint.h>
#include <sys/types.h>

/* All zeroes is no device. */
struct loop {
    unsigned number;
    dev_t device;
    char *path;
    int descriptor; /* the kernel detaches the image when this is closed and nothing is mounted */
    int claim;      /* a locked file that says the device is ours; unlocked, it was abandoned */
};

bool loop_is_possible(struct failure *why);

/* Attaches the open file `image`, with direct I/O. A `sector_bytes` of 0 is the smallest that
 * allows it. Where /dev does not follow the kernel, the node goes into `private_directory`. Close
 * the loop after a failure too. */
bool loop_open(struct loop *loop, int image, uint32_t sector_bytes, const char *private_directory,
               struct failure *why);

/* Tells the kernel, and so mkfs and the filesystem, that the device is a magnetic disk. */
void loop_call_rotational(const struct loop *loop);

bool loop_close(struct loop *loop, struct failure *why);

/* Removes the devices of runs that were killed. False while one is still in use. */
bool loop_remove_abandoned(void);

#endif
