/*
 * Under strace, each setting changes the system calls as it should, and no block is written before
 * its journal records are durable. The traced program is this one, run as `drive SETTING...`.
 */
#include "tests/engine/support/strace.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    WRITERS = 2,
    ROWS_EACH = 350,
    ROWS = WRITERS * ROWS_EACH
};

#define LOG "strace.log"

static void write_rows(void *context, int writer)
{
    hail_db *db = must_open("traced.db", context);
    for (uint64_t row = (uint64_t)writer; row < ROWS; row += WRITERS) {
        put_rows(db, row, row + 1);
        if (row % 250 == 249)
            assert_ok(db, hail_epoch(db));
    }
    must_close(db);
}

static int drive(const char *settings)
{
    hail_options options = tiny_options(NULL);
    options.block_bytes = TRACED_BLOCK_BYTES;
    options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * TRACED_BLOCK_BYTES;
    options.journal_switch_bytes = strstr(settings, "switch") ? 32 << 10 : 64 << 20;
    options.journal = strstr(settings, "nobefore")      ? HAIL_JOURNAL_NOBEFORE
                      : strstr(settings, "unjournaled") ? HAIL_JOURNAL_OFF
                                                        : HAIL_JOURNAL_BEFORE;
    options.sync_io = strstr(settings, "sync_io") != NULL;
    options.full_block_writes = strstr(settings, "full") != NULL;
    options.sync_commit = strstr(settings, "commit") != NULL;
    options.direct = strstr(settings, "direct") != NULL;
    options.journal_keep = strstr(settings, "keep") != NULL;
    options.journal_zeroing = strstr(settings, "unzeroed") == NULL;
    run_children(options.sync_commit ? 1 : WRITERS, write_rows, &options);
    return EXIT_SUCCESS;
}

static void skip_without_direct_io(void)
{
    int file = open("probe", O_CREAT | O_WRONLY | O_DIRECT, 0600);
    if (file < 0) {
        print_message("this filesystem has no direct I/O\n");
        skip();
    }
    assert_int_equal(close(file), 0);
}

/* Every run is also checked for the write-ahead rule. */
static struct trace_summary trace(const char *settings)
{
    char self[4096] = {0};
    assert_true(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    (void)unlink("traced.db");
    struct failure why;
    struct subprocess strace = {
        .arguments = ARGUMENTS("strace", STRACE_OPTIONS, "-o", LOG, self, "drive", settings),
        .environment = ARGUMENTS("ASAN_OPTIONS=detect_leaks=0")};
    assert_succeeds(subprocess_run(&strace, &why));

    struct trace_summary seen = strace_summarise(LOG, true);
    assert_true(seen.blocks_written > 5);
    assert_int_equal(seen.journal_rewrites, 0);
    if (strstr(settings, "unjournaled") == NULL)
        assert_int_equal(seen.blocks_ahead_of_journal, 0);
    return seen;
}

static void by_default_the_journal_is_buffered_and_only_used_bytes_are_written(void **state)
{
    (void)state;
    struct trace_summary seen = trace("");
    assert_int_equal(seen.journal.direct_opens + seen.journal.synchronous_opens, 0);
    assert_int_equal(seen.database.direct_opens + seen.database.synchronous_opens, 0);
    assert_in_range(seen.journal.syncs, 4, ROWS / 4);
    assert_true(seen.journal.partial_writes > 0 && seen.database.partial_writes > 0);
    assert_int_equal(strace_summarise(LOG, false).blocks_ahead_of_journal, seen.blocks_written);
}

static void sync_io_writes_the_journal_directly_and_synchronously(void **state)
{
    (void)state;
    skip_without_direct_io();
    struct trace_summary seen = trace("sync_io");
    assert_true(seen.journal.opens_for_writing > 0);
    assert_int_equal(seen.journal.direct_opens, seen.journal.opens_for_writing);
    assert_int_equal(seen.journal.synchronous_opens, seen.journal.opens_for_writing);
    assert_true(seen.journal.syncs <= seen.generations_created);
    assert_int_equal(seen.journal.partial_writes, 0);
    assert_true(seen.database.partial_writes > 0);
    assert_int_equal(trace("sync_io full").database.partial_writes, 0);
    assert_true(trace("sync_io commit").journal.writes >= ROWS_EACH);
}

static void full_block_writes_cover_whole_blocks_in_both_files(void **state)
{
    (void)state;
    struct trace_summary seen = trace("full switch");
    assert_true(seen.journal.writes > 0);
    assert_int_equal(seen.journal.partial_writes + seen.database.partial_writes, 0);
}

static void direct_concerns_the_database_alone(void **state)
{
    (void)state;
    skip_without_direct_io();
    struct trace_summary seen = trace("direct");
    assert_true(seen.database.direct_opens >= WRITERS);
    assert_int_equal(seen.database.partial_writes, 0);
    assert_int_equal(seen.journal.direct_opens, 0);
}

static void sync_commit_syncs_each_update(void **state)
{
    (void)state;
    assert_true(trace("commit").journal.syncs >= ROWS_EACH);
}

static void small_commits_are_written_over_zeros(void **state)
{
    (void)state;
    struct trace_summary seen = trace("commit");
    assert_true(seen.batches_over_zeros > ROWS_EACH / 2);
    assert_in_range(seen.zeroing_writes, 1, seen.batches_over_zeros / 8);
    seen = trace("commit full switch");
    assert_true(seen.zeroing_writes > 0);
    assert_int_equal(seen.journal.partial_writes, 0);
    assert_int_equal(trace("commit unzeroed").zeroing_writes, 0);
    assert_int_equal(trace("").zeroing_writes, 0);
}

static void the_journal_mode_decides_what_is_journaled(void **state)
{
    (void)state;
    uint64_t with_images = trace("").journal.bytes;
    assert_in_range(trace("nobefore").journal.bytes, ROWS * 96, with_images * 3 / 4);
    struct trace_summary off = trace("unjournaled");
    assert_int_equal(off.journal.opens_for_writing + off.journal.writes + off.journal.syncs, 0);
}

static void generations_switch_and_are_removed_unless_kept(void **state)
{
    (void)state;
    struct trace_summary seen = trace("switch");
    assert_true(seen.generations_created > 3);
    assert_true(seen.journal.removals >= seen.generations_created);
    assert_int_equal(trace("switch keep").journal.removals, 0);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "drive") == 0)
        return drive(argv[2]);
    const struct CMUnitTest tests[] = {
        scratch_test(by_default_the_journal_is_buffered_and_only_used_bytes_are_written),
        scratch_test(sync_io_writes_the_journal_directly_and_synchronously),
        scratch_test(full_block_writes_cover_whole_blocks_in_both_files),
        scratch_test(direct_concerns_the_database_alone),
        scratch_test(sync_commit_syncs_each_update),
        scratch_test(small_commits_are_written_over_zeros),
        scratch_test(the_journal_mode_decides_what_is_journaled),
        scratch_test(generations_switch_and_are_removed_unless_kept),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
