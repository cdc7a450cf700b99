/* The audit passes a bank that pgbench worked on, and fails each kind of damage to it. */
#include "tests/support/testing.h"
#include "workloads/pgbench/audit.h"
#include "workloads/pgbench/installation.h"

enum {
    TRANSACTIONS = 50
};

static bool go_on(void *context, struct failure *why)
{
    (void)context, (void)why;
    return true;
}

static void change(struct cluster *cluster, const char *sql)
{
    struct failure why;
    if (!cluster_run(cluster, ARGUMENTS("psql", "--command", sql), &why))
        fail_msg("%s", why.text);
}

static void test_damage_is_found(void **state)
{
    static const struct {
        const char *damage, *repair, *message;
    } trials[] = {
        {"UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = 777",
         "UPDATE pgbench_accounts SET abalance = abalance - 1 WHERE aid = 777",
         "the balance of account 777 "},
        /* The total stays right. */
        {"UPDATE pgbench_tellers SET tbalance = tbalance + 2 * tid - 7 WHERE tid IN (3, 4)",
         "UPDATE pgbench_tellers SET tbalance = tbalance - 2 * tid + 7 WHERE tid IN (3, 4)",
         "the balance of teller 3 "},
        {"UPDATE pgbench_branches SET bbalance = bbalance + 1",
         "UPDATE pgbench_branches SET bbalance = bbalance - 1", "the balance of branch 1 "},
        {"INSERT INTO pgbench_history VALUES (1, 1, 1, 0)",
         "DELETE FROM pgbench_history WHERE mtime IS NULL",
         "50 transactions committed, but the history has 51"},
        {"DELETE FROM pgbench_accounts WHERE aid = 5", NULL, "there are 99999 accounts"},
    };
    struct failure why;
    if (!installation_find(&why))
        skip();
    const struct trial trial = {.targets = &(struct trial_target){.directory = *state}};
    struct cluster cluster = {.meanwhile = go_on};
    json_auto_t *result = json_object();
    if (!site_open(&cluster.site, &trial, &why) ||
        !cluster_create(&cluster, "fsync = off\n", &why) || !cluster_start(&cluster, &why) ||
        !cluster_run(&cluster, ARGUMENTS("pgbench", "-i"), &why) ||
        !cluster_run(&cluster, ARGUMENTS("pgbench", "-t", "50"), &why) ||
        !audit_balances(&cluster, 1, TRANSACTIONS, result, &why))
        fail_msg("%s", why.text);
    assert_true(json_is_integer(json_object_get(result, "total_balance")));

    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        change(&cluster, trials[i].damage);
        assert_false(audit_balances(&cluster, 1, TRANSACTIONS, result, &why));
        assert_contains(why.text, trials[i].message);
        if (trials[i].repair)
            change(&cluster, trials[i].repair);
    }
    cluster_free(&cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(test_damage_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
