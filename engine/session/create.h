/* A new, empty database file. */
#ifndef HAIL_CREATE_H
#define HAIL_CREATE_H

#include "engine/os/os.h"

/* HAIL_EEXIST if there is anything at `path`. */
int create_database(struct os *os, const hail_options *options, const char *path);

#endif
