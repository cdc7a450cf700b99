/* Deposits, their history, and the audit. */
#include "workloads/tpcb/ledger.h"

#include <inttypes.h>

#define HISTORY "history"
#define SEQUENCES_PER_CLIENT UINT64_C(1000000000000)

enum {
    HISTORY_FORMAT = 1,
    HISTORY_DIGITS = 16,
    LARGEST_AMOUNT = 5000,
};

struct __attribute__((packed)) history_line {
    uint8_t format;
    uint32_t rows[BANK_TABLES];
    int32_t amount;
    char filler[33]; /* to TPC-B's 50 bytes */
};

struct deposit ledger_draw(struct random *random, uint64_t scale, uint32_t client,
                           uint64_t sequence)
{
    struct deposit deposit = {.client = client, .sequence = sequence};
    deposit.rows[BANK_ACCOUNTS] = (uint32_t)random_below(random, bank_rows(scale, BANK_ACCOUNTS));
    deposit.rows[BANK_TELLERS] = (uint32_t)random_below(random, bank_rows(scale, BANK_TELLERS));
    deposit.rows[BANK_BRANCHES] = deposit.rows[BANK_TELLERS] / BANK_TELLERS_PER_BRANCH;
    deposit.amount = (int32_t)random_below(random, 2 * LARGEST_AMOUNT + 1) - LARGEST_AMOUNT;
    return deposit;
}

static enum store_status credit(struct store *store, const struct deposit *deposit,
                                enum bank_table table)
{
    int64_t balance = 0;
    enum store_status status = bank_get(store, table, deposit->rows[table], &balance);
    if (status != STORE_OK)
        return status;
    return bank_put(store, table, deposit->rows[table], balance + deposit->amount);
}

/* Each client appends to its own stretch of the history, and needs no shared counter. */
static enum store_status append_history(struct store *store, const struct deposit *deposit)
{
    struct bank_key key = bank_key(
        HISTORY, deposit->client * SEQUENCES_PER_CLIENT + deposit->sequence, HISTORY_DIGITS);
    struct history_line line = {.format = HISTORY_FORMAT, .amount = deposit->amount};
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        line.rows[table] = deposit->rows[table];
    return store_put(store, bank_key_bytes(&key), (struct store_bytes){&line, sizeof line});
}

static enum store_status deposit_body(struct store *store, void *context)
{
    const struct deposit *deposit = context;
    int64_t balance = 0;
    enum store_status status = credit(store, deposit, BANK_ACCOUNTS);
    if (status == STORE_OK)
        status = bank_get(store, BANK_ACCOUNTS, deposit->rows[BANK_ACCOUNTS], &balance);
    if (status == STORE_OK)
        status = credit(store, deposit, BANK_TELLERS);
    if (status == STORE_OK)
        status = credit(store, deposit, BANK_BRANCHES);
    return status == STORE_OK ? append_history(store, deposit) : status;
}

bool ledger_deposit(struct store *store, struct deposit *deposit, struct failure *why)
{
    enum store_status status = store_transact(store, STORE_AS_CONFIGURED, deposit_body, deposit);
    return store_succeeded(store, status, why) && store_succeeded(store, store_publish(store), why);
}

/* Equal totals would miss money in the wrong account. So each amount is also weighted by a hash
 * of its row's number, which checks every row without keeping any. */
struct tally {
    int64_t total;
    uint64_t weighted;
};

static void tally_add(void *context, uint32_t number, int64_t amount)
{
    struct tally *tally = context;
    tally->total += amount;
    tally->weighted += (random_mix(number) | 1) * (uint64_t)amount;
}

struct history_tally {
    uint64_t lines;
    bool damaged;
    struct tally tables[BANK_TABLES];
};

static bool tally_history(void *context, struct store_bytes key, struct store_bytes value)
{
    struct history_tally *history = context;
    if (key.size < strlen(HISTORY) || memcmp(key.data, HISTORY, strlen(HISTORY)) != 0)
        return false;
    struct history_line line = {0};
    if (value.size == sizeof line)
        memcpy(&line, value.data, sizeof line);
    history->damaged = line.format != HISTORY_FORMAT;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        tally_add(&history->tables[table], line.rows[table], line.amount);
    history->lines++;
    return !history->damaged;
}

bool ledger_audit(struct store *store, uint64_t scale, struct audit *audit, struct failure *why)
{
    struct history_tally history = {0};
    struct store_bytes from = {HISTORY, strlen(HISTORY)};
    if (!store_succeeded(store, store_scan(store, from, tally_history, &history), why))
        return false;
    if (history.damaged)
        return failed(why, "line %" PRIu64 " of the history is damaged", history.lines);

    for (enum bank_table table = 0; table < BANK_TABLES; table++) {
        const struct tally *expected = &history.tables[table];
        struct tally found = {0};
        if (!bank_scan(store, table, 0, bank_rows(scale, table), tally_add, &found, why))
            return false;
        if (found.total != expected->total)
            return failed(why, "the %s balances add up to %" PRId64 ", but the history to %" PRId64,
                          bank_table_names[table], found.total, expected->total);
        if (found.weighted != expected->weighted)
            return failed(why, "the %s balances add up, but some are in the wrong rows",
                          bank_table_names[table]);
    }
    *audit = (struct audit){history.lines, history.tables[BANK_ACCOUNTS].total};
    return store_succeeded(store, store_publish(store), why);
}
