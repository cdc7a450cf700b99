/* Transactions are serializable, make progress, and share syncs. Also runs under the sanitizers. */
#include "engine/os/error.h"
#include "tests/engine/support/bank.h"

/* Two handles on one database, with enough rows that "!" and "~" lie in different leaves. */
struct pair {
    struct sim *sim;
    hail_options options;
    hail_db *first, *second;
};

static int open_pair(void **state)
{
    struct pair *pair = *state = g_malloc0(sizeof *pair);
    pair->sim = sim_seeded(1);
    pair->options = tiny_options(pair->sim);
    pair->first = must_open(SIM_DATABASE, &pair->options);
    pair->second = must_open(SIM_DATABASE, &pair->options);
    put_rows(pair->first, 0, 300);
    must_put(pair->first, "!", "1");
    must_put(pair->first, "~", "1");
    return 0;
}

static int close_pair(void **state)
{
    struct pair *pair = *state;
    must_be_sound(pair->first);
    must_close(pair->first);
    must_close(pair->second);
    sim_free(pair->sim);
    free(pair);
    return 0;
}

#define pair_test(test) cmocka_unit_test_setup_teardown(test, open_pair, close_pair)

static void writes_are_private_until_commit(void **state)
{
    const struct pair *pair = *state;
    for (int commits = 0; commits < 2; commits++) {
        assert_ok(pair->first, hail_begin(pair->first, 0));
        must_put(pair->first, "new", "mine");
        assert_ok(pair->first, hail_delete(pair->first, bytes_of("!")));
        assert_value(pair->first, "new", "mine");
        assert_value(pair->first, "!", NULL);
        assert_value(pair->second, "new", NULL);
        assert_value(pair->second, "!", "1");
        if (commits)
            assert_ok(pair->first, hail_commit(pair->first));
        else
            hail_abort(pair->first);
        assert_value(pair->second, "new", commits ? "mine" : NULL);
        assert_value(pair->second, "!", commits ? NULL : "1");
    }
}

static void write_skew_conflicts(void **state)
{
    const struct pair *pair = *state;
    assert_ok(pair->first, hail_begin(pair->first, 0));
    assert_ok(pair->second, hail_begin(pair->second, 0));
    assert_value(pair->first, "!", "1");
    assert_value(pair->second, "~", "1");
    must_put(pair->first, "~", "0");
    must_put(pair->second, "!", "0");
    assert_ok(pair->first, hail_commit(pair->first));
    assert_code(hail_commit(pair->second), HAIL_ECONFLICT);
    assert_value(pair->second, "!", "1");
    assert_int_equal(statistics_of(pair->first).restarts, 1);
}

static void a_miss_conflicts_with_an_insert(void **state)
{
    const struct pair *pair = *state;
    assert_ok(pair->first, hail_begin(pair->first, 0));
    assert_code(hail_delete(pair->first, bytes_of("!!")), HAIL_ENOTFOUND);
    must_put(pair->first, "~", "there is no !!");
    must_put(pair->second, "!!", "now there is");
    assert_code(hail_commit(pair->first), HAIL_ECONFLICT);
}

/* Every leaf of the scan has left the pool by the time of the commit. */
static void a_scan_conflicts_with_a_phantom_anywhere(void **state)
{
    const struct pair *pair = *state;
    static const char *const phantoms[] = {" ", "0", "5", "a", "f", "~~"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(phantoms); i++) {
        hail_cursor *cursor = NULL;
        hail_bytes key, value;
        assert_ok(pair->first, hail_begin(pair->first, 0));
        assert_ok(pair->first, hail_cursor_open(pair->first, &cursor));
        while ((i % 2 ? hail_cursor_next : hail_cursor_previous)(cursor, &key, &value) == HAIL_OK)
            continue;
        hail_cursor_close(cursor);
        must_put(pair->first, "!", "counted");
        must_put(pair->second, phantoms[i / 2], "phantom");
        assert_code(hail_commit(pair->first), HAIL_ECONFLICT);
        assert_ok(pair->second, hail_delete(pair->second, bytes_of(phantoms[i / 2])));

        /* A success in between, or the next attempt would shut the other handle out. */
        assert_ok(pair->first, hail_begin(pair->first, 0));
        assert_ok(pair->first, hail_commit(pair->first));
    }
}

static void a_reader_of_two_states_is_told(void **state)
{
    const struct pair *pair = *state;
    assert_ok(pair->first, hail_begin(pair->first, 0));
    assert_value(pair->first, "!", "1");
    must_put(pair->second, "!", "2");
    must_put(pair->second, "~", "2");
    assert_value(pair->first, "~", "2");
    assert_code(hail_commit(pair->first), HAIL_ECONFLICT);
}

static void neither_distant_writes_nor_evictions_conflict(void **state)
{
    const struct pair *pair = *state;
    assert_ok(pair->first, hail_begin(pair->first, 0));
    assert_ok(pair->first, hail_increment(pair->first, bytes_of("!"), 1, NULL));
    must_put(pair->second, "~", "2");
    must_be_sound(pair->second);
    assert_ok(pair->first, hail_commit(pair->first));
    assert_value(pair->second, "!", "2");
}

static void a_transaction_may_be_larger_than_the_pool(void **state)
{
    (void)state;
    struct sim *sim = sim_seeded(1);
    hail_options options = tiny_options(sim);
    options.journal_buffer_bytes = 1 << 20;
    hail_db *db = must_open(SIM_DATABASE, &options);
    assert_ok(db, hail_begin(db, 0));
    put_rows(db, 0, 3000);
    assert_ok(db, hail_commit(db));
    crash_with_open(sim, db, SIM_POWER_CUT);
    db = must_open(SIM_DATABASE, &options);
    assert_int_equal(must_count_rows(db), 3000);
    must_close(db);
    sim_free(sim);
}

struct contest {
    struct sim *sim;
    hail_options options;
    const char *path;
    int attempts;
    bool over;
    hail_statistics statistics;
};

static int increment_slowly(hail_db *db, void *context)
{
    struct contest *contest = context;
    contest->attempts++;
    TRY(hail_increment(db, bytes_of("hot"), 1, NULL));
    sim_sleep(contest->sim, 50 * NS_PER_MS);
    return HAIL_OK;
}

static void race_the_tortoise(void *context, int process)
{
    struct contest *contest = context;
    hail_db *db = must_open(SIM_DATABASE, &contest->options);
    if (process == 0) {
        assert_ok(db, hail_transact(db, 0, increment_slowly, contest));
        contest->over = true;
    }
    while (!contest->over && contest->attempts < 100) {
        assert_ok(db, hail_increment(db, bytes_of("hot"), 1, NULL));
        sim_sleep(contest->sim, NS_PER_MS);
    }
    must_close(db);
}

static void the_fourth_attempt_always_commits(void **state)
{
    (void)state;
    struct contest contest = {.sim = sim_seeded(1)};
    contest.options = tiny_options(contest.sim);
    assert_true(sim_run(contest.sim, 4, race_the_tortoise, &contest));
    assert_int_equal(contest.attempts, 4);
    sim_free(contest.sim);
}

enum {
    COMMITS_EACH = 100
};

static void commit_often(void *context, int process)
{
    struct contest *contest = context;
    hail_db *db = must_open(SIM_DATABASE, &contest->options);
    sim_sleep(contest->sim, 100 * NS_PER_MS);
    put_rows(db, (uint64_t)process * COMMITS_EACH, (uint64_t)(process + 1) * COMMITS_EACH);
    contest->statistics = statistics_of(db);
    must_close(db);
}

static uint64_t syncs_for_committers(int processes)
{
    struct contest contest = {.sim = sim_seeded(1)};
    contest.options = tiny_options(contest.sim);
    contest.options.pool_bytes = 1 << 20;
    contest.options.sync_commit = true;
    assert_true(sim_run(contest.sim, processes, commit_often, &contest));
    assert_int_equal(contest.statistics.puts, processes * COMMITS_EACH);
    sim_free(contest.sim);
    return contest.statistics.journal_syncs;
}

static void committers_share_their_syncs(void **state)
{
    (void)state;
    assert_true(syncs_for_committers(1) >= COMMITS_EACH);
    assert_true(syncs_for_committers(16) < 16 * COMMITS_EACH / 3);
}

enum {
    TELLERS = 4,
    TRANSFERS_EACH = 1500
};

static void transfer_and_audit(void *context, int teller)
{
    const struct contest *contest = context;
    struct random random = random_seeded(1, (uint64_t)teller);
    hail_db *db = must_open(contest->path, &contest->options);
    int64_t transfers[SIM_MAX_PROCESSES];
    for (int i = 1; i <= TRANSFERS_EACH; i++) {
        assert_ok(db, bank_transfer(db, teller, &random, HAIL_NOSYNC, &transfers[teller]));
        assert_ok(db, hail_increment(db, bytes_of("count"), 1, NULL));
        if (i % 25 == 0)
            assert_ok(db, bank_audit(db, transfers));
        assert_int_equal(transfers[teller], i);
    }
    must_close(db);
}

static void check_the_books(const struct contest *contest)
{
    hail_db *db = must_open(contest->path, &contest->options);
    int64_t transfers[SIM_MAX_PROCESSES], count = 0;
    assert_ok(db, bank_audit(db, transfers));
    assert_ok(db, hail_increment(db, bytes_of("count"), 0, &count));
    assert_int_equal(count, TELLERS * TRANSFERS_EACH);
    must_be_sound(db);
    must_close(db);
}

static void audits_among_interleaved_transfers_balance(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 3)
    {
        struct contest contest = {.sim = sim_new(&(struct sim_settings){.seed = seed}),
                                  .path = SIM_DATABASE};
        contest.options = tiny_options(contest.sim);
        assert_true(sim_run(contest.sim, TELLERS, transfer_and_audit, &contest));
        check_the_books(&contest);
        sim_free(contest.sim);
    }
}

static void audits_among_real_transfers_balance(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 8)
    {
        char path[32];
        snprintf(path, sizeof path, "%" PRIu64 ".db", seed);
        struct contest contest = {.path = path, .options = tiny_options(NULL)};
        contest.options.journal = seed % 2 ? HAIL_JOURNAL_OFF : HAIL_JOURNAL_BEFORE;
        contest.options.pool_bytes = seed % 2 ? contest.options.pool_bytes : 1 << 20;
        run_children(TELLERS, transfer_and_audit, &contest);
        check_the_books(&contest);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        pair_test(writes_are_private_until_commit),
        pair_test(write_skew_conflicts),
        pair_test(a_miss_conflicts_with_an_insert),
        pair_test(a_scan_conflicts_with_a_phantom_anywhere),
        pair_test(a_reader_of_two_states_is_told),
        pair_test(neither_distant_writes_nor_evictions_conflict),
        cmocka_unit_test(a_transaction_may_be_larger_than_the_pool),
        cmocka_unit_test(the_fourth_attempt_always_commits),
        cmocka_unit_test(committers_share_their_syncs),
        cmocka_unit_test(audits_among_interleaved_transfers_balance),
        scratch_test(audits_among_real_transfers_balance),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
