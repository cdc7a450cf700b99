/* The self-check catches each kind of wrong database. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/collatz/collatz.h"
#include "workloads/stores/settings.h"
#include "workloads/support/spelling.h"

#include <stdio.h>

static const struct range starts = {1, 10};

static void store_steps(struct store *store, unsigned number, unsigned steps)
{
    char key[SPELLING_ROOM], value[SPELLING_ROOM];
    assert_int_equal(store_put(store, (struct store_bytes){key, spell_number(number, key)},
                               (struct store_bytes){value, spell_number(steps, value)}),
                     STORE_OK);
}

static void expect_refusal(struct store *store, struct ledger ledger, const char *reason)
{
    struct failure why;
    assert_false(collatz_check(store, starts, &ledger, false, 1, &why));
    assert_contains(why.text, reason);
}

static void wrong_answers_counts_and_values_are_caught(void **state)
{
    struct failure why;
    struct store store;
    struct store_config config = {.settings = store_default_settings("lmdb"), .workers = 1};
    snprintf(config.directory, sizeof config.directory, "%s", (const char *)*state);
    assert_int_equal(store_create(&store, &config, NULL), STORE_OK);
    const struct ledger right = {.claimed = 10,
                                 .answer = {.highest = 52, .longest = 19, .longest_start = 9},
                                 .totals = {.starts = 10, .reads = 31, .updates = 21}};
    expect_refusal(&store, right, "is missing");

    for (unsigned number = 2; number <= 52; number++) {
        unsigned steps = 0;
        for (unsigned n = number; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            steps++;
        store_steps(&store, number, steps);
    }
    assert_succeeds(collatz_check(&store, starts, &right, false, 1, &why));

    struct ledger wrong[4] = {right, right, right, right};
    wrong[0].answer.longest++;
    wrong[1].answer.longest_start--;
    wrong[2].answer.highest++;
    wrong[3].totals.reads++;
    expect_refusal(&store, wrong[0], "as the longest");
    expect_refusal(&store, wrong[1], "as the longest");
    expect_refusal(&store, wrong[2], "as the highest");
    expect_refusal(&store, wrong[3], "the totals have");
    store_steps(&store, 16, 5);
    expect_refusal(&store, right, "the value stored for 16 is not 4");
    assert_int_equal(store_finish(&store, NULL), STORE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(wrong_answers_counts_and_values_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
