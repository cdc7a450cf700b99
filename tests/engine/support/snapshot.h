/* The files of a simulated machine, taken out so that a test can damage them and boot again. */
#ifndef TESTS_ENGINE_SNAPSHOT_H
#define TESTS_ENGINE_SNAPSHOT_H

#include "engine/format/header.h"
#include "tests/engine/support/harness.h"

enum {
    SNAPSHOT_ROWS = 400
};

struct snapshot_file {
    char path[SIM_PATH_BYTES]; /* empty: it is left out */
    uint8_t *bytes;
    size_t size;
};

/* In order of name: so SIM_DATABASE comes first, and then its generations, oldest first. */
struct snapshot {
    struct snapshot_file files[64];
    size_t count;
};

struct snapshot snapshot_take(struct sim *sim);
struct snapshot snapshot_copy(const struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Makes the file durable on the machine, in place of any of that name. */
void snapshot_install(struct sim *sim, const struct snapshot_file *file);
struct sim *snapshot_boot(const struct snapshot *snapshot);

/* Both hold SNAPSHOT_ROWS rows and some free blocks. The crashed one needs several generations,
 * which say of all their updates that they were durable. */
struct snapshot snapshot_of_closed_database(uint64_t seed);
struct snapshot snapshot_of_crashed_database(uint64_t seed);

/* Makes the checksum of a changed header right again. */
void reseal_header(struct header *header);

/* Gives a database its history up to the moment of either. */
hail_db *open_and_fill(const char *path, struct sim *sim, hail_codec compression);

#endif
