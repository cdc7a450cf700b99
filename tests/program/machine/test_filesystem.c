/* Real directories and mounts. The mounts need root, and live in a namespace of this process. */
#include "tests/support/testing.h"

#include "tools/program/machine/filesystem.h"
#include "tools/program/machine/page_cache.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static struct failure why;
static struct filesystem filesystem;

static void need_mounts(void)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0) {
        print_message("mounting needs root\n");
        skip();
    }
}

static void mount_fresh(const char *type, const char *point, const char *options)
{
    assert_succeeds(directory_create(point, &why));
    assert_int_equal(mount("ours", point, type, MS_NOATIME, options), 0);
}

static void refuses_what_is_no_directory(void **state)
{
    (void)state;
    assert_false(filesystem_describe("missing", &filesystem, &why));
    assert_contains(why.text, "missing: No such file");
    assert_succeeds(file_replace("file", "", 0, &why));
    assert_false(filesystem_describe("file", &filesystem, &why));
    assert_contains(why.text, "Not a directory");
}

static void probing_leaves_nothing(void **state)
{
    (void)state;
    assert_succeeds(filesystem_describe(".", &filesystem, &why));
    assert_true(filesystem.free_bytes > 0 && filesystem.free_bytes <= filesystem.total_bytes);
    g_auto(GStrv) names = strv_new();
    assert_succeeds(directory_list(".", &names, &why));
    assert_int_equal(g_strv_length(names), 0);
}

static void follows_a_symlink_into_another_mount(void **state)
{
    (void)state;
    need_mounts();
    mount_fresh("tmpfs", "a b:c\nd", "size=1m");
    assert_int_equal(symlink("a b:c\nd", "link"), 0);
    assert_succeeds(filesystem_describe("link", &filesystem, &why));
    assert_int_equal(umount("a b:c\nd"), 0);
    assert_string_equal(filesystem.type, "tmpfs");
    assert_true(g_str_has_suffix(filesystem.mount_point, "/a b:c\nd"));
    assert_contains(filesystem.mount_options, "rw,noatime,size=1024k");
    assert_int_equal(filesystem.free_bytes, 1 << 20);
    assert_int_equal(filesystem.device, 0);
    assert_false(filesystem.direct_io);
    assert_true(filesystem.preallocates);
}

static void sees_through_a_read_only_bind_mount(void **state)
{
    (void)state;
    need_mounts();
    mount_fresh("ramfs", "real", NULL);
    assert_succeeds(directory_create("real/sub", &why) && directory_create("bound", &why));
    assert_int_equal(mount("real/sub", "bound", NULL, MS_BIND, NULL), 0);
    assert_int_equal(mount(NULL, "bound", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL), 0);
    assert_succeeds(filesystem_describe("bound", &filesystem, &why));
    assert_string_equal(filesystem.type, "ramfs");
    assert_true(filesystem.read_only);
    assert_true(g_str_has_prefix(filesystem.mount_options, "ro"));

    assert_succeeds(filesystem_describe("real", &filesystem, &why));
    assert_int_equal(umount("bound") | umount("real"), 0);
    assert_false(filesystem.read_only || filesystem.direct_io || filesystem.preallocates);
}

/* The hidden mount has the longer path, and so would win a comparison of prefixes. */
static void ignores_a_hidden_mount(void **state)
{
    (void)state;
    need_mounts();
    mount_fresh("ramfs", "outer/inner", NULL);
    mount_fresh("tmpfs", "outer", NULL);
    assert_succeeds(directory_create("outer/inner", &why));
    assert_succeeds(filesystem_describe("outer/inner", &filesystem, &why));
    assert_int_equal(umount("outer"), 0);
    assert_int_equal(umount("outer/inner"), 0);
    assert_string_equal(filesystem.type, "tmpfs");
}

static bool is_cached(const char *path)
{
    int file = open(path, O_RDONLY);
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    unsigned char resident = 0;
    assert_int_equal(mincore(page, 1, &resident), 0);
    munmap(page, 1);
    close(file);
    return resident & 1;
}

static void evicts_only_our_files(void **state)
{
    (void)state;
    assert_succeeds(filesystem_describe(".", &filesystem, &why));
    if (!filesystem.direct_io) {
        print_message("the scratch directory is not on a disk\n");
        skip();
    }
    assert_succeeds(directory_create("ours/deep", &why));
    assert_succeeds(file_replace("ours/deep/data", "x", 1, &why));
    assert_succeeds(file_replace("theirs", "x", 1, &why));
    assert_int_equal(symlink("../theirs", "ours/link"), 0);
    assert_true(is_cached("ours/deep/data"));
    assert_succeeds(page_cache_evict("ours", &why));
    assert_false(is_cached("ours/deep/data"));
    assert_true(is_cached("theirs"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(refuses_what_is_no_directory),
        scratch_test(probing_leaves_nothing),
        scratch_test(evicts_only_our_files),
        scratch_test(follows_a_symlink_into_another_mount),
        scratch_test(sees_through_a_read_only_bind_mount),
        scratch_test(ignores_a_hidden_mount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
