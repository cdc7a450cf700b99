#include "tests/engine/support/harness.h"

#include "workloads/support/child.h"

#include <signal.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__)
#define SLOWDOWN 8
#elif defined(__has_feature)
#define SLOWDOWN (__has_feature(address_sanitizer) ? 8 : 1)
#else
#define SLOWDOWN 1
#endif

void choose_tests(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
}

void check_code(int result, int expected, const char *message, const char *file, int line)
{
    if (result == expected)
        return;
    print_error("\"%s\" in place of \"%s\": %s\n", hail_strerror(result), hail_strerror(expected),
                message);
    _fail(file, line);
}

void check_call(const hail_db *db, int result, const char *file, int line)
{
    check_code(result, HAIL_OK, hail_message(db), file, line);
}

uint64_t slowdown(void)
{
    return SLOWDOWN;
}

struct seeds seeds_to_try(uint64_t usual)
{
    const char *first = getenv("TEST_SEED");
    const char *count = getenv("TEST_SEEDS");
    struct seeds seeds = {.first = first != NULL ? strtoull(first, NULL, 10) : 0};
    uint64_t otherwise = first != NULL ? 1 : (usual + SLOWDOWN - 1) / SLOWDOWN;
    seeds.end = seeds.first + (count != NULL ? strtoull(count, NULL, 10) : otherwise);
    return seeds;
}

/* ---- Databases ---- */

hail_options tiny_options(struct sim *sim)
{
    hail_options options = hail_default_options();
    options.create = true;
    options.block_bytes = HAIL_MIN_BLOCK_BYTES;
    options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * HAIL_MIN_BLOCK_BYTES;
    options.journal_buffer_bytes = 64 << 10;
    options.journal_switch_bytes = 256 << 10;
    options.system = sim != NULL ? sim_system(sim) : NULL;
    options.manual_tick = sim != NULL;
    return options;
}

struct sim *sim_seeded(uint64_t seed)
{
    return sim_new(&(struct sim_settings){.seed = seed, .keep_log = true});
}

void cut_power(struct sim *sim)
{
    sim_crash(sim, SIM_POWER_CUT);
    sim_restart(sim);
}

void crash_with_open(struct sim *sim, hail_db *db, enum sim_fault fault)
{
    sim_crash(sim, fault);
    assert_int_not_equal(hail_close(db, NULL, NULL), HAIL_OK);
    sim_restart(sim);
}

hail_bytes bytes_of(const char *text)
{
    return (hail_bytes){text, strlen(text)};
}

hail_db *must_open(const char *path, const hail_options *options)
{
    hail_db *db = NULL;
    hail_error error = {0};
    check_code(hail_open(path, options, &db, &error), HAIL_OK, error.message, __FILE__, __LINE__);
    return db;
}

void must_close(hail_db *db)
{
    hail_error error = {0};
    check_code(hail_close(db, NULL, &error), HAIL_OK, error.message, __FILE__, __LINE__);
}

void must_put(hail_db *db, const char *key, const char *value)
{
    assert_ok(db, hail_put(db, bytes_of(key), bytes_of(value)));
}

hail_statistics statistics_of(hail_db *db)
{
    hail_statistics statistics;
    assert_ok(db, hail_get_statistics(db, &statistics));
    return statistics;
}

hail_integ_report must_be_sound(hail_db *db)
{
    hail_integ_report report;
    assert_ok(db, hail_integ(db, &report));
    return report;
}

void assert_value(hail_db *db, const char *key, const char *expected)
{
    hail_bytes value = {0};
    int result = hail_get(db, bytes_of(key), &value);
    check_code(result, expected != NULL ? HAIL_OK : HAIL_ENOTFOUND, key, __FILE__, __LINE__);
    if (expected != NULL && compare_bytes(value, bytes_of(expected)) != 0)
        fail_msg("%s is \"%.*s\", not \"%s\"", key, (int)value.size, (const char *)value.data,
                 expected);
}

void assert_refused(const char *path, const hail_options *options, int code, const char *cause)
{
    hail_db *db = NULL;
    hail_error error = {0};
    check_code(hail_open(path, options, &db, &error), code, error.message, __FILE__, __LINE__);
    assert_int_equal(error.code, code);
    assert_contains(error.message, cause);
}

/* ---- Rows ---- */

struct row {
    char key[20];
    uint64_t value[10];
};

static struct row row_numbered(uint64_t number)
{
    struct row row = {.value = {number}};
    snprintf(row.key, sizeof row.key, "%016" PRIx64, random_mix(number + 1));
    for (size_t i = 1; i < G_N_ELEMENTS(row.value); i++)
        row.value[i] = random_mix(row.value[i - 1] + i);
    return row;
}

int try_put_row(hail_db *db, uint64_t number)
{
    struct row row = row_numbered(number);
    return hail_put(db, bytes_of(row.key), (hail_bytes){row.value, sizeof row.value});
}

void put_rows(hail_db *db, uint64_t first, uint64_t end)
{
    for (uint64_t number = first; number < end; number++)
        assert_ok(db, try_put_row(db, number));
}

int delete_row(hail_db *db, uint64_t row)
{
    struct row doomed = row_numbered(row);
    return hail_delete(db, bytes_of(doomed.key));
}

int count_rows(hail_db *db, uint64_t *count)
{
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    hail_bytes key, value;
    uint64_t end = 0;
    int result = HAIL_OK;
    for (*count = 0; (result = hail_cursor_next(cursor, &key, &value)) == HAIL_OK; ++*count) {
        assert_int_equal(value.size, sizeof(struct row){0}.value);
        struct row row = row_numbered(load_u64(value.data));
        assert_int_equal(compare_bytes(key, bytes_of(row.key)), 0);
        assert_memory_equal(value.data, row.value, sizeof row.value);
        end = max_u64(end, row.value[0] + 1);
    }
    hail_cursor_close(cursor);
    if (result != HAIL_ENOTFOUND)
        return result;
    assert_int_equal(*count, end);
    return HAIL_OK;
}

uint64_t must_count_rows(hail_db *db)
{
    uint64_t count = 0;
    assert_ok(db, count_rows(db, &count));
    assert_int_equal(must_be_sound(db).keys, count);
    return count;
}

/* ---- Processes ---- */

pid_t start_child(sim_process_body *body, void *context, int index)
{
    pid_t child = child_fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    /* Otherwise cmocka would go on to the next test, in the child. */
    static const int caught[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        signal(caught[i], SIG_DFL);
    if (setenv("CMOCKA_TEST_ABORT", "1", 1) != 0)
        _exit(EXIT_FAILURE);
    body(context, index);
    _exit(EXIT_SUCCESS);
}

void await_success(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    struct failure why;
    child_describe_end(status, "a child", &why);
    assert_succeeds(status == 0);
}

void run_children(int count, sim_process_body *body, void *context)
{
    pid_t children[SIM_MAX_PROCESSES] = {0};
    for (int i = 0; i < count; i++)
        children[i] = start_child(body, context, i);
    for (int i = 0; i < count; i++)
        await_success(children[i]);
}

int segments_made_by(pid_t creator, int *id)
{
    struct shmid_ds status;
    int count = 0;
    int highest_index = shmctl(0, SHM_INFO, &status);
    for (int index = 0; index <= highest_index; index++) {
        int found = shmctl(index, SHM_STAT, &status);
        if (found >= 0 && status.shm_cpid == creator) {
            *id = found;
            count++;
        }
    }
    return count;
}
