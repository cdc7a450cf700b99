/* Writes a history, and checks a database against it. */
#include "tools/program/cut/history.h"

#include "workloads/support/random.h"
#include "workloads/workload.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    RECORDS = 8192,
    RECORDS_PER_COMMIT = 8,
    DELETED_ONE_IN = 8,
    KEY_BYTES = sizeof "record0000" - 1,
};

/* It sorts before the records. */
static const struct store_bytes counter_key = {"commits", sizeof "commits" - 1};

struct counter {
    uint64_t commits;
    uint64_t seal; /* tells a counter from damage, and from another history's */
};

struct record_key {
    char text[KEY_BYTES + 1];
};

/* What one commit does to one record. */
struct change {
    bool deletes;
    size_t bytes;
    unsigned char value[STORE_VALUE_MAX];
};

static struct counter counter_at(uint64_t seed, uint64_t commits)
{
    return (struct counter){commits, random_seeded(~seed, commits).state};
}

static struct record_key key_of(unsigned record)
{
    struct record_key key;
    snprintf(key.text, sizeof key.text, "record%04u", record % RECORDS);
    return key;
}

static void choose_records(uint64_t seed, uint64_t commit, unsigned records[RECORDS_PER_COMMIT])
{
    struct random random = random_seeded(seed, commit);
    for (int i = 0; i < RECORDS_PER_COMMIT; i++)
        records[i] = (unsigned)random_below(&random, RECORDS);
}

static void choose_change(uint64_t seed, uint64_t commit, unsigned record, struct change *change)
{
    struct random random = random_seeded(random_seeded(seed, commit).state, record);
    change->deletes = random_below(&random, DELETED_ONE_IN) == 0;
    change->bytes = 1 + random_below(&random, STORE_VALUE_MAX);
    random_fill(&random, change->value, change->bytes);
}

/* ---- Writing. ---- */

struct attempt {
    uint64_t seed, last, number;
};

static enum store_status change_record(struct store *store, const struct attempt *attempt,
                                       unsigned record)
{
    struct change change;
    struct record_key name = key_of(record);
    struct store_bytes key = {name.text, KEY_BYTES};
    choose_change(attempt->seed, attempt->number, record, &change);
    return change.deletes ? store_delete(store, key)
                          : store_put(store, key, (struct store_bytes){change.value, change.bytes});
}

static enum store_status attempt_commit(struct store *store, void *context)
{
    struct attempt *attempt = context;
    struct counter counter = {0};
    struct store_bytes value;
    enum store_status status = store_get(store, counter_key, &value);
    if (status == STORE_OK)
        memcpy(&counter, value.data, MIN(value.size, sizeof counter));
    else if (status != STORE_MISSING)
        return status;
    if (counter.commits >= attempt->last)
        return STORE_ABORTED;

    unsigned records[RECORDS_PER_COMMIT];
    attempt->number = counter.commits + 1;
    counter = counter_at(attempt->seed, attempt->number);
    choose_records(attempt->seed, attempt->number, records);
    status = store_put(store, counter_key, (struct store_bytes){&counter, sizeof counter});
    for (int i = 0; status == STORE_OK && i < RECORDS_PER_COMMIT; i++)
        status = change_record(store, attempt, records[i]);
    return status;
}

enum store_status history_commit(struct store *store, uint64_t seed, uint64_t last,
                                 uint64_t *number)
{
    struct attempt attempt = {seed, last, 0};
    enum store_status status = store_transact(store, STORE_AS_CONFIGURED, attempt_commit, &attempt);
    *number = attempt.number;
    return status;
}

/* ---- Checking. ---- */

struct audit {
    uint64_t seed;
    uint64_t last_commit[RECORDS]; /* that changed each record; 0 if none did */
    unsigned next;                 /* the first record that the scan has not passed */
    struct change expected;        /* of that record */
    bool faulty;
    struct failure *damage;
};

/* Backwards, so that a long history takes no longer than a short one. */
static void find_last_commits(struct audit *audit, uint64_t commits)
{
    unsigned found = 0, records[RECORDS_PER_COMMIT];
    for (uint64_t commit = commits; commit > 0 && found < RECORDS; commit--) {
        choose_records(audit->seed, commit, records);
        for (int i = 0; i < RECORDS_PER_COMMIT; i++) {
            found += audit->last_commit[records[i]] == 0;
            audit->last_commit[records[i]] = MAX(audit->last_commit[records[i]], commit);
        }
    }
}

/* Moves on to the next record that should exist. False if there is none. */
static bool expect_record(struct audit *audit)
{
    for (; audit->next < RECORDS; audit->next++) {
        uint64_t commit = audit->last_commit[audit->next];
        if (commit)
            choose_change(audit->seed, commit, audit->next, &audit->expected);
        if (commit && !audit->expected.deletes)
            return true;
    }
    return false;
}

static bool report_expected_record(const struct audit *audit, const char *fault)
{
    return failed(audit->damage, "the record %u that commit %" PRIu64 " wrote is %s", audit->next,
                  audit->last_commit[audit->next], fault);
}

static bool check_pair(struct audit *audit, struct store_bytes key, struct store_bytes value)
{
    bool expected = expect_record(audit) && key.size == KEY_BYTES;
    int order = expected ? memcmp(key.data, key_of(audit->next).text, KEY_BYTES) : -1;
    if (order < 0)
        return failed(audit->damage, "it has a record that was deleted, or not yet written");
    if (order > 0)
        return report_expected_record(audit, "missing");
    if (value.size != audit->expected.bytes ||
        memcmp(value.data, audit->expected.value, value.size) != 0)
        return report_expected_record(audit, "wrong");
    audit->next++;
    return true;
}

static bool visit_pair(void *context, struct store_bytes key, struct store_bytes value)
{
    struct audit *audit = context;
    bool is_counter =
        key.size == counter_key.size && memcmp(key.data, counter_key.data, key.size) == 0;
    audit->faulty = !is_counter && !check_pair(audit, key, value);
    return !audit->faulty;
}

static bool read_counter(struct store *store, uint64_t seed, uint64_t *commits,
                         struct failure *damage)
{
    struct counter counter = counter_at(seed, 0);
    struct store_bytes value = {&counter, sizeof counter}, found;
    enum store_status status = store_get(store, counter_key, &found);
    if (status == STORE_OK)
        value = found;
    else if (status != STORE_MISSING)
        return store_succeeded(store, status, damage);
    memmove(&counter, value.data, MIN(value.size, sizeof counter));
    *commits = counter.commits;
    return (value.size == sizeof counter && counter.seal == counter_at(seed, *commits).seal) ||
           failed(damage, "its count of commits is damaged");
}

static bool check_records(struct store *store, uint64_t seed, uint64_t commits,
                          struct failure *damage)
{
    g_autofree struct audit *audit = g_new0(struct audit, 1);
    audit->seed = seed;
    audit->damage = damage;
    find_last_commits(audit, commits);
    enum store_status status = store_scan(store, (struct store_bytes){"", 0}, visit_pair, audit);
    return (store_succeeded(store, status, damage) && !audit->faulty &&
            (!expect_record(audit) || report_expected_record(audit, "missing"))) ||
           failed_while(damage, "it counts %" PRIu64 " commits", commits);
}

bool history_recover(const struct store_config *config, uint64_t seed, uint64_t *commits,
                     struct failure *damage)
{
    struct store store;
    struct store_config recovering = *config;
    recovering.after_power_cut = true;
    if (!store_succeeded(&store, store_reopen(&store, &recovering, NULL), damage))
        return failed_while(damage, "the database does not open");
    bool sound = (store_succeeded(&store, store_inspect(&store), damage) &&
                  read_counter(&store, seed, commits, damage) &&
                  check_records(&store, seed, *commits, damage)) ||
                 failed_while(damage, "the database is inconsistent");
    enum store_status closed = store_finish(&store, NULL);
    return sound && (store_succeeded(&store, closed, damage) ||
                     failed_while(damage, "the database does not close"));
}
