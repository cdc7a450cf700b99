/* Runs any workload on filesystems that are made for the occasion. */
#ifndef TOOLS_LAB_LAB_H
#define TOOLS_LAB_LAB_H

#include "tools/program/run/run.h"

extern const struct command lab_command;

/* Zero, NULL or empty wherever the option was not given. */
struct lab_options {
    GStrv mkfs;
    GStrv journal_mkfs;
    const char *throttle;
    const char *disk;
    const char *prefill;
    const char *power_cuts;
    const char *write_cache;
    const char *image_directory;
    uint64_t image_bytes;
    uint64_t sector_bytes;
};

#define LAB_FILESYSTEMS "ext2,ext3,ext4,xfs,btrfs,jfs"

/* Rows for the option table of a command whose structure starts with a `struct lab_options`. */
/* clang-format off */
#define LAB_IMAGE_SETTINGS                                                                         \
    {TEXTS_SETTING("mkfs", struct lab_options, mkfs), .value_name = "LIST",                        \
     .preset_help = LAB_FILESYSTEMS,                                                               \
     .help = "Filesystems to make, each as TYPE[:OPTION+OPTION][@THROTTLE][@disk=MODEL]; an "      \
             "option that starts with '-' is for mkfs, any other for mount"},                      \
    {TEXTS_SETTING("journal-mkfs", struct lab_options, journal_mkfs), .value_name = "LIST",        \
     .preset_help = "beside",                                                                      \
     .help = "Filesystems to make for the journal; 'beside' leaves it with the database"},         \
    {TEXT_SETTING("throttle", struct lab_options, throttle), .value_name = "LIMITS",               \
     .preset_help = "none",                                                                        \
     .help = "Slow each image down: magnetic, ssd, or limits a second such as 200iops+20M"},       \
    {TEXT_SETTING("disk", struct lab_options, disk), .value_name = "MODEL",                        \
     .preset_help = "none",                                                                        \
     .help = "Put each image on a modelled disk that seeks: magnetic, or with parameters such as " \
             "magnetic+rpm=15000+cache=0"},                                                        \
    {TEXT_SETTING("prefill", struct lab_options, prefill), .value_name = "PERCENT",                \
     .help = "Age each filesystem first, and leave it this full"},                                 \
    {TEXT_SETTING("image-dir", struct lab_options, image_directory), .value_name = "DIR",          \
     .preset_help = "$COLLATZBENCH_IMAGE_DIR, or the current directory", .help = "A directory on the disk for the images"},    \
    {SIZE_SETTING("image-size", struct lab_options, image_bytes), .min = 16 * MIB,                 \
     .preset_help = "enough for the largest case", .help = "Size of each image"},                  \
    {SIZE_SETTING("sector-size", struct lab_options, sector_bytes), .min = 512, .max = 4096,       \
     .preset_help = "that of the disk", .help = "Sector size of the loop devices"}

#define LAB_SETTINGS                                                                               \
    LAB_IMAGE_SETTINGS,                                                                            \
    {TEXT_SETTING("power-cuts", struct lab_options, power_cuts), .value_name = "N",                \
     .preset_help = "0",                                                                           \
     .help = "Cut the power this many times under each case, and check what survives"},            \
    {TEXT_SETTING("write-cache", struct lab_options, write_cache), .value_name = "KIND",           \
     .preset_help = "volatile",                                                                    \
     .help = "What a cut does to the disk's cache: a volatile one loses what was not flushed, a "  \
             "protected one nothing, and a lying one ignores flushes"}
/* clang-format on */

/* Adds the options that were given, as on a command line: "--mkfs=xfs". */
void lab_options_to_words(const struct lab_options *options, GStrv *words);

/* Check the lab's own options, alone or with those of the run. Neither touches anything. */
bool lab_check(const struct lab_options *options, struct failure *why);
bool lab_check_run(const struct lab_options *options, GStrv run_arguments, struct failure *why);

/* Makes the filesystems, runs on them and removes them. `run_arguments` are as in an invocation;
 * `extra` is optional, for the top of results.json. Prints its own errors; returns an exit code. */
int lab_run(const struct lab_options *options, GStrv run_arguments, const json_t *extra);

/* The same, but `body` does the running. Its request names the images as targets. */
typedef int lab_body(const struct run_request *request, void *context);
int lab_host(const struct lab_options *options, GStrv run_arguments, const json_t *extra,
             lab_body *body, void *context);

#endif
