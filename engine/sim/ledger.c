#include "engine/sim/ledger.h"

#include "engine/os/error.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ACCOUNT_KEY_BYTES = 2,
    KEY_NUMBER_BYTES = 2,
    MAX_TEXT_BYTES = 16384,
};

#define COMPLAIN(complaint, verdict, ...)                                                          \
    (snprintf((complaint)->message, sizeof(complaint)->message, __VA_ARGS__), (verdict))

void ledger_init(struct ledger *ledger, const struct scenario *scenario)
{
    *ledger = (struct ledger){.processes = scenario->processes,
                              .keys_per_process = scenario->keys_per_process,
                              .block_bytes = scenario->options.block_bytes,
                              .large_value_percent = scenario->large_value_percent};
    for (int process = 0; process < ledger->processes; process++) {
        struct history *history = &ledger->histories[process];
        history->settled = must_have(calloc((size_t)ledger->keys_per_process, sizeof(uint32_t)));
        history->latest = must_have(calloc((size_t)ledger->keys_per_process, sizeof(uint32_t)));
    }
}

void ledger_free(struct ledger *ledger)
{
    for (int process = 0; process < ledger->processes; process++) {
        free(ledger->histories[process].settled);
        free(ledger->histories[process].latest);
        free(ledger->histories[process].updates.items);
    }
}

/* ---- Keys and values ---- */

struct text {
    uint8_t bytes[MAX_TEXT_BYTES];
};

/* The key's number, filler, then the process: neighbours differ late, so the tree grows tall. */
static hail_bytes spell_key(const struct ledger *ledger, int process, int key, struct text *text)
{
    struct dice dice = {.seed = (uint64_t)key};
    size_t filler = dice_below(&dice, HAIL_MAX_KEY_BYTES(ledger->block_bytes) - KEY_NUMBER_BYTES);
    text->bytes[0] = (uint8_t)(key % 256);
    text->bytes[1] = (uint8_t)(key / 256);
    dice_fill(&dice, text->bytes + KEY_NUMBER_BYTES, filler);
    text->bytes[KEY_NUMBER_BYTES + filler] = (uint8_t)process;
    return (hail_bytes){text->bytes, KEY_NUMBER_BYTES + filler + 1};
}

static hail_bytes spell_value(const struct ledger *ledger, int key, uint32_t version,
                              struct text *text)
{
    struct dice dice = {.seed = (uint64_t)key << 32 | version};
    size_t filler = dice_below(&dice, HAIL_MAX_VALUE_BYTES(ledger->block_bytes) - 3);
    if (ledger->large_value_percent > 0 && dice_percent(&dice, ledger->large_value_percent))
        filler = dice_below(&dice, min_u64(4 * (uint64_t)ledger->block_bytes, MAX_TEXT_BYTES) - 3);
    memcpy(text->bytes, &version, sizeof version);
    dice_fill(&dice, text->bytes + sizeof version, filler);
    return (hail_bytes){text->bytes, sizeof version + filler};
}

static int add_to_account(hail_db *db, int account, int64_t amount)
{
    uint8_t key[ACCOUNT_KEY_BYTES] = {(uint8_t)(account * 10), (uint8_t)account};
    return hail_increment(db, (hail_bytes){key, sizeof key}, amount, NULL);
}

/* ---- Keeping the books ---- */

static void apply_writes(const struct update *update, uint32_t *versions)
{
    for (int i = 0; i < update->write_count; i++)
        versions[update->keys[i]] = update->deletes[i] ? 0 : update->version;
}

static void apply_transfers(const struct ledger *ledger, const struct progress *reached,
                            int64_t *balances)
{
    for (int process = 0; process < ledger->processes; process++) {
        for (size_t i = 0; i < reached->of[process]; i++) {
            const struct update *update = &ledger->histories[process].updates.items[i];
            balances[update->payer] -= update->amount;
            balances[update->payee] += update->amount;
        }
    }
}

void ledger_issue(struct ledger *ledger, int process, struct update *update)
{
    update->version = ++ledger->versions_used;
    LIST_ADD(&ledger->histories[process].updates, *update);
}

int ledger_perform(const struct ledger *ledger, int process, const struct update *update,
                   hail_db *db)
{
    struct text key_text, value_text;
    if (update->amount != 0)
        TRY(add_to_account(db, update->payer, -update->amount));
    for (int i = 0; i < update->write_count; i++) {
        int number = update->keys[i];
        hail_bytes key = spell_key(ledger, process, number, &key_text);
        if (update->deletes[i])
            TRY(hail_delete(db, key));
        else
            TRY(hail_put(db, key, spell_value(ledger, number, update->version, &value_text)));
    }
    return update->amount != 0 ? add_to_account(db, update->payee, update->amount) : HAIL_OK;
}

void ledger_acknowledge(struct ledger *ledger, int process)
{
    struct history *history = &ledger->histories[process];
    apply_writes(&history->updates.items[history->acknowledged++], history->latest);
}

struct progress ledger_acknowledged(const struct ledger *ledger)
{
    struct progress progress = {0};
    for (int process = 0; process < ledger->processes; process++)
        progress.of[process] = ledger->histories[process].acknowledged;
    return progress;
}

void ledger_promise(struct ledger *ledger, const struct progress *durable)
{
    for (int process = 0; process < ledger->processes; process++)
        ledger->durable.of[process] = max_u64(ledger->durable.of[process], durable->of[process]);
}

void ledger_settle(struct ledger *ledger, const struct progress *reached)
{
    apply_transfers(ledger, reached, ledger->settled_balances);
    for (int process = 0; process < ledger->processes; process++) {
        struct history *history = &ledger->histories[process];
        for (size_t i = 0; i < reached->of[process]; i++)
            apply_writes(&history->updates.items[i], history->settled);
        memcpy(history->latest, history->settled, ledger->keys_per_process * sizeof(uint32_t));
        history->updates.count = history->acknowledged = 0;
    }
    ledger->durable = (struct progress){0};
}

/* ---- Checking a database ---- */

int ledger_read_back(const struct ledger *ledger, int process, int key, hail_db *db, bool *right)
{
    struct text text;
    hail_bytes value = {0};
    uint32_t version = ledger->histories[process].latest[key];
    int result = hail_get(db, spell_key(ledger, process, key, &text), &value);
    if (result == HAIL_ENOTFOUND) {
        *right = version == 0;
        return HAIL_OK;
    }
    *right =
        result != HAIL_OK || compare_bytes(value, spell_value(ledger, key, version, &text)) == 0;
    return result;
}

struct contents {
    uint32_t *versions; /* of each key of each process; NULL if they are not wanted */
    int64_t balances[LEDGER_ACCOUNTS];
};

/* False if nobody ever wrote such an entry. */
static bool take_entry(const struct ledger *ledger, hail_bytes key, hail_bytes value,
                       struct contents *contents)
{
    if (key.size == ACCOUNT_KEY_BYTES && byte_at(key, 1) < LEDGER_ACCOUNTS) {
        char digits[24] = {0};
        memcpy(digits, value.data, min_u64(value.size, sizeof digits - 1));
        contents->balances[byte_at(key, 1)] = strtoll(digits, NULL, 10);
        return true;
    }
    if (key.size <= KEY_NUMBER_BYTES || value.size < sizeof(uint32_t))
        return false;
    int number = byte_at(key, 0) + 256 * byte_at(key, 1);
    int process = byte_at(key, key.size - 1);
    uint32_t version = load_u32(value.data);
    struct text text;
    if (number >= ledger->keys_per_process || process >= ledger->processes ||
        compare_bytes(key, spell_key(ledger, process, number, &text)) != 0 ||
        compare_bytes(value, spell_value(ledger, number, version, &text)) != 0)
        return false;
    if (contents->versions != NULL)
        contents->versions[process * ledger->keys_per_process + number] = version;
    return true;
}

static int take_entries(const struct ledger *ledger, hail_db *db, struct contents *contents,
                        bool *known)
{
    hail_cursor *cursor = NULL;
    hail_bytes key, value;
    int result = HAIL_OK;
    TRY(hail_cursor_open(db, &cursor));
    while (*known && (result = hail_cursor_next(cursor, &key, &value)) == HAIL_OK)
        *known = take_entry(ledger, key, value, contents);
    hail_cursor_close(cursor);
    return result == HAIL_ENOTFOUND ? HAIL_OK : result;
}

int ledger_scan(const struct ledger *ledger, hail_db *db, bool *right)
{
    *right = true;
    return take_entries(ledger, db, &(struct contents){0}, right);
}

static enum scenario_verdict read_contents(const struct ledger *ledger, hail_db *db,
                                           struct contents *contents, hail_error *complaint)
{
    bool known = true;
    int result = take_entries(ledger, db, contents, &known);
    if (!known)
        return COMPLAIN(complaint, SCENARIO_INCONSISTENT, "it holds an entry that nobody wrote");
    if (result != HAIL_OK)
        return COMPLAIN(complaint, SCENARIO_DAMAGED, "%s", hail_message(db));
    return SCENARIO_KEPT_PROMISES;
}

/* The longest prefix of the process's updates that leaves these versions; false if none does. */
static bool find_prefix(const struct ledger *ledger, int process, const uint32_t *found,
                        size_t *length)
{
    const struct history *history = &ledger->histories[process];
    size_t bytes = ledger->keys_per_process * sizeof(uint32_t);
    uint32_t *versions = memcpy(must_have(malloc(bytes)), history->settled, bytes);
    bool matched = false;
    for (size_t done = 0; done <= history->updates.count; done++) {
        if (done > 0)
            apply_writes(&history->updates.items[done - 1], versions);
        if (memcmp(versions, found, bytes) == 0) {
            *length = done;
            matched = true;
        }
    }
    free(versions);
    return matched;
}

static enum scenario_verdict judge(const struct ledger *ledger, const struct contents *contents,
                                   const struct progress *promised, struct progress *reached,
                                   hail_error *complaint)
{
    for (int process = 0; process < ledger->processes; process++) {
        const uint32_t *found = contents->versions + process * ledger->keys_per_process;
        if (!find_prefix(ledger, process, found, &reached->of[process]))
            return COMPLAIN(complaint, SCENARIO_INCONSISTENT,
                            "the keys of process %d match no prefix of its updates", process);
    }
    int64_t balances[LEDGER_ACCOUNTS];
    memcpy(balances, ledger->settled_balances, sizeof balances);
    apply_transfers(ledger, reached, balances);
    for (int account = 0; account < LEDGER_ACCOUNTS; account++) {
        if (balances[account] != contents->balances[account])
            return COMPLAIN(complaint, SCENARIO_INCONSISTENT,
                            "account %d holds %" PRId64 ", but its transfers add up to %" PRId64,
                            account, contents->balances[account], balances[account]);
    }
    for (int process = 0; process < ledger->processes; process++) {
        if (reached->of[process] < promised->of[process])
            return COMPLAIN(complaint, SCENARIO_LOST_DURABLE,
                            "process %d was promised %zu updates, and %zu are there", process,
                            promised->of[process], reached->of[process]);
    }
    return SCENARIO_KEPT_PROMISES;
}

enum scenario_verdict ledger_check(const struct ledger *ledger, hail_db *db,
                                   const struct progress *promised, struct progress *reached,
                                   hail_error *complaint)
{
    size_t keys = (size_t)ledger->processes * (size_t)ledger->keys_per_process;
    struct contents contents = {.versions = must_have(calloc(keys, sizeof(uint32_t)))};
    *reached = (struct progress){0};
    enum scenario_verdict verdict = read_contents(ledger, db, &contents, complaint);
    if (verdict == SCENARIO_KEPT_PROMISES)
        verdict = judge(ledger, &contents, promised, reached, complaint);
    free(contents.versions);
    return verdict;
}
