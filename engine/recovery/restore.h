/* The backward half of recovery: putting blocks back as they were at an epoch. */
#ifndef HAIL_RESTORE_H
#define HAIL_RESTORE_H

#include "engine/journal/reader.h"

/* One bit for each block. NULL, with the error set, if memory is short. */
uint8_t *block_set_new(hail_db *db, uint32_t block_count);

static inline bool block_set_has(const uint8_t *set, uint32_t block)
{
    return (set[block / 8] >> (block % 8) & 1) != 0;
}

static inline void block_set_add(uint8_t *set, uint32_t block)
{
    set[block / 8] |= (uint8_t)(1U << (block % 8));
}

/*
 * Reads the journal up to `end` or its own end, and writes into `file` the first image that it has
 * of each block after the checkpoint. Those blocks are added to `restored`. Doing it again does no
 * harm.
 */
int restore_before_images(struct journal_reader *reader, const struct checkpoint *checkpoint,
                          uint64_t end, struct file *file, uint8_t *restored,
                          hail_recovery_report *report);

#endif
