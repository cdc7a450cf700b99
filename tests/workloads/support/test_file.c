/* Files, subprocesses and text keep other people's data safe. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <stdlib.h>
#include <unistd.h>

static void expect_file(const char *path, const char *expected)
{
    struct failure why;
    char *text = file_read(path, NULL, &why);
    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
}

static void symlinks_are_never_followed(void **state)
{
    (void)state;
    struct failure why;
    assert_succeeds(directory_create("theirs", &why) && directory_create("ours/a/b", &why));
    assert_succeeds(file_replace("theirs/file", "precious", 8, &why));
    assert_int_equal(symlink("../theirs", "ours/directory"), 0);
    assert_int_equal(symlink("../theirs/file", "ours/file"), 0);

    assert_succeeds(file_replace("ours/file", "new", 3, &why));
    expect_file("ours/file", "new");
    assert_succeeds(directory_remove("ours", &why));
    assert_false(path_exists("ours"));
    expect_file("theirs/file", "precious");
}

static void failures_name_the_path_and_the_cause(void **state)
{
    (void)state;
    struct failure why;
    assert_false(file_replace("absent/file", "", 0, &why));
    assert_string_equal(why.text, "cannot write absent/file: No such file or directory");
    assert_null(file_read(".", NULL, &why));
    assert_string_equal(why.text, "cannot read .: Is a directory");
}

static void a_subprocess_gets_input_and_reports_its_end(void **state)
{
    (void)state;
    struct failure why;
    struct subprocess echo = {.arguments = ARGUMENTS("sh", "-c", "cat; echo $WORD >&2; exit 3"),
                              .environment = ARGUMENTS("WORD=two"),
                              .input = "one "};
    assert_false(subprocess_run(&echo, &why));
    assert_string_equal(why.text, "sh failed with status 3: one two");

    struct subprocess killed = {.arguments = ARGUMENTS("sh", "-c", "kill -9 $$")};
    assert_false(subprocess_run(&killed, &why));
    assert_int_equal(killed.exit_status, 137);

    assert_false(
        subprocess_run(&(struct subprocess){.arguments = ARGUMENTS("no-such-tool")}, &why));
    assert_string_equal(why.text, "no-such-tool is not installed");
}

static void quoted_text_is_one_word_to_a_shell(void **state)
{
    (void)state;
    struct failure why;
    const char *awkward = "a b:c,d'e\"f`g`$(h)\n-\\";
    char *quoted = text_shell_quoted(awkward), *script = g_strdup_printf("printf %%s %s", quoted);
    struct subprocess shell = {.arguments = ARGUMENTS("sh", "-c", script), .keep_output = true};
    assert_succeeds(subprocess_run(&shell, &why));
    assert_string_equal(shell.output, awkward);
    free(shell.output);
    free(script);
    free(quoted);
}

static void any_bytes_make_valid_json(void **state)
{
    (void)state;
    json_t *text = json_text("caf\xe9 \xe6\x8d\x8c \xe6\x8d");
    assert_string_equal(json_string_value(text), "caf\\xe9 \xe6\x8d\x8c \\xe6\\x8d");
    json_decref(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(symlinks_are_never_followed),
        scratch_test(failures_name_the_path_and_the_cause),
        cmocka_unit_test(a_subprocess_gets_input_and_reports_its_end),
        cmocka_unit_test(quoted_text_is_one_word_to_a_shell),
        cmocka_unit_test(any_bytes_make_valid_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
