#include "tests/engine/support/bank.h"

#include "engine/os/error.h"

enum {
    ACCOUNTS = 200,
    RECEIPTS_KEPT = 40,
    KEY_BYTES = 96
};

struct transfer {
    int teller;
    uint64_t payer, payee;
    int64_t amount;
    int64_t number;
};

static int add(hail_db *db, const char *kind, uint64_t number, int64_t amount, int64_t *sum)
{
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "%s %03" PRIu64 " %060" PRIu64, kind, number, random_mix(number));
    return hail_increment(db, bytes_of(key), amount, sum);
}

static hail_bytes receipt_key(int teller, int64_t number, char *key)
{
    snprintf(key, KEY_BYTES, "receipt %03d %012" PRId64, teller, number);
    return bytes_of(key);
}

static int make_transfer(hail_db *db, void *context)
{
    static const char paper[3 * HAIL_MIN_BLOCK_BYTES] = "received with thanks";
    struct transfer *transfer = context;
    char key[KEY_BYTES];
    size_t longest = transfer->amount % 31 == 0 ? sizeof paper /* a large value, now and then */
                                                : HAIL_MAX_VALUE_BYTES(HAIL_MIN_BLOCK_BYTES);
    TRY(add(db, "account", transfer->payer, -transfer->amount, NULL));
    TRY(add(db, "teller", (uint64_t)transfer->teller, 1, &transfer->number));
    TRY(hail_put(db, receipt_key(transfer->teller, transfer->number, key),
                 (hail_bytes){paper, (size_t)transfer->amount % longest}));
    if (transfer->number > RECEIPTS_KEPT)
        TRY(hail_delete(db, receipt_key(transfer->teller, transfer->number - RECEIPTS_KEPT, key)));
    return add(db, "account", transfer->payee, transfer->amount, NULL);
}

int bank_transfer(hail_db *db, int teller, struct random *random, unsigned flags,
                  int64_t *transfers)
{
    struct transfer transfer = {.teller = teller};
    transfer.payer = random_below(random, ACCOUNTS);
    transfer.payee = random_below(random, ACCOUNTS);
    transfer.amount = 1 + (int64_t)random_below(random, 1000000);
    TRY(hail_transact(db, flags, make_transfer, &transfer));
    *transfers = transfer.number;
    return HAIL_OK;
}

struct audit {
    int64_t total;
    int64_t transfers[SIM_MAX_PROCESSES];
    int64_t receipts[SIM_MAX_PROCESSES];
};

static int64_t number_in(hail_bytes bytes)
{
    char digits[24] = {0};
    memcpy(digits, bytes.data, min_u64(bytes.size, sizeof digits - 1));
    return strtoll(digits, NULL, 10);
}

static int add_up(hail_db *db, void *context)
{
    struct audit *audit = context;
    *audit = (struct audit){0};
    hail_cursor *cursor = NULL;
    TRY(hail_cursor_open(db, &cursor));
    hail_bytes key, value;
    int result = HAIL_OK;
    while ((result = hail_cursor_next(cursor, &key, &value)) == HAIL_OK) {
        if (byte_at(key, 0) == 'a')
            audit->total += number_in(value);
        else if (byte_at(key, 0) == 't')
            audit->transfers[number_in(bytes_from(key, strlen("teller")))] = number_in(value);
        else if (byte_at(key, 0) == 'r')
            audit->receipts[number_in(bytes_from(key, strlen("receipt")))]++;
    }
    hail_cursor_close(cursor);
    return result == HAIL_ENOTFOUND ? HAIL_OK : result;
}

int bank_audit(hail_db *db, int64_t transfers[SIM_MAX_PROCESSES])
{
    struct audit audit = {0};
    TRY(hail_transact(db, 0, add_up, &audit));
    assert_int_equal(audit.total, 0);
    for (int teller = 0; teller < SIM_MAX_PROCESSES; teller++)
        assert_int_equal(audit.receipts[teller],
                         min_u64((uint64_t)audit.transfers[teller], RECEIPTS_KEPT));
    memcpy(transfers, audit.transfers, sizeof audit.transfers);
    return HAIL_OK;
}
