/* What the subcommands of `collatzbench db` share: options, opening, and keys as numbers. */
#ifndef TOOLS_DB_DB_H
#define TOOLS_DB_DB_H

#include "hailstone.h"
#include "tools/program/cli/command.h"

#include <stdio.h>

/* Each subcommand's table names the fields that it takes; the others stay zero. */
struct db_options {
    bool numbers;
    bool global;
    bool node_only;
    bool json;
    int format;
    const char *journal_directory;
    bool journal_keep;
    uint64_t block_size_bytes;
    const char *out;
    bool summary;
    const char *original;
    uint64_t until_position;
    const char *since_time, *until_time;
    const char *key, *prefix;
};

#define DB_NUMBERS_OPTION                                                                          \
    {                                                                                              \
        FLAG_SETTING("numbers", struct db_options, numbers),                                       \
            .help = "Take and show keys and values as the numbers that 3n+1 spells out"            \
    }

#define DB_GLOBAL_OPTION                                                                           \
    {                                                                                              \
        FLAG_SETTING("global", struct db_options, global),                                         \
            .help = "Take and show keys as M's globals, such as ^DIC(5,\"B\")"                     \
    }

#define DB_BLOCK_SIZE_OPTION                                                                       \
    {                                                                                              \
        SIZE_SETTING("block-size", struct db_options, block_size_bytes),                           \
            .preset = "4k", .min = HAIL_MIN_BLOCK_BYTES, .max = HAIL_MAX_BLOCK_BYTES,              \
            .help = "Block size of a new database: a key may take an eighth of it"                 \
    }

#define DB_JOURNAL_FS_OPTION                                                                       \
    {                                                                                              \
        TEXT_SETTING("journal-fs", struct db_options, journal_directory),                          \
            .value_name = "DIR", .preset_help = "where it last was",                               \
            .help = "Directory that holds the journal"                                             \
    }

#define DB_JOURNAL_KEEP_OPTION                                                                     \
    {                                                                                              \
        FLAG_SETTING("journal-keep", struct db_options, journal_keep),                             \
            .help = "Keep the journal afterwards, so that a backup can be rolled forward"          \
    }

/* For the subcommands that take or show keys, and that do not. */
extern const struct setting db_key_options[], db_working_options[];

extern const struct command db_put_command, db_get_command, db_delete_command, db_integ_command,
    db_recover_command, db_journal_command, db_backup_command, db_extract_command, db_load_command,
    db_reorg_command, db_tree_command, db_block_command, db_info_command;

enum db_access {
    DB_WATCH, /* changes nothing */
    DB_READ,  /* changes nothing, unless the database has to be recovered first */
    DB_WRITE,
    DB_CREATE,
};

/* The database that an operand names, allocated. A run's kept directory stands for its own. */
char *db_file(const char *path);

hail_options db_engine_options(const struct db_options *options);

/* Does a subcommand's work on an open database. Prints its own errors; returns an exit code. */
typedef int db_work(hail_db *db, const struct invocation *invocation, void *context);

/* Opens the database, does the work, and closes. */
int db_run(const struct invocation *invocation, enum db_access access, db_work *work,
           void *context);

/* The second operand, or NULL for the standard stream. */
const char *db_text_path(const struct invocation *invocation);

/* Prints the handle's last failure, and returns EXIT_FAILED. */
int db_failure(const hail_db *db);

/* The block size of the database, or the one that it will get if it does not exist yet. Creates
 * nothing. Returns an exit code. */
int db_block_bytes(const struct invocation *invocation, uint64_t *block_bytes);

/* Whether a database with such blocks can store the record; if not, `why` names the limit. */
bool db_record_fits(hail_bytes key, hail_bytes value, uint64_t block_bytes, struct failure *why);

void db_print_recovery(FILE *out, const hail_recovery_report *report);

/* The bytes of a key or value that was typed, as --numbers and --global say to take it. */
bool db_parse_key(const char *text, const struct db_options *options, GString *key,
                  struct failure *why);
bool db_parse_value(const char *text, const struct db_options *options, GString *value,
                    struct failure *why);

/* These print as an extract would, to standard output. */
void db_print_key(hail_bytes key, const struct db_options *options);
void db_print_value(hail_bytes value, const struct db_options *options);

static inline hail_bytes db_bytes(const GString *text)
{
    return (hail_bytes){text->str, text->len};
}

bool db_has_prefix(hail_bytes key, const GString *prefix);

#endif
