/* The one checksum of all the file formats. */
#ifndef HAIL_CHECKSUM_H
#define HAIL_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH3. The salt says where the bytes belong, so that right bytes in a wrong place fail. */
uint64_t checksum64(const void *data, size_t size, uint64_t salt);

static inline uint32_t checksum32(const void *data, size_t size, uint64_t salt)
{
    return (uint32_t)checksum64(data, size, salt);
}

#endif
