/* Who may use a database, and the other names that it can go by. Other users need root. */
#include "tests/engine/support/harness.h"
#include "workloads/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATABASE "shared.db"

enum {
    ROWS = 500,
    OWNER = 61001,
    COLLEAGUE,
    STRANGER,
    GROUP = 61100
};

/* What another user finds while we have the database open, or not. */
struct visit {
    uid_t user;
    bool in_session;
    int segment;
    char journal[256];
};

static void become(uid_t user)
{
    gid_t group = GROUP;
    assert_int_equal(setgroups(user == STRANGER ? 0 : 1, &group), 0);
    assert_int_equal(setgid(user), 0);
    assert_int_equal(setuid(user), 0);
}

static size_t find_files(const char *pattern, char first[256])
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    snprintf(first, 256, "%s", count > 0 ? found.gl_pathv[0] : "");
    globfree(&found);
    return count;
}

static hail_db *open_as_usual(const char *path)
{
    hail_options options = tiny_options(NULL);
    options.manual_tick = true; /* no thread, since these tests fork */
    return must_open(path, &options);
}

static void make_database(const char *directory, mode_t mode)
{
    if (geteuid() != 0) {
        print_message("needs root, to act as other users\n");
        skip();
    }
    hail_db *db = open_as_usual(DATABASE);
    put_rows(db, 0, ROWS / 2);
    must_close(db);
    assert_int_equal(chmod(directory, 0777), 0);
    assert_int_equal(chown(DATABASE, OWNER, GROUP), 0);
    assert_int_equal(chmod(DATABASE, mode), 0);
}

static void visit_in_and_out_of_session(uid_t user, sim_process_body *visitor)
{
    struct visit visit = {.user = user, .in_session = true};
    hail_db *db = open_as_usual(DATABASE);
    put_rows(db, ROWS / 2, ROWS); /* some of which are only in the pool */
    assert_int_equal(segments_made_by(getpid(), &visit.segment), 1);
    assert_true(find_files(DATABASE ".*.journal", visit.journal) > 0);
    await_success(start_child(visitor, &visit, 0));
    assert_int_equal(must_count_rows(db), ROWS);
    must_close(db);
    visit.in_session = false;
    await_success(start_child(visitor, &visit, 0));
}

static void assert_denied(const struct visit *visit, bool writing)
{
    assert_true(open(DATABASE, writing ? O_WRONLY : O_RDONLY) < 0 && errno == EACCES);
    if (!visit->in_session)
        return;
    assert_true(open(visit->journal, writing ? O_WRONLY : O_RDONLY) < 0 && errno == EACCES);
    assert_true((intptr_t)shmat(visit->segment, NULL, writing ? 0 : SHM_RDONLY) == -1);
    assert_int_equal(errno, EACCES);
}

static void only_read(void *context, int index)
{
    (void)index;
    const struct visit *visit = context;
    become(visit->user);
    hail_db *db = open_as_usual(DATABASE);
    assert_int_equal(must_count_rows(db), ROWS);
    assert_code(hail_put(db, bytes_of("k"), bytes_of("v")), HAIL_EREADONLY);
    assert_code(delete_row(db, 0), HAIL_EREADONLY);
    assert_code(hail_increment(db, bytes_of("k"), 1, NULL), HAIL_EREADONLY);
    assert_code(hail_reorg(db, NULL), HAIL_EREADONLY);
    assert_code(hail_epoch(db), HAIL_EREADONLY);
    must_close(db);
    assert_denied(visit, true);
}

static int refuse_to_see(void *context, const hail_record *record)
{
    (void)context;
    (void)record;
    return HAIL_EINVAL;
}

static void get_nothing(void *context, int index)
{
    (void)index;
    const struct visit *visit = context;
    become(visit->user);
    assert_refused(DATABASE, NULL, HAIL_EACCES, DATABASE);
    assert_code(hail_read_journal(DATABASE, NULL, refuse_to_see, NULL, NULL), HAIL_EACCES);
    assert_denied(visit, false);
    assert_denied(visit, true);
}

static void read_and_write(void *context, int index)
{
    (void)index;
    become(((const struct visit *)context)->user);
    hail_db *db = open_as_usual(DATABASE);
    for (int i = 0; i < 8; i++) /* enough to begin a generation */
        put_rows(db, 0, ROWS);
    assert_true(statistics_of(db).journal_switches > 0);
    must_close(db);
}

static void a_user_without_write_permission_only_reads(void **state)
{
    make_database(*state, 0664);
    visit_in_and_out_of_session(STRANGER, only_read);
    assert_int_equal(chmod(DATABASE, 0640), 0);
    visit_in_and_out_of_session(COLLEAGUE, only_read);
}

static void a_user_without_read_permission_gets_nothing(void **state)
{
    make_database(*state, 0660);
    visit_in_and_out_of_session(STRANGER, get_nothing);
    assert_int_equal(chmod(DATABASE, 0604), 0);
    visit_in_and_out_of_session(COLLEAGUE, get_nothing);
}

static void the_owner_and_the_group_can_write(void **state)
{
    make_database(*state, 0660);
    visit_in_and_out_of_session(OWNER, read_and_write);
    visit_in_and_out_of_session(COLLEAGUE, read_and_write);
}

/* `user` is 0 to stay who we are. */
static void write_and_die(void *path, int user)
{
    if (user != 0)
        become((uid_t)user);
    umask(077);
    hail_db *db = open_as_usual(path);
    put_rows(db, 0, ROWS);
    assert_ok(db, hail_sync(db));
}

static void recover_as(void *context, int user)
{
    (void)context;
    become((uid_t)user);
    if (user == STRANGER) {
        assert_refused(DATABASE, NULL, HAIL_ERECOVER, DATABASE);
        return;
    }
    hail_db *db = open_as_usual(DATABASE);
    assert_true(hail_last_recovery(db).recovered);
    assert_int_equal(must_count_rows(db), ROWS);
    must_close(db);
}

static void any_writer_recovers_and_a_reader_does_not(void **state)
{
    make_database(*state, 0664);
    await_success(start_child(write_and_die, DATABASE, COLLEAGUE));
    await_success(start_child(recover_as, NULL, STRANGER));
    await_success(start_child(recover_as, NULL, OWNER));
}

static void write_until_refused(void *directory, int index)
{
    (void)index;
    become(OWNER);
    assert_int_equal(mkdir("journals", 0700), 0);
    hail_options options = tiny_options(NULL);
    options.journal_directory = directory;
    options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    hail_db *db = must_open(DATABASE, &options);
    assert_int_equal(chmod(directory, 0500), 0);
    int64_t acknowledged = 0, found = 0;
    int result = HAIL_OK;
    while (result == HAIL_OK && acknowledged < 10000) {
        assert_ok(db, hail_increment(db, bytes_of("count"), 1, NULL));
        acknowledged += (result = hail_sync(db)) == HAIL_OK;
    }
    assert_code(result, HAIL_EACCES);
    assert_contains(hail_message(db), "journal");
    assert_int_not_equal(hail_close(db, NULL, NULL), HAIL_OK);

    assert_int_equal(chmod(directory, 0700), 0);
    db = must_open(DATABASE, &options);
    assert_ok(db, hail_increment(db, bytes_of("count"), 0, &found));
    assert_in_range(found, acknowledged, acknowledged + 1);
    must_close(db);
}

static void a_journal_directory_that_turns_read_only_loses_nothing(void **state)
{
    make_database(*state, 0600);
    await_success(start_child(write_until_refused, "journals", 0));
}

static void a_symlink_is_the_same_database(void **state)
{
    (void)state;
    assert_int_equal(mkdir("elsewhere", 0700), 0);
    hail_db *db = open_as_usual(DATABASE);
    assert_int_equal(symlink("../" DATABASE, "elsewhere/link"), 0);
    hail_db *linked = open_as_usual("elsewhere/link");
    must_put(linked, "key", "through the link");
    assert_value(db, "key", "through the link");
    assert_ok(db, hail_delete(db, bytes_of("key")));
    must_close(db);
    must_close(linked);

    await_success(start_child(write_and_die, "elsewhere/link", 0));
    char name[256];
    assert_int_equal(find_files("elsewhere/*", name), 1);
    db = open_as_usual(DATABASE);
    assert_int_equal(must_count_rows(db), ROWS);
    must_close(db);
}

static void copy_file(const char *from, const char *to)
{
    struct failure why;
    assert_succeeds(
        subprocess_run(&(struct subprocess){.arguments = ARGUMENTS("cp", from, to)}, &why));
}

static void a_copy_is_another_database(void **state)
{
    (void)state;
    hail_db *db = open_as_usual(DATABASE);
    put_rows(db, 0, 100);
    must_close(db);
    copy_file(DATABASE, "copy.db");

    db = open_as_usual(DATABASE);
    await_success(start_child(write_and_die, "copy.db", 0));
    put_rows(db, 100, 200);
    hail_db *copy = open_as_usual("copy.db");
    assert_int_equal(must_count_rows(copy), ROWS);
    must_close(copy);
    assert_int_equal(must_count_rows(db), 200);
    must_close(db);
}

/* Such a copy names the original's shared memory and journal, and may use neither. */
static void a_copy_of_an_open_database_leaves_it_alone(void **state)
{
    (void)state;
    hail_db *db = open_as_usual(DATABASE);
    put_rows(db, 0, ROWS);
    char name[256];
    size_t generations = find_files("*.journal", name);
    copy_file(DATABASE, "copy.db");
    assert_refused("copy.db", NULL, HAIL_ENOJOURNAL, "copy.db");
    assert_int_equal(find_files("*.journal", name), generations);
    assert_int_equal(must_count_rows(db), ROWS);
    must_close(db);
}

static hail_db *open_with_journals_apart(const char *path)
{
    hail_options options = tiny_options(NULL);
    options.journal_directory = "journals";
    return must_open(path, &options);
}

static void a_copy_that_shares_a_journal_directory_leaves_it_alone(void **state)
{
    (void)state;
    assert_int_equal(mkdir("journals", 0700), 0);
    assert_int_equal(mkdir("elsewhere", 0700), 0);
    hail_db *db = open_with_journals_apart(DATABASE);
    copy_file(DATABASE, "elsewhere/busy.db");
    assert_refused("elsewhere/busy.db", NULL, HAIL_EBUSY, "copy of an open database");
    must_close(db);

    await_success(start_child(write_and_die, DATABASE, 0));
    copy_file(DATABASE, "elsewhere/" DATABASE);
    assert_refused("elsewhere/" DATABASE, NULL, HAIL_ENOJOURNAL, "copied or moved");
    static const char *const paths[] = {"elsewhere/" DATABASE, DATABASE};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        db = open_with_journals_apart(paths[i]);
        assert_int_equal(must_count_rows(db), ROWS);
        must_close(db);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_user_without_write_permission_only_reads),
        scratch_test(a_user_without_read_permission_gets_nothing),
        scratch_test(the_owner_and_the_group_can_write),
        scratch_test(any_writer_recovers_and_a_reader_does_not),
        scratch_test(a_journal_directory_that_turns_read_only_loses_nothing),
        scratch_test(a_symlink_is_the_same_database),
        scratch_test(a_copy_is_another_database),
        scratch_test(a_copy_of_an_open_database_leaves_it_alone),
        scratch_test(a_copy_that_shares_a_journal_directory_leaves_it_alone),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
