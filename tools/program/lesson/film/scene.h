/*
 * What the engine and its files hold at one moment, as JSON.
 *
 *     a block    {number, torn} or {number, stamp, dirty, entries: [[key, value]...]}; an inner
 *                node has `children` too, and its entries are its separators
 *     a record   {position, kind: put|delete|image|epoch, key, value, block, image: that block}
 *     the files  {epoch: the header's position, blocks, journal: records}
 */
#ifndef TOOLS_PROGRAM_LESSON_FILM_SCENE_H
#define TOOLS_PROGRAM_LESSON_FILM_SCENE_H

#include "engine/sim/sim.h"
#include "workloads/support/json.h"

#define FILM_DATABASE SIM_DIRECTORY "/film.db"

enum {
    FILM_BLOCK_BYTES = HAIL_MIN_BLOCK_BYTES,
    FILM_VALUE_BYTES = 200, /* a few digits and padding, so that four fill a leaf */
};

hail_options film_options(struct sim *sim);

/* {tree, pool, buffer, cache, disk}. `os` is a note's; with NULL no process is running. */
json_t *scene_take(const struct sim *sim, const struct os *os);

/* Sets each key of the database to its value, in `contents`. */
int scene_read_contents(hail_db *db, json_t *contents);

#endif
