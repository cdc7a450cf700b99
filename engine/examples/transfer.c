/*
 * Moves money between two accounts in one transaction, then lists all accounts.
 *
 *     cc transfer.c $(pkg-config --cflags --libs hailstone) -o transfer
 *     ./transfer bank.hail ada bo
 *
 * Run as many copies at once as you like, and kill them when you like: the balances add up to 0.
 */
#include <hailstone.h>

#include <stdio.h>
#include <string.h>

static hail_bytes text(const char *string)
{
    return (hail_bytes){string, strlen(string)};
}

/* Runs again after a conflict, so it must change nothing but the database. */
static int transfer(hail_db *db, void *context)
{
    char **accounts = context;
    int status = hail_increment(db, text(accounts[0]), -10, NULL);
    return status == HAIL_OK ? hail_increment(db, text(accounts[1]), 10, NULL) : status;
}

static int list_accounts(hail_db *db)
{
    hail_cursor *cursor = NULL;
    int status = hail_cursor_open(db, &cursor);
    if (status != HAIL_OK)
        return status;
    hail_bytes key;
    hail_bytes value;
    while ((status = hail_cursor_next(cursor, &key, &value)) == HAIL_OK)
        printf("%.*s %.*s\n", (int)key.size, (const char *)key.data, (int)value.size,
               (const char *)value.data);
    hail_cursor_close(cursor);
    return status == HAIL_ENOTFOUND ? HAIL_OK : status;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: transfer DATABASE FROM TO\n", stderr);
        return 2;
    }
    hail_options options = hail_default_options();
    options.create = true;
    hail_db *db = NULL;
    hail_error error;
    if (hail_open(argv[1], &options, &db, &error) != HAIL_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    int status = hail_transact(db, 0, transfer, &argv[2]); /* durable when it returns */
    if (status == HAIL_OK)
        status = list_accounts(db);
    if (status != HAIL_OK)
        fprintf(stderr, "%s\n", hail_message(db));

    if (hail_close(db, NULL, &error) != HAIL_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return status == HAIL_OK ? 0 : 1;
}
