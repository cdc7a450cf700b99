/* The small text files through which Linux describes itself, under /proc and /sys. */
#ifndef TOOLS_MACHINE_KERNEL_H
#define TOOLS_MACHINE_KERNEL_H

#include "workloads/support/text.h"

#include <jansson.h>
#include <libmount/libmount.h>
#include <stdint.h>

/* Where the program notes its changes to the machine, so that a later run can undo them. */
#define STATE_DIRECTORY "/run/collatzbench"

/* Makes the calls below look for every path under `directory`: a test's imitation of a machine. */
void kernel_use_root(const char *directory);

/* A file's text, trimmed and allocated; NULL if it cannot be read. */
char *kernel_text(const char *directory, const char *name);

/* The file's lines, and the paths of a directory's entries; none if it cannot be read. */
GStrv kernel_lines(const char *directory, const char *name);
GStrv kernel_entries(const char *directory, const char *name);

/* This process's mounts, each a `struct libmnt_fs`, oldest first. Empty without /proc. */
GPtrArray *kernel_mounts(void);

/* Whether a comma-separated list holds `name`, alone or as "name=value". */
bool options_include(const char *options, const char *name);

/* False if the file is missing or does not start with a number, as "max" does not. */
bool kernel_number(const char *directory, const char *name, uint64_t *number);

/* The value on the first line that reads "KEY: value" or "KEY value", allocated; or NULL. */
char *kernel_field(const char *directory, const char *name, const char *key);
bool kernel_field_number(const char *directory, const char *name, const char *key,
                         uint64_t *number);

bool kernel_has(const char *directory, const char *name);

bool kernel_set(const char *directory, const char *name, const char *text, struct failure *why);
bool kernel_set_number(const char *directory, const char *name, uint64_t number,
                       struct failure *why);

/* Sets `key` to the file's text, unless the file is missing or empty. */
void kernel_text_to_json(const char *directory, const char *name, json_t *object, const char *key);

/* Reads up to `most` numbers that stand side by side. Returns how many there were. */
size_t scan_numbers(const char *text, uint64_t *numbers, size_t most);

#endif
