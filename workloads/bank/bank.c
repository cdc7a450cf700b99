/* The keys and rows of the bank. */
#include "workloads/bank/bank.h"

#include "workloads/support/random.h"

#include <inttypes.h>

enum {
    ROW_FORMAT = 1,
    ROW_DIGITS = 10,
};

/* The filler stands for a row's other columns. It follows from the row's number, so that readers
 * can check it, and is noise, so that no engine gains by compressing it. */
struct __attribute__((packed)) row {
    uint8_t format;
    int64_t balance;
    unsigned char filler[BANK_ROW_BYTES - 1 - sizeof(int64_t)];
};

const char *const bank_table_names[BANK_TABLES] = {"account", "branch", "teller"};

uint32_t bank_rows(uint64_t scale, enum bank_table table)
{
    static const uint32_t per_branch[BANK_TABLES] = {BANK_ACCOUNTS_PER_BRANCH, 1,
                                                     BANK_TELLERS_PER_BRANCH};
    return (uint32_t)scale * per_branch[table];
}

uint64_t bank_bytes(uint64_t scale)
{
    uint64_t bytes = 0;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        bytes += bank_rows(scale, table) * (bank_row_key(table, 0).size + BANK_ROW_BYTES);
    return bytes;
}

struct bank_key bank_key(const char *name, uint64_t number, size_t digits)
{
    struct bank_key key = {.size = strlen(name) + 1 + digits};
    *stpcpy(key.text, name) = ' ';
    for (size_t i = 1; i <= digits; i++, number /= 10)
        key.text[key.size - i] = (char)('0' + number % 10);
    return key;
}

struct bank_key bank_row_key(enum bank_table table, uint32_t number)
{
    return bank_key(bank_table_names[table], number, ROW_DIGITS);
}

static struct row make_row(enum bank_table table, uint32_t number, int64_t balance)
{
    struct row row = {.format = ROW_FORMAT, .balance = balance};
    struct random random = random_seeded(table, number);
    random_fill(&random, row.filler, sizeof row.filler);
    return row;
}

static bool read_row(struct store_bytes value, enum bank_table table, uint32_t number,
                     int64_t *balance)
{
    struct row found;
    if (value.size != sizeof found)
        return false;
    memcpy(&found, value.data, sizeof found);
    *balance = found.balance;
    struct row expected = make_row(table, number, found.balance);
    return memcmp(&found, &expected, sizeof found) == 0;
}

enum store_status bank_put(struct store *store, enum bank_table table, uint32_t number,
                           int64_t balance)
{
    struct bank_key key = bank_row_key(table, number);
    struct row row = make_row(table, number, balance);
    return store_put(store, bank_key_bytes(&key), (struct store_bytes){&row, sizeof row});
}

enum store_status bank_get(struct store *store, enum bank_table table, uint32_t number,
                           int64_t *balance)
{
    struct bank_key key = bank_row_key(table, number);
    struct store_bytes value;
    enum store_status status = store_get(store, bank_key_bytes(&key), &value);
    if (status != STORE_OK)
        return status;
    return read_row(value, table, number, balance) ? STORE_OK : STORE_MISSING;
}

/* The rows of one table from `next` up to, but not including, `end`. */
struct span {
    enum bank_table table;
    uint32_t next, end;
    bank_visitor *visit;
    void *context;
};

static bool visit_row(void *context, struct store_bytes key, struct store_bytes value)
{
    struct span *span = context;
    struct bank_key expected = bank_row_key(span->table, span->next);
    int64_t balance = 0;
    if (key.size != expected.size || memcmp(key.data, expected.text, key.size) != 0 ||
        !read_row(value, span->table, span->next, &balance))
        return false;
    span->visit(span->context, span->next, balance);
    return ++span->next < span->end;
}

bool bank_scan(struct store *store, enum bank_table table, uint32_t first, uint32_t count,
               bank_visitor *visit, void *context, struct failure *why)
{
    struct span span = {table, first, first + count, visit, context};
    struct bank_key from = bank_row_key(table, first);
    if (!store_succeeded(store, store_scan(store, bank_key_bytes(&from), visit_row, &span), why))
        return false;
    return span.next == span.end ||
           failed(why, "%s %" PRIu32 " is missing or damaged", bank_table_names[table], span.next);
}

static enum store_status load_span(struct store *store, void *context)
{
    const struct span *span = context;
    enum store_status status = STORE_OK;
    for (uint32_t number = span->next; status == STORE_OK && number < span->end; number++)
        status = bank_put(store, span->table, number, 0);
    return status;
}

/* Each commit may wait for a slow disk, so they are few. But GT.M wants a transaction to fit in
 * half of its buffers. */
static uint32_t load_batch_rows(const struct store *store)
{
    uint64_t buffers_mib = store->config.settings.buffers_bytes >> 20;
    return BANK_LOAD_BATCH_ROWS * (uint32_t)CLAMP(buffers_mib, 1, 4);
}

bool bank_load(struct store *store, uint64_t scale, const atomic_bool *stop, struct failure *why)
{
    uint32_t batch_rows = load_batch_rows(store);
    for (enum bank_table table = 0; table < BANK_TABLES; table++) {
        uint32_t rows = bank_rows(scale, table);
        for (struct span span = {.table = table}; span.next < rows; span.next = span.end) {
            if (atomic_load(stop))
                return true;
            span.end = rows - span.next > batch_rows ? span.next + batch_rows : rows;
            enum store_status status = store_transact(store, STORE_AS_CONFIGURED, load_span, &span);
            if (!store_succeeded(store, status, why))
                return false;
        }
    }
    return store_succeeded(store, store_checkpoint(store), why);
}
