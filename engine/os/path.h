/* The names of files. Every buffer here has PATH_MAX bytes. */
#ifndef HAIL_PATH_H
#define HAIL_PATH_H

#include "engine/os/os.h"

#include <limits.h>

/* realpath. */
int path_resolve(struct os *os, const char *path, char *resolved);

/* printf. */
__attribute__((format(printf, 3, 4))) int path_format(struct os *os, char *path, const char *format,
                                                      ...);

/* Copies the directory part of `path`, and returns the name that follows it. */
const char *path_split(const char *path, char *directory);

#endif
