/* `db put`, `db get` and `db delete`: one key at a time. */
#include "tools/program/db/db.h"

#include <string.h>

enum {
    DELETES_PER_TRANSACTION = 1000 /* even of the longest keys, they fit the journal buffer */
};

struct operands {
    hail_bytes key, value;
};

/* Looks at the database only if the record would not fit a new one. */
static int check_fit(const struct invocation *invocation, const struct operands *operands)
{
    uint64_t block_bytes = db_engine_options(invocation->options).block_bytes;
    struct failure why;
    if (db_record_fits(operands->key, operands->value, block_bytes, &why))
        return EXIT_OK;
    int code = db_block_bytes(invocation, &block_bytes);
    if (code == EXIT_OK && !db_record_fits(operands->key, operands->value, block_bytes, &why))
        return command_error(EXIT_FAILED, "%s", why.text);
    return code;
}

/* Checks the operands first, so that a mistake in them creates no database. */
static int run_on_key(const struct invocation *invocation, enum db_access access, db_work *work)
{
    const struct db_options *options = invocation->options;
    char *const *words = invocation->operands;
    g_autoptr(GString) key = g_string_new("");
    g_autoptr(GString) value = g_string_new("");
    struct failure why;
    if (!db_parse_key(words[1], options, key, &why))
        return command_error(EXIT_USAGE, "the key: %s", why.text);
    if (key->len == 0)
        return command_error(EXIT_USAGE, "a key cannot be empty");
    if (words[2] && !db_parse_value(words[2], options, value, &why))
        return command_error(EXIT_USAGE, "the value: %s", why.text);
    struct operands operands = {db_bytes(key), db_bytes(value)};
    int code = access == DB_CREATE ? check_fit(invocation, &operands) : EXIT_OK;
    return code == EXIT_OK ? db_run(invocation, access, work, &operands) : code;
}

static int conclude(hail_db *db, const struct invocation *invocation, int status)
{
    if (status != HAIL_ENOTFOUND)
        return status == HAIL_OK ? EXIT_OK : db_failure(db);
    const struct db_options *options = invocation->options;
    const char *key = invocation->operands[1];
    const char *hint = "";
    if (!options->global && *key == '^')
        hint = " (for a global, add --global)";
    else if (!options->numbers && key[strspn(key, "0123456789")] == '\0')
        hint = " (for a number that 3n+1 stored, add --numbers)";
    return command_error(EXIT_FAILED, "no such key: %s%s", key, hint);
}

static int put(hail_db *db, const struct invocation *invocation, void *context)
{
    const struct operands *operands = context;
    return conclude(db, invocation, hail_put(db, operands->key, operands->value));
}

static int get(hail_db *db, const struct invocation *invocation, void *context)
{
    const struct db_options *options = invocation->options;
    const struct operands *operands = context;
    hail_bytes value;
    int status = hail_get(db, operands->key, &value);
    if (status == HAIL_OK) {
        if (options->numbers)
            db_print_value(value, options);
        else
            fwrite(value.data, 1, value.size, stdout);
        putchar('\n');
    }
    return conclude(db, invocation, status);
}

struct subtree {
    GString *top;
    uint64_t deleted; /* by the latest transaction */
};

static int erase_some(hail_db *db, void *context)
{
    struct subtree *subtree = context;
    hail_cursor *cursor = NULL;
    hail_bytes key;
    int status = hail_cursor_open(db, &cursor);
    if (status == HAIL_OK)
        status = hail_cursor_seek(cursor, db_bytes(subtree->top), &key, NULL);
    for (subtree->deleted = 0; status == HAIL_OK && db_has_prefix(key, subtree->top) &&
                               subtree->deleted < DELETES_PER_TRANSACTION;
         subtree->deleted++) {
        status = hail_delete(db, key);
        if (status == HAIL_OK || status == HAIL_ENOTFOUND)
            status = hail_cursor_next(cursor, &key, NULL);
    }
    hail_cursor_close(cursor);
    return status == HAIL_ENOTFOUND ? HAIL_OK : status;
}

/* M's KILL: the node, and all that are below it. */
static int erase_subtree(hail_db *db, hail_bytes key)
{
    g_autoptr(GString) top = g_string_new_len(key.data, (gssize)key.size);
    struct subtree subtree = {top, 0};
    uint64_t total = 0;
    do {
        int status = hail_transact(db, HAIL_NOSYNC, erase_some, &subtree);
        if (status != HAIL_OK)
            return status;
        total += subtree.deleted;
    } while (subtree.deleted == DELETES_PER_TRANSACTION);
    return total > 0 ? HAIL_OK : HAIL_ENOTFOUND;
}

static int erase(hail_db *db, const struct invocation *invocation, void *context)
{
    const struct db_options *options = invocation->options;
    const struct operands *operands = context;
    return conclude(db, invocation,
                    options->global && !options->node_only ? erase_subtree(db, operands->key)
                                                           : hail_delete(db, operands->key));
}

static int put_main(const struct invocation *invocation)
{
    return run_on_key(invocation, DB_CREATE, put);
}

static int get_main(const struct invocation *invocation)
{
    return run_on_key(invocation, DB_READ, get);
}

static int delete_main(const struct invocation *invocation)
{
    return run_on_key(invocation, DB_WRITE, erase);
}

static const struct setting put_options[] = {DB_NUMBERS_OPTION,    DB_GLOBAL_OPTION,
                                             DB_JOURNAL_FS_OPTION, DB_JOURNAL_KEEP_OPTION,
                                             DB_BLOCK_SIZE_OPTION, {0}};

static const struct setting delete_options[] = {
    DB_NUMBERS_OPTION,
    DB_GLOBAL_OPTION,
    {FLAG_SETTING("node-only", struct db_options, node_only),
     .help = "With --global, leave the nodes below it"},
    DB_JOURNAL_FS_OPTION,
    DB_JOURNAL_KEEP_OPTION,
    {0},
};

const struct command db_put_command = {
    .name = "put",
    .summary = "Store a value durably, creating the database if need be",
    .operands = "DATABASE KEY VALUE",
    .examples = "collatzbench db put shop.hail apples 12\n"
                "collatzbench db put memo.hail --numbers 27 111",
    .min_operands = 3,
    .max_operands = 3,
    .options = put_options,
    .options_bytes = sizeof(struct db_options),
    .main = put_main,
};

const struct command db_get_command = {
    .name = "get",
    .summary = "Print the value of a key",
    .operands = "DATABASE KEY",
    .description = "Prints the value's bytes and a newline. The exit code is 1 if there is no such "
                   "key.",
    .examples = "collatzbench db get memo.hail --numbers 27",
    .min_operands = 2,
    .max_operands = 2,
    .options = db_key_options,
    .options_bytes = sizeof(struct db_options),
    .main = get_main,
};

const struct command db_delete_command = {
    .name = "delete",
    .summary = "Remove a key",
    .operands = "DATABASE KEY",
    .description = "With --global it removes the node and all below it, as M's KILL does. The exit "
                   "code is 1 if there is no such key.",
    .min_operands = 2,
    .max_operands = 2,
    .options = delete_options,
    .options_bytes = sizeof(struct db_options),
    .main = delete_main,
};
