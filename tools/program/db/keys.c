/* `db put`, `db get` and `db delete`: one key at a time. */
#include "tools/program/db/db.h"

#include <string.h>

struct operands {
    hail_bytes key, value;
    char key_spelling[SPELLING_ROOM], value_spelling[SPELLING_ROOM];
};

static bool take_operand(const char *text, bool as_number, char spelling[SPELLING_ROOM],
                         hail_bytes *bytes, struct failure *why)
{
    if (!as_number) {
        *bytes = (hail_bytes){text, strlen(text)};
        return true;
    }
    uint128 number = 0;
    if (text[strspn(text, "0123456789")] == '\0') {
        if (!parse_uint128(text, &number, why))
            return false;
    } else {
        uint64_t count = 0;
        if (!parse_count(text, &count, why))
            return false;
        number = count;
    }
    *bytes = (hail_bytes){spelling, spell_number(number, spelling)};
    return true;
}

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
    struct operands operands = {0};
    struct failure why;
    if (!take_operand(words[1], options->numbers, operands.key_spelling, &operands.key, &why))
        return command_error(EXIT_USAGE, "the key: %s", why.text);
    if (operands.key.size == 0)
        return command_error(EXIT_USAGE, "a key cannot be empty");
    if (words[2] &&
        !take_operand(words[2], options->numbers, operands.value_spelling, &operands.value, &why))
        return command_error(EXIT_USAGE, "the value: %s", why.text);
    int code = access == DB_CREATE ? check_fit(invocation, &operands) : EXIT_OK;
    return code == EXIT_OK ? db_run(invocation, access, work, &operands) : code;
}

static int conclude(hail_db *db, const struct invocation *invocation, int status)
{
    if (status != HAIL_ENOTFOUND)
        return status == HAIL_OK ? EXIT_OK : db_failure(db);
    const struct db_options *options = invocation->options;
    const char *key = invocation->operands[1];
    bool might_be_spelled = !options->numbers && key[strspn(key, "0123456789")] == '\0';
    return command_error(EXIT_FAILED, "no such key: %s%s", key,
                         might_be_spelled ? " (for a number that 3n+1 stored, add --numbers)" : "");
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
            db_print_bytes(stdout, value, true);
        else
            fwrite(value.data, 1, value.size, stdout);
        putchar('\n');
    }
    return conclude(db, invocation, status);
}

static int erase(hail_db *db, const struct invocation *invocation, void *context)
{
    const struct operands *operands = context;
    return conclude(db, invocation, hail_delete(db, operands->key));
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

const struct command db_put_command = {
    .name = "put",
    .summary = "Store a value durably, creating the database if need be",
    .operands = "DATABASE KEY VALUE",
    .examples = "collatzbench db put shop.hail apples 12\n"
                "collatzbench db put memo.hail --numbers 27 111",
    .min_operands = 3,
    .max_operands = 3,
    .options = db_creating_options,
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
    .description = "The exit code is 1 if there is no such key.",
    .min_operands = 2,
    .max_operands = 2,
    .options = db_key_options,
    .options_bytes = sizeof(struct db_options),
    .main = delete_main,
};
