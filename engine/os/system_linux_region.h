/* The shared memory of system.h, as System V segments. */
#ifndef HAIL_SYSTEM_LINUX_REGION_H
#define HAIL_SYSTEM_LINUX_REGION_H

#include "engine/os/system.h"

/* Until it is marked for removal, a segment of ours can be told by this mode and odd size. */
enum {
    NEWBORN_MODE = 0700,
    SIZE_SIGNATURE_BYTES = 1213
};

int linux_region_create(void *context, size_t size, const struct hail_access *access, int *id,
                        void **memory);
int linux_region_attach(void *context, int id, bool writable, void **memory, size_t *size);
int linux_region_detach(void *context, void *memory);
void linux_region_make_huge(void *context, void *memory, size_t size);

/* A mode that grants nobody more than `mode` does, whichever group it is applied to. */
static inline uint32_t mode_for_any_group(uint32_t mode)
{
    uint32_t common = (mode >> 3) & mode & 07U;
    return (mode & 0700U) | common << 3 | common;
}

#endif
