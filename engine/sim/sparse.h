/* The bytes of one version of a file. Pages that were never written take no memory. */
#ifndef HAIL_SIM_SPARSE_H
#define HAIL_SIM_SPARSE_H

#include "engine/sim/support.h"

struct sparse {
    uint64_t size_bytes; /* only sparse_resize() changes it */
    LIST(uint8_t *) pages;
};

void sparse_read(const struct sparse *sparse, void *data, size_t size, uint64_t offset);
void sparse_write(struct sparse *sparse, const void *data, size_t size, uint64_t offset);

/* Forgets whatever lies past the new end. */
void sparse_resize(struct sparse *sparse, uint64_t size_bytes);

void sparse_assign(struct sparse *to, const struct sparse *from);
void sparse_free(struct sparse *sparse);

#endif
