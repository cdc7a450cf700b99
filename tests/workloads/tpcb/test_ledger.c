/* The audit finds every kind of error, and the bank passes it after kill -9 and recovery.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/stores/settings.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/tpcb/ledger.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SCALE = 1,
    CLIENTS = 4,
    KILLS = 12,
};

static struct store_config new_bank(const char *directory, enum store_commit commit)
{
    struct store_config config = {.settings = store_default_settings("hailstone"),
                                  .workers = CLIENTS};
    config.settings.commit = commit;
    /* So that the kills fall among evictions and epochs. */
    config.settings.buffers_bytes = MIB;
    config.settings.epoch_s = 0.02;
    assert_true(snprintf(config.directory, sizeof config.directory, "%s", directory) > 0);

    struct failure why;
    struct store store;
    atomic_bool never = false;
    assert_succeeds(store_succeeded(&store, store_create(&store, &config, NULL), &why));
    assert_succeeds(bank_load(&store, SCALE, &never, &why));
    assert_succeeds(store_succeeded(&store, store_finish(&store, NULL), &why));
    return config;
}

static void add_to(struct store *store, enum bank_table table, uint32_t number, int64_t amount)
{
    int64_t balance = 0;
    assert_int_equal(bank_get(store, table, number, &balance), STORE_OK);
    assert_int_equal(bank_put(store, table, number, balance + amount), STORE_OK);
}

static void assert_audit_fails(struct store *store, const char *finding)
{
    struct failure why;
    struct audit audit;
    assert_false(ledger_audit(store, SCALE, &audit, &why));
    assert_contains(why.text, finding);
}

static void the_audit_finds_each_kind_of_error(void **state)
{
    struct store_config config = new_bank(*state, STORE_COMMIT_ASYNC);
    struct failure why;
    struct store store;
    struct audit audit;
    assert_succeeds(store_succeeded(&store, store_reopen(&store, &config, NULL), &why));
    struct deposit deposit = {.rows = {[BANK_ACCOUNTS] = 5, [BANK_TELLERS] = 3}, .amount = 70};
    assert_succeeds(ledger_deposit(&store, &deposit, &why));
    assert_succeeds(ledger_audit(&store, SCALE, &audit, &why));
    assert_int_equal(audit.deposits, 1);
    assert_int_equal(audit.total, 70);

    add_to(&store, BANK_TELLERS, 3, -70);
    assert_audit_fails(&store, "the teller balances add up to 0, but the history to 70");
    add_to(&store, BANK_TELLERS, 4, 70);
    assert_audit_fails(&store, "the teller balances add up, but some are in the wrong rows");

    struct bank_key key = bank_row_key(BANK_ACCOUNTS, 99999);
    assert_memory_equal(key.text, "account 0000099999", key.size);
    char zeroes[BANK_ROW_BYTES] = {0};
    struct store_bytes damaged = {zeroes, sizeof zeroes};
    assert_int_equal(store_put(&store, bank_key_bytes(&key), damaged), STORE_OK);
    assert_audit_fails(&store, "account 99999 is missing or damaged");
    assert_int_equal(store_delete(&store, bank_key_bytes(&key)), STORE_OK);
    assert_audit_fails(&store, "account 99999 is missing or damaged");
    assert_int_equal(store_finish(&store, NULL), STORE_OK);
}

struct progress {
    atomic_bool opened, failed;
    _Atomic uint64_t acknowledged;
};

/* The first client opens the store, and the others attach. All deposit until they are killed. */
static _Noreturn void be_client(const struct store_config *config, uint32_t client,
                                struct progress *progress)
{
    struct failure why;
    struct store store;
    struct random random = random_seeded(1, client);
    enum store_status status =
        progress->opened ? store_attach(&store, config, NULL) : store_reopen(&store, config, NULL);
    bool working = store_succeeded(&store, status, &why);
    progress->opened = true;
    for (uint64_t sequence = 0; working; sequence++) {
        struct deposit deposit = ledger_draw(&random, SCALE, client, sequence);
        working = ledger_deposit(&store, &deposit, &why);
        progress->acknowledged += working;
    }
    (void)fprintf(stderr, "client: %s\n", why.text);
    progress->failed = true;
    _exit(1);
}

static void pause_briefly(void)
{
    clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
}

/* Returns how many deposits were acknowledged before the kill. */
static uint64_t deposit_and_kill(const struct store_config *config, uint32_t round, uint64_t goal)
{
    struct failure why;
    struct progress *progress = shared_memory_create(sizeof *progress, &why);
    assert_non_null(progress);
    pid_t clients[CLIENTS];
    for (uint32_t i = 0; i < CLIENTS; i++) {
        clients[i] = child_fork();
        if (clients[i] == 0)
            be_client(config, round * CLIENTS + i, progress);
        assert_true(clients[i] > 0);
        while (!progress->opened)
            pause_briefly();
    }
    while (progress->acknowledged < goal && !progress->failed)
        pause_briefly();
    assert_false(progress->failed);

    for (size_t i = 0; i < CLIENTS; i++)
        assert_int_equal(kill(clients[i], SIGKILL), 0);
    for (size_t i = 0; i < CLIENTS; i++)
        assert_int_equal(waitpid(clients[i], NULL, 0), clients[i]);
    uint64_t acknowledged = progress->acknowledged;
    shared_memory_release(progress, sizeof *progress);
    return acknowledged;
}

static void the_bank_is_consistent_after_each_kill(void **state)
{
    struct store_config config = new_bank(*state, STORE_COMMIT_SYNC);
    struct random random = random_seeded(1, 0);
    struct audit audit = {0};
    for (uint32_t round = 0; round < KILLS; round++) {
        uint64_t least =
            audit.deposits + deposit_and_kill(&config, round, 20 + random_below(&random, 500));
        struct failure why;
        struct store store;
        assert_succeeds(store_succeeded(&store, store_reopen(&store, &config, NULL), &why));
        assert_succeeds(ledger_audit(&store, SCALE, &audit, &why));
        assert_succeeds(store_succeeded(&store, store_finish(&store, NULL), &why));
        /* Each client may have committed one more, and died before it could say so. */
        assert_in_range(audit.deposits, least, least + CLIENTS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_audit_finds_each_kind_of_error),
        scratch_test(the_bank_is_consistent_after_each_kill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
