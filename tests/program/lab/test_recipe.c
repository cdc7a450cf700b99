/* The lab's options, read without touching anything. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tools/program/lab/layout.h"

#include <stdlib.h>

static struct failure why;

static void assert_list(GStrv list, const char *expected)
{
    char *joined = g_strjoinv("|", list);
    assert_string_equal(joined, expected);
    free(joined);
}

static void entry_holds_options_and_a_throttle(void **state)
{
    (void)state;
    struct recipe recipe;
    assert_succeeds(recipe_parse("EXT3 : data=journal + -b  1024+nodev @ 200iops+20MB/s",
                                 &(struct throttle){0}, &recipe, &why));
    assert_string_equal(recipe.type, "ext3");
    assert_list(recipe.mount_options, "data=journal|nodev");
    assert_list(recipe.mkfs_options, "-b|1024");
    assert_int_equal(recipe.throttle.iops, 200);
    assert_int_equal(recipe.throttle.bytes_per_s, 20 * MIB);
    recipe_free(&recipe);
}

static void extended_options_join_ours(void **state)
{
    (void)state;
    struct recipe recipe;
    assert_succeeds(
        recipe_parse("ext4:-E stride=4+-m 0+-Enodiscard", &(struct throttle){0}, &recipe, &why));
    g_auto(GStrv) command = recipe_mkfs_command(&recipe);
    assert_list(
        command,
        "mkfs.ext4|-q|-F|-E|lazy_itable_init=0,lazy_journal_init=0,stride=4,nodiscard|-m|0");
    recipe_free(&recipe);
}

static void bad_entries_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/dev/example", "only images that it creates"},
        {"xfs:-l logdev=example", "only images that it creates"},
        {"ext4:-J device=LABEL=example", "only images that it creates"},
        {"btrfs:-f ../example", "only images that it creates"},
        {"ext4:journal_dev=0", "only images that it creates"},
        {"noatime", "joined by '+'"},
        {"", "none of the lab's filesystems"},
        {"xfs:noatime+", "is empty"},
        {"xfs@fast", "is no throttle"},
        {"xfs@200", "is no throttle"},
        {"xfs@0iops", "is no throttle"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct recipe recipe;
        assert_false(recipe_parse(cases[i][0], &(struct throttle){0}, &recipe, &why));
        assert_contains(why.text, cases[i][1]);
        recipe_free(&recipe);
    }
}

static void layout_has_an_image_for_each_entry(void **state)
{
    (void)state;
    struct lab_options options = {
        .mkfs = strv_new(), .journal_mkfs = strv_new(), .throttle = "Magnetic", .prefill = "50%"};
    strv_add(&options.mkfs, "xfs, xfs@none");
    strv_add(&options.mkfs, "xfs");
    strv_add(&options.journal_mkfs, "beside,xfs");
    struct layout layout;
    assert_succeeds(layout_parse(&options, &layout, &why));
    assert_int_equal(layout.count, 4);
    assert_true(layout.journal_beside && layout.images[3].for_journal);
    assert_string_equal(layout.images[0].recipe.throttle.preset, "magnetic");
    assert_false(throttle_limits(&layout.images[1].recipe.throttle));
    assert_string_equal(layout.images[2].recipe.label, "xfs (2)");
    assert_string_equal(layout.images[3].recipe.label, "xfs");

    layout_fit(&layout, &(struct run_needs){.disk_bytes = 10 * GIB, .journal_bytes = GIB});
    assert_in_range(layout.images[0].bytes, 20 * GIB, 30 * GIB);
    assert_in_range(layout.images[3].bytes, 2 * GIB, 4 * GIB);
    layout_free(&layout);

    options.prefill = "99";
    assert_false(lab_check(&options, &why));
    assert_contains(why.text, "--prefill");
    g_strfreev(options.mkfs);
    g_strfreev(options.journal_mkfs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entry_holds_options_and_a_throttle),
        cmocka_unit_test(extended_options_join_ours),
        cmocka_unit_test(bad_entries_are_explained),
        cmocka_unit_test(layout_has_an_image_for_each_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
