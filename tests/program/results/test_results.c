/* Saving, loading and merging result files. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/results/cases.h"
#include "tools/program/results/field.h"
#include "tools/program/results/results.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/random.h"

#include <stdlib.h>

static const char small_file[] =
    "{\n"
    "  \"schema\": 1,\n"
    "  \"runs\": [\n"
    "    {\"workload\": \"io\", \"status\": \"ok\", \"note\": \"]}\"},\n"
    "    {\"workload\": \"collatz\",\n"
    "     \"status\": \"ok\",\n"
    "     \"first\": 1, \"last\": 10,\n"
    "     \"elapsed_s\": 1.5}\n"
    "  ]\n"
    "}\n";

static json_t *load_bytes(const void *bytes, size_t count, struct failure *why)
{
    FILE *file = fopen("given.json", "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
    return results_load("given.json", why);
}

static void save_as(json_t *results, const char *directory)
{
    struct failure why;
    assert_succeeds(directory_create(directory, &why));
    assert_succeeds(results_save(results, directory, &why));
    json_decref(results);
}

static void what_is_saved_is_loaded(void **state)
{
    (void)state;
    struct failure why;
    json_t *results = made_up_results();
    safety_judge(made_up_run(results, "a b:c,d'e\"f\n`x`", 1000, 2.5));
    save_as(json_incref(results), "saved");
    json_t *loaded = results_load("saved", &why);
    assert_true(json_equal(field(loaded, "runs"), field(results, "runs")));
    json_decref(loaded);
    json_decref(results);
}

static void csv_keeps_text_as_text(void **state)
{
    (void)state;
    struct failure why;
    json_t *results = made_up_results();
    made_up_run(results, "=a,\"b\"\nc", 1000, 2.5);
    made_up_io_run(results, "xfs", 1, 1024);
    save_as(results, ".");
    char *csv = file_read("results.csv", NULL, &why);
    assert_contains(csv,
                    "workload,engine,repeat,status,error,verified,crash_safe,fs.path,fs.type,");
    assert_contains(csv, "\ncollatz,hailstone,,ok,,true,,\"/mnt/=a,\"\"b\"\"\nc\","
                         "\"'=a,\"\"b\"\"\nc\",1,1000,178,871,36893488147419103232,,,2.5,0,1200,");
    assert_contains(csv, ",metrics.read.throughput (B/s),");
    assert_contains(csv, ",1024,1500,2048,1500\n");
    free(csv);
}

static void windows_files_read_the_same(void **state)
{
    (void)state;
    struct failure why;
    json_t *expected = load_bytes(small_file, strlen(small_file), &why);
    assert_non_null(expected);

    g_autoptr(GString) crlf = g_string_new("\xEF\xBB\xBF");
    for (const char *c = small_file; *c; c++)
        g_string_append_printf(crlf, "%s%c", *c == '\n' ? "\r" : "", *c);
    unsigned char little[2 * sizeof small_file] = {0xFF, 0xFE};
    unsigned char big[2 * sizeof small_file] = {0xFE, 0xFF};
    for (size_t i = 0; small_file[i]; i++)
        little[2 + 2 * i] = big[3 + 2 * i] = (unsigned char)small_file[i];

    json_t *variants[] = {
        load_bytes(crlf->str, crlf->len, &why), load_bytes(little, sizeof little, &why),
        load_bytes(little + 2, sizeof little - 2, &why), load_bytes(big, sizeof big, &why)};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        assert_true(json_equal(variants[i], expected));
        json_decref(variants[i]);
    }
    json_decref(expected);
}

static void every_truncation_is_refused_by_name_and_line(void **state)
{
    (void)state;
    struct failure why;
    int line = 1;
    for (size_t length = 0; length < strlen(small_file) - 1; length++) {
        assert_null(load_bytes(small_file, length, &why));
        char *expected = g_strdup_printf("given.json: line %d: the file %s", line,
                                         length ? "ends too early" : "is empty");
        assert_contains(why.text, expected);
        free(expected);
        line += small_file[length] == '\n';
    }
}

static void wrong_contents_are_refused_by_line(void **state)
{
    (void)state;
    static const char *const edits[][3] = {
        {"\"schema\": 1", "\"schema\": 2", "line 2: schema 2 is from a newer collatzbench"},
        {"\"schema\": 1", "\"scheme\": 1", "line 1: not a collatzbench result file"},
        {"1.5", "\"1,5\"", "line 8: \"elapsed_s\" must be a number"},
        {"1.5", "-1.5", "line 8: \"elapsed_s\" must be a number that is not negative"},
        {"1.5", "1,5", "line 8: not valid JSON"},
        {"1.5", "NaN", "line 8: not valid JSON"},
        {"1.5", "null", "line 5: this run has no \"elapsed_s\""},
        {"\"last\": 10", "\"last\": \"ten\"", "line 7: \"last\" must be a whole number"},
        {"collatz", "COLLATZ ", "line 5: \"workload\" must be a name in lower case"},
        {"\"last\"", "\"first\"", "line 7: not valid JSON: duplicate"},
        {"\"ok\",\n", "\"OK\",\n", "line 6: \"status\" must be ok"},
        {"]}", "caf\xE9", "line 4: the text is not UTF-8"},
        {"[\n", "[7,\n", "line 3: expected an object"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        struct failure why;
        const char *at = strstr(small_file, edits[i][0]);
        char *text = g_strdup_printf("%.*s%s%s", (int)(at - small_file), small_file, edits[i][1],
                                     at + strlen(edits[i][0]));
        assert_null(load_bytes(text, strlen(text), &why));
        assert_contains(why.text, edits[i][2]);
        free(text);
    }
}

/* Replaces one value, somewhere in the tree, by one of another kind or of an extreme size. */
static void damage(json_t *node, struct random *random)
{
    static const char *const values[] = {"null", "0",  "-1",   "1e308", "1e-308", "\"\"",
                                         "[]",   "{}", "true", "[{}]",  "[1]"};
    for (;;) {
        size_t size = json_is_array(node) ? json_array_size(node) : json_object_size(node);
        size_t place = (size_t)random_below(random, size);
        void *member = json_object_iter(node);
        for (size_t i = 0; i < place; i++)
            member = json_object_iter_next(node, member);
        json_t *child = member ? json_object_iter_value(member) : json_array_get(node, place);
        if (json_array_size(child) + json_object_size(child) > 0 && random_below(random, 4)) {
            node = child;
            continue;
        }
        json_t *value =
            json_loads(values[random_below(random, G_N_ELEMENTS(values))], JSON_DECODE_ANY, NULL);
        if (member)
            json_object_iter_set_new(node, member, value);
        else
            json_array_set_new(node, place, value);
        return;
    }
}

static void a_damaged_file_is_refused_or_shown_without_nan(void **state)
{
    (void)state;
    struct random random = random_seeded(7, 0);
    int accepted = 0;
    for (int trial = 0; trial < 400; trial++) {
        json_t *results = made_up_results();
        made_up_repeats(results, "ext4", 100, 1, 2);
        made_up_repeats(results, "xfs", 100, 2, 2);
        made_up_io_run(results, "xfs", 1, 1024);
        for (int i = 0; i < 3; i++)
            damage(field(results, "runs"), &random);

        struct failure why;
        char *text = json_dumps(results, 0);
        json_t *loaded = load_bytes(text, strlen(text), &why);
        if (loaded) {
            char *tables = made_up_tables(loaded, TABLE_TEXT);
            assert_null(strstr(tables, "nan"));
            assert_null(strstr(tables, "inf"));
            free(tables);
            accepted++;
        } else {
            assert_contains(why.text, "given.json: line 1: ");
        }
        json_decref(loaded);
        json_decref(results);
        free(text);
    }
    assert_in_range(accepted, 10, 390);
}

static void save_repeats(const char *directory, const char *host, const char *kernel,
                         double elapsed_s)
{
    json_t *results = made_up_results();
    json_set_text(field(results, "machine"), "hostname", host);
    json_set_text(field(results, "machine"), "kernel", kernel);
    made_up_repeats(results, "xfs", 1000, elapsed_s, 2);
    save_as(results, directory);
}

static void merging_pools_repeats_and_keeps_machines_apart(void **state)
{
    (void)state;
    save_repeats("monday", "alpha", "6.1", 1);
    save_repeats("tuesday", "alpha", "6.1", 2);
    save_repeats("upgraded", "alpha", "6.8", 3);
    save_repeats("elsewhere", "beta", "5.10", 4);

    struct failure why;
    json_t *merged = results_load_merged(
        ARGUMENTS("monday", "tuesday", "upgraded", "elsewhere", "./monday"), 5, &why);
    g_autoptr(GPtrArray) workloads = cases_by_workload(merged);
    struct cases cases = *(struct cases *)workloads->pdata[0];
    assert_int_equal(cases.count, 3);
    assert_string_equal(cases.items[0].label, "alpha 6.1");
    assert_string_equal(cases.items[1].label, "alpha 6.8");
    assert_string_equal(cases.items[2].label, "beta");
    assert_int_equal(json_array_size(cases.items[0].scored), 4);
    json_decref(merged);

    assert_null(results_load_merged(ARGUMENTS("monday", "missing"), 2, &why));
    assert_contains(why.text, "missing");
}

static void repeats_settle_once_they_are_many_and_close(void **state)
{
    (void)state;
    json_t *results = made_up_results();
    made_up_repeats(results, "xfs", 1000, 1, 5);
    assert_false(results_settled(results, 0.05));
    made_up_run(results, "xfs", 1000, 1);
    assert_true(results_settled(results, 0.05));
    assert_false(results_settled(results, 0.01));
    made_up_repeats(results, "ext4", 1000, 1, 3);
    made_up_repeats(results, "ext4", 1000, 2, 3);
    assert_false(results_settled(results, 0.05));
    json_decref(results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(what_is_saved_is_loaded),
        scratch_test(csv_keeps_text_as_text),
        scratch_test(windows_files_read_the_same),
        scratch_test(every_truncation_is_refused_by_name_and_line),
        scratch_test(wrong_contents_are_refused_by_line),
        scratch_test(a_damaged_file_is_refused_or_shown_without_nan),
        scratch_test(merging_pools_repeats_and_keeps_machines_apart),
        cmocka_unit_test(repeats_settle_once_they_are_many_and_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
