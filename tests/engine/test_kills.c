/*
 * Real processes, killed at random moments while they move money: nobody hangs, the total is
 * conserved, no acknowledged transfer is lost, and no shared memory is left.
 */
#include "engine/os/system.h"
#include "tests/engine/support/bank.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TELLERS = 4,
    ALL_TELLERS = (1 << TELLERS) - 1,
    PATIENCE_S = 60
};

#define DATABASE "bank.db"

struct branch {
    uint64_t seed;
    hail_options options;
    _Atomic uint64_t steps[TELLERS];
    _Atomic int64_t durable_transfers[TELLERS];
    _Atomic uint64_t stoppages;
    pid_t tellers[TELLERS];
};

static int serve_customers(struct branch *branch, hail_db *db, int teller, struct random *random)
{
    int result = HAIL_OK;
    while (result == HAIL_OK) {
        uint64_t kind = random_below(random, 1000);
        bool durably = kind < 20;
        int64_t transfers[SIM_MAX_PROCESSES] = {0};
        if (kind >= 997)
            return kind == 997 ? HAIL_OK : hail_reorg(db, NULL);
        result = kind >= 990 ? bank_audit(db, transfers)
                             : bank_transfer(db, teller, random, durably ? 0 : HAIL_NOSYNC,
                                             &transfers[teller]);
        if (result != HAIL_OK)
            break;
        assert_true(transfers[teller] >= branch->durable_transfers[teller]);
        if (durably)
            branch->durable_transfers[teller] = transfers[teller];
        branch->steps[teller]++;
    }
    return result;
}

/* As an application should: when the database stops, close it and open it again. */
static void work_as_teller(void *context, int teller)
{
    struct branch *branch = context;
    struct random random = random_seeded(branch->seed, (uint64_t)teller);
    for (;;) {
        hail_db *db = NULL;
        hail_error error = {0};
        int result = hail_open(DATABASE, &branch->options, &db, &error);
        if (result == HAIL_OK) {
            result = serve_customers(branch, db, teller, &random);
            if (result != HAIL_ERECOVER)
                assert_ok(db, result);
            branch->stoppages += result == HAIL_ERECOVER;
            result = hail_close(db, NULL, &error);
        }
        if (result != HAIL_OK)
            check_code(result, HAIL_ERECOVER, error.message, __FILE__, __LINE__);
        clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
    }
}

static void await_progress_of_all(struct branch *branch)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_S * NS_PER_S;
    for (int teller = 0; teller < TELLERS; teller++) {
        pid_t pid = branch->tellers[teller];
        for (uint64_t steps = branch->steps[teller];
             pid != 0 && branch->steps[teller] < steps + 2;) {
            if (waitpid(pid, NULL, WNOHANG) != 0 || clock_now_ns() > deadline_ns)
                fail_msg("seed %" PRIu64 ": teller %d has failed or hangs", branch->seed, teller);
            clock_sleep_until_ns(clock_now_ns() + NS_PER_MS / 2);
        }
    }
}

static void kill_tellers(struct branch *branch, unsigned victims)
{
    for (int teller = 0; teller < TELLERS; teller++) {
        if (victims & 1U << teller)
            assert_int_equal(kill(branch->tellers[teller], SIGKILL), 0);
    }
    for (int teller = 0; teller < TELLERS; teller++) {
        int status = 0;
        if ((victims & 1U << teller) == 0)
            continue;
        assert_int_equal(waitpid(branch->tellers[teller], &status, 0), branch->tellers[teller]);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        branch->tellers[teller] = 0;
    }
}

static bool audit_alone(struct branch *branch)
{
    hail_db *db = must_open(DATABASE, &branch->options);
    int id = 0;
    assert_int_equal(segments_made_by(getpid(), &id), 1);
    int64_t transfers[SIM_MAX_PROCESSES];
    assert_ok(db, bank_audit(db, transfers));
    for (int teller = 0; teller < TELLERS; teller++)
        assert_true(transfers[teller] >= branch->durable_transfers[teller]);
    must_be_sound(db);
    bool recovered = hail_last_recovery(db).recovered;
    must_close(db);
    return recovered;
}

static unsigned draw_victims(struct random *random)
{
    uint64_t kind = random_below(random, 3);
    if (kind == 0)
        return 1U << random_below(random, TELLERS);
    return kind == 1 ? 1 + (unsigned)random_below(random, ALL_TELLERS) : ALL_TELLERS;
}

static void kills_at_random_moments(void **state)
{
    (void)state;
    struct failure why;
    struct branch *branch = shared_memory_create(sizeof *branch, &why);
    assert_non_null(branch);
    branch->options = tiny_options(NULL);
    branch->options.epoch_journal_bytes = 256 << 10;
    branch->options.flush_interval_ms = 10;
    struct seeds seeds = seeds_to_try(120);
    pid_t *everyone = g_malloc0_n(TELLERS * (seeds.end - seeds.first), sizeof(pid_t));
    size_t started = 0;
    int recoveries = 0;

    for (branch->seed = seeds.first; branch->seed < seeds.end; branch->seed++) {
        struct random random = random_seeded(branch->seed, TELLERS);
        branch->options.pool_bytes = (16 << 10) << 4 * random_below(&random, 2);
        branch->options.async_io = random_below(&random, 3) == 0;
        branch->options.journal_compression = (hail_codec)random_below(&random, 2);
        for (int teller = 0; teller < TELLERS; teller++) {
            if (branch->tellers[teller] == 0)
                everyone[started++] = branch->tellers[teller] =
                    start_child(work_as_teller, branch, teller);
        }
        if (random_below(&random, 4) != 0) /* otherwise they may die opening, or recovering */
            await_progress_of_all(branch);
        clock_sleep_until_ns(clock_now_ns() + random_below(&random, 10 * NS_PER_MS));

        unsigned victims = branch->seed + 1 == seeds.end ? ALL_TELLERS : draw_victims(&random);
        kill_tellers(branch, victims);
        await_progress_of_all(branch);
        if (victims == ALL_TELLERS && (branch->seed + 1 == seeds.end || random_below(&random, 2)))
            recoveries += audit_alone(branch);
    }

    int id = 0;
    for (size_t i = 0; i < started; i++)
        assert_int_equal(segments_made_by(everyone[i], &id), 0);
    assert_int_equal(segments_made_by(getpid(), &id), 0);
    print_message("%" PRIu64 " rounds killed %zu processes; survivors were told to recover %" PRIu64
                  " times\n",
                  seeds.end - seeds.first, started, (uint64_t)branch->stoppages);
    assert_true(recoveries > 0);
    free(everyone);
    shared_memory_release(branch, sizeof *branch);
}

static void hold_the_gate(void *context, int index)
{
    (void)index;
    hail_db *db = must_open(DATABASE, context);
    assert_ok(db, hail_begin(db, HAIL_EXCLUSIVE));
    must_put(db, "key", "first");
    assert_int_equal(raise(SIGSTOP), 0);
    assert_ok(db, hail_commit(db));
    must_close(db);
}

static void put_second(void *context, int index)
{
    (void)index;
    hail_db *db = must_open(DATABASE, context);
    must_put(db, "key", "second");
    must_close(db);
}

/* The holder of a latch is stopped, and then continued or killed, while another waits for it. */
static void wait_behind_a_stopped_process(int signal_number)
{
    hail_options options = tiny_options(NULL);
    options.manual_tick = true;
    int status = 0;
    pid_t holder = start_child(hold_the_gate, &options, 0);
    assert_int_equal(waitpid(holder, &status, WUNTRACED), holder);
    assert_true(WIFSTOPPED(status));
    pid_t waiter = start_child(put_second, &options, 1);
    clock_sleep_until_ns(clock_now_ns() + 500 * NS_PER_MS);
    assert_int_equal(waitpid(waiter, NULL, WNOHANG), 0);

    assert_int_equal(kill(holder, signal_number), 0);
    assert_int_equal(waitpid(holder, &status, 0), holder);
    assert_int_equal(WIFEXITED(status), signal_number == SIGCONT);
    await_success(waiter);
    hail_db *db = must_open(DATABASE, &options);
    assert_value(db, "key", "second");
    must_close(db);
}

static void a_stopped_process_is_not_a_dead_one(void **state)
{
    (void)state;
    wait_behind_a_stopped_process(SIGCONT);
}

static void the_others_outlive_an_exclusive_transaction(void **state)
{
    (void)state;
    wait_behind_a_stopped_process(SIGKILL);
}

/* Holds its locks while the test hides its region, until the opener has slept so many times. */
static struct {
    pid_t pid;
    unsigned sleeps_left;
} holder;

static void hold_open_and_stop(void *context, int index)
{
    (void)index;
    must_put(must_open(DATABASE, context), "key", "value");
    assert_int_equal(raise(SIGSTOP), 0);
}

static int find_no_region(void *context, int id, bool writable, void **memory, size_t *size)
{
    (void)id;
    return hail_linux_system()->region_attach(context, -1, writable, memory, size);
}

static void let_holder_die(void *context, const void *word, uint32_t expected, uint64_t timeout_ns)
{
    (void)context, (void)word, (void)expected, (void)timeout_ns;
    if (holder.sleeps_left > 0 && --holder.sleeps_left == 0) {
        assert_int_equal(kill(holder.pid, SIGKILL), 0);
        assert_int_equal(waitpid(holder.pid, NULL, 0), holder.pid);
    }
}

static void a_dying_process_is_not_one_on_another_machine(void **state)
{
    (void)state;
    struct hail_system system = *hail_linux_system();
    system.region_attach = find_no_region;
    system.wait = let_holder_die;
    for (int read_only = false; read_only <= true; read_only++) {
        hail_options options = tiny_options(NULL);
        options.manual_tick = options.sync_commit = true;
        holder.pid = start_child(hold_open_and_stop, &options, 0);
        assert_int_equal(waitpid(holder.pid, NULL, WUNTRACED), holder.pid);
        options.system = &system;
        options.read_only = read_only;
        assert_refused(DATABASE, &options, HAIL_EBUSY, "another machine");

        holder.sleeps_left = 20;
        if (read_only) {
            assert_refused(DATABASE, &options, HAIL_ERECOVER, "needs recovery");
        } else {
            hail_db *db = must_open(DATABASE, &options);
            assert_value(db, "key", "value");
            must_close(db);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_stopped_process_is_not_a_dead_one),
        scratch_test(a_dying_process_is_not_one_on_another_machine),
        scratch_test(the_others_outlive_an_exclusive_transaction),
        scratch_test(kills_at_random_moments),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
