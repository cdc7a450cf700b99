/* `collatzbench db`: the operator's tools, and what they share. */
#include "tools/program/db/db.h"

#include "tools/program/db/timestamp.h"
#include "workloads/stores/hailstone_store.h"
#include "workloads/support/file.h"

#include <inttypes.h>

const struct setting db_key_options[] = {
    DB_NUMBERS_OPTION, DB_GLOBAL_OPTION, DB_JOURNAL_FS_OPTION, DB_JOURNAL_KEEP_OPTION, {0}};

const struct setting db_working_options[] = {DB_JOURNAL_FS_OPTION, DB_JOURNAL_KEEP_OPTION, {0}};

char *db_file(const char *path)
{
    g_autofree char *inside = g_build_filename(path, HAILSTONE_STORE_FILE, NULL);
    return g_strdup(*path && path_exists(inside) ? inside : path);
}

hail_options db_engine_options(const struct db_options *options)
{
    hail_options engine = hail_default_options();
    engine.journal_directory = options->journal_directory;
    engine.journal_keep = options->journal_keep;
    if (options->block_size_bytes)
        engine.block_bytes = (uint32_t)options->block_size_bytes;
    return engine;
}

const char *db_text_path(const struct invocation *invocation)
{
    const char *path = invocation->operands[1];
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

int db_failure(const hail_db *db)
{
    return command_error(EXIT_FAILED, "%s", hail_message(db));
}

void db_print_recovery(FILE *out, const hail_recovery_report *report)
{
    fprintf(out, "Recovered from %s of journal.\n", format_size(report->journal_bytes_read).text);
    fprintf(out, "  blocks restored      %s (%s of them torn)\n",
            format_count(report->blocks_restored).text,
            format_count(report->torn_blocks_mended).text);
    fprintf(out, "  transactions redone  %s (%s updates)\n",
            format_count(report->transactions_redone).text,
            format_count(report->updates_redone).text);
    fprintf(out, "  journal positions    %" PRIu64 " to %" PRIu64 "\n", report->first_position,
            report->last_position);
    if (report->last_time_ns)
        fprintf(out, "  reached the time     %s\n", timestamp_format(report->last_time_ns).text);
}

static int open_database(const struct invocation *invocation, enum db_access access, hail_db **db)
{
    hail_options options = db_engine_options(invocation->options);
    options.create = access == DB_CREATE;
    options.read_only = access == DB_READ || access == DB_WATCH;
    hail_error error;
    if (hail_check_options(&options, &error) != HAIL_OK)
        return command_error(EXIT_USAGE, "%s", error.message);
    if (*invocation->operands[0] == '\0')
        return command_error(EXIT_FAILED, "the database's name is empty");
    if (options.create && options.journal_directory &&
        !g_file_test(options.journal_directory, G_FILE_TEST_IS_DIR))
        return command_error(EXIT_FAILED, "--journal-fs: there is no directory %s",
                             options.journal_directory);

    g_autofree char *path = db_file(invocation->operands[0]);
    int status = hail_open(path, &options, db, &error);
    if (status == HAIL_ERECOVER && access == DB_READ) {
        options.read_only = false;
        status = hail_open(path, &options, db, &error);
    }
    return status == HAIL_OK ? EXIT_OK : command_error(EXIT_FAILED, "%s", error.message);
}

int db_run(const struct invocation *invocation, enum db_access access, db_work *work, void *context)
{
    hail_db *db = NULL;
    int code = open_database(invocation, access, &db);
    if (code != EXIT_OK)
        return code;
    hail_recovery_report recovery = hail_last_recovery(db);
    if (recovery.recovered && invocation->command != &db_recover_command)
        db_print_recovery(stderr, &recovery);

    code = work(db, invocation, context);
    hail_error error;
    if (hail_close(db, NULL, &error) != HAIL_OK && code == EXIT_OK)
        code = command_error(EXIT_FAILED, "%s", error.message);
    return code;
}

static int read_block_bytes(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    hail_statistics statistics;
    if (hail_get_statistics(db, &statistics) != HAIL_OK)
        return db_failure(db);
    *(uint64_t *)context = statistics.block_bytes;
    return EXIT_OK;
}

int db_block_bytes(const struct invocation *invocation, uint64_t *block_bytes)
{
    *block_bytes = db_engine_options(invocation->options).block_bytes;
    g_autofree char *path = db_file(invocation->operands[0]);
    return path_exists(path) ? db_run(invocation, DB_READ, read_block_bytes, block_bytes) : EXIT_OK;
}

bool db_record_fits(hail_bytes key, hail_bytes value, uint64_t block_bytes, struct failure *why)
{
    if (key.size == 0)
        return failed(why, "a key cannot be empty");
    if (key.size > HAIL_MAX_KEY_BYTES(block_bytes))
        return failed(why,
                      "the key has %zu bytes and the limit is %zu; a new database with a larger "
                      "--block-size takes more",
                      key.size, (size_t)HAIL_MAX_KEY_BYTES(block_bytes));
    return value.size <= HAIL_MAX_LARGE_VALUE_BYTES ||
           failed(why, "the value has %zu bytes and the limit is %d", value.size,
                  HAIL_MAX_LARGE_VALUE_BYTES);
}

static const struct command *const subcommands[] = {
    &db_put_command,     &db_get_command,
    &db_delete_command,  &db_info_command,
    &db_integ_command,   &db_recover_command,
    &db_journal_command, &db_backup_command,
    &db_extract_command, &db_load_command,
    &db_reorg_command,   &db_tree_command,
    &db_block_command,   NULL,
};

const struct command db_command = {
    .name = "db",
    .summary = "Inspect, change, check, back up and recover a hailstone database",
    .description = "DATABASE is the database file, or the directory that a run with --keep left. "
                   "Other processes may be using it meanwhile.",
    .examples = "collatzbench db put shop.hail apples 12\n"
                "collatzbench db integ shop.hail",
    .subcommands = subcommands,
};
