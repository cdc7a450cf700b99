/* Where a plug test keeps its files: a directory of a fixed name, since whoever comes back after
 * the cut must find it. A note in it, plug.json, says how the database was made:
 *
 *     {"schema": 1, "seed": 8412, "settings": {"engine": "hailstone", ...},
 *      "journal_directory": "", "survived": false} */
#ifndef TOOLS_PLUG_SITE_H
#define TOOLS_PLUG_SITE_H

#include "workloads/store.h"

#include <stdio.h>

/* All zeroes is a closed one. An open one is locked against a second command. */
struct plug_site {
    struct store_config config;
    uint64_t seed; /* of its history */
    json_t *note;
    FILE *lock;
};

/* Names the directories, and touches nothing. `journal_fs` may be NULL. */
bool plug_site_name(struct plug_site *site, const char *fs, const char *journal_fs,
                    struct failure *why);

/* Makes them, in place of those of an earlier test only if that was verified and had survived. */
bool plug_site_create(struct plug_site *site, struct failure *why);
/* Removes what plug_site_create() made. */
bool plug_site_remove(const struct plug_site *site, struct failure *why);

enum plug_site_state {
    PLUG_SITE_OPEN,
    PLUG_SITE_LOST,    /* there is none, or its note is damaged */
    PLUG_SITE_REFUSED, /* it is in use, of a newer version, or not this user's to open */
};

/* For a site that has been named: reads its note. */
enum plug_site_state plug_site_open(struct plug_site *site, struct failure *why);

bool plug_site_save_note(const struct plug_site *site, bool survived, struct failure *why);
void plug_site_close(struct plug_site *site);

#endif
