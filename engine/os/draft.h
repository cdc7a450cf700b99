/* A new file is drafted under another name and then renamed, so it appears whole or not at all. */
#ifndef HAIL_DRAFT_H
#define HAIL_DRAFT_H

#include "engine/os/file.h"

/* The draft is no more accessible than `model`, which may be NULL. */
int draft_begin(struct os *os, struct file *draft, const char *path, struct file *model);

/* If `result` is HAIL_OK, the synced draft becomes `path`; otherwise it is removed. */
int draft_finish(struct os *os, struct file *draft, const char *path, int result);

#endif
