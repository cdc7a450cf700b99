/* Study files, whole and damaged, as editors save them. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tools/program/study/study.h"
#include "workloads/support/json.h"

#include <stdlib.h>

static struct failure why;

static const char sample[] = "collatzbench study 1\n"
                             "title = Café pools   # a comment\n"
                             "\n"
                             "[options]\n"
                             "workers = 1,4\n"
                             "--fs \"/mnt/a #1\"\n"
                             "quiet\n"
                             "[ Full ]\n"
                             "Range: 1:40M\n"
                             "[published Seconds]\n"
                             "x = last\n"
                             "|     | 1M  | 10M    |\n"
                             "|-----|-----|--------|\n"
                             "| xfs | 0.5 | 41,087 |\n"
                             "| jfs | -   | 2\n"
                             "end\n";

static void expect_sample(const char *contents, size_t bytes)
{
    struct study study;
    assert_succeeds(study_parse("my.study", contents, bytes, &study, &why));
    json_t *about =
        json_loads("{\"title\": \"Café pools\", \"published\": [{\"title\": \"Seconds\","
                   "\"x\": \"last\", \"columns\": [\"1M\", \"10M\"], \"x_values\": [1e6, 1e7],"
                   "\"rows\": [{\"label\": \"xfs\", \"values\": [0.5, 41087.0]},"
                   "{\"label\": \"jfs\", \"values\": [null, 2.0]}]}]}",
                   0, NULL);
    assert_true(json_equal(study.about, about));
    json_decref(about);
    assert_int_equal(study.option_count, 4);
    assert_string_equal(study.options[0].word, "--workers=1,4");
    assert_string_equal(study.options[1].word, "--fs=/mnt/a #1");
    assert_string_equal(study.options[2].word, "--quiet");
    assert_string_equal(study.options[3].word, "--Range=1:40M");
    assert_int_equal(study.options[3].section, STUDY_FULL);
    assert_int_equal(study.options[3].line, 9);
    study_free(&study);
}

static char *with_line_ends(const char *start, const char *line_end)
{
    g_auto(GStrv) lines = g_strsplit(sample, "\n", -1);
    g_autofree char *joined = g_strjoinv(line_end, lines);
    return g_strconcat(start, joined, NULL);
}

static void reads_any_line_ends(void **state)
{
    (void)state;
    static const char *const forms[][2] = {
        {"", "\n"}, {"\xef\xbb\xbf", "\r\n"}, {"", "\r"}, {"", " \t\r\r\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        char *text = with_line_ends(forms[i][0], forms[i][1]);
        expect_sample(text, strlen(text));
        free(text);
    }
}

static void reads_no_break_spaces(void **state)
{
    (void)state;
    size_t at = (size_t)(strstr(sample, " = 1,4") - sample);
    char *text = g_strdup_printf("%.*s\xc2\xa0%s", (int)at, sample, sample + at + 1);
    expect_sample(text, strlen(text));
    free(text);
}

static void reads_windows_encodings(void **state)
{
    (void)state;
    char *narrow = with_line_ends("", "\r\n");
    size_t accent = strcspn(narrow, "é");
    narrow[accent] = '\xe9';
    memmove(narrow + accent + 1, narrow + accent + 2, strlen(narrow + accent + 1));
    size_t length = strlen(narrow);
    expect_sample(narrow, length);

    for (size_t low = 0; low < 2; low++) {
        char *wide = g_malloc0_n(length + 1, 2);
        wide[low] = '\xff';
        wide[1 - low] = '\xfe';
        for (size_t i = 0; i < length; i++)
            wide[2 + 2 * i + low] = narrow[i];
        expect_sample(wide, 2 * length + 2);
        free(wide);
    }
    free(narrow);
}

static void expect_refusal(const char *contents, size_t bytes, const char *message)
{
    struct study study;
    assert_false(study_parse("my.study", contents, bytes, &study, &why));
    assert_contains(why.text, message);
    study_free(&study);
}

static void every_truncation_is_refused_at_its_line(void **state)
{
    (void)state;
    unsigned line = 1;
    for (size_t bytes = 0; bytes < strlen(sample) - 1; bytes++) {
        line += bytes >= 2 && sample[bytes - 2] == '\n';
        char *place = g_strdup_printf("my.study:%u: ", line);
        expect_refusal(sample, bytes, place);
        free(place);
    }
    expect_sample(sample, strlen(sample) - 1);
}

static void a_question_names_options_as_results_do(void **state)
{
    (void)state;
    static const char text[] = "collatzbench study 1\n[Answer Does it pay? ]\nASK: Effect\n"
                               "of = --buffers\neach = mkfs\n"
                               "where = range = 1:1,000, clients=4\nwhere = fs=ext3:data=journal\n"
                               "end\n";
    struct study study;
    assert_succeeds(study_parse("my.study", text, strlen(text), &study, &why));
    json_auto_t *questions =
        json_pack("[{ss ss s{sss[s]} s{sss[s]} s[{sssss[s]}{sssss[s]}{sssss[s]}]}]", "question",
                  "Does it pay?", "ask", "effect", "of", "option", "buffers", "keys",
                  "buffers_bytes", "each", "option", "mkfs", "keys", "fs", "where", "option",
                  "range", "value", "1:1,000", "keys", "range", "option", "clients", "value", "4",
                  "keys", "workers", "option", "fs", "value", "ext3:data=journal", "keys", "fs");
    assert_true(json_equal(json_object_get(study.about, "questions"), questions));
    study_free(&study);
}

static void mistakes_are_named(void **state)
{
    (void)state;
#define START "collatzbench study 1\n"
    static const char *const cases[][2] = {
        {"# mine\ncollatzbench study 2\n[new]\n", "my.study:2: this study has format 2"},
        {"{\"schema\": 1}\n", "my.study:1: a study starts with"},
        {START "workers = 4\nend", "my.study:2: 'workers' does not belong here"},
        {START "title = a\ntitle = b\nend", "my.study:3: 'title' is given twice"},
        {START "[option]\nend", "my.study:2: [option] is none of"},
        {START "[options]\n| a | 1 |\nend", "my.study:3: a table goes under"},
        {START "[published T]\n| | a |\n| r | 1 | 2 |\nend", "my.study:4: this row has 2"},
        {START "[published T]\n| | a |\n| r | 1,5 |\nend", "my.study:4: "},
        {START "[published T]\nx = last\n| | a |\n| r | 1 |\nend", "my.study:2: in a table with"},
        {START "[published T]\nend", "my.study:2: this table needs"},
        {START "[answer]\nask = best\nend", "my.study:2: the question is missing"},
        {START "[answer Why?]\nend", "my.study:2: this answer needs"},
        {START "[answer Why?]\nask = why\nend", "my.study:3: 'why' is none of best"},
        {START "[answer Why?]\nask = effect\nend", "my.study:2: 'ask = effect' needs 'of"},
        {START "[answer Why?]\nask = best\nof = fs\nend", "my.study:2: 'ask = best' takes no"},
        {START "[answer Why?]\nof = synch-io\nend", "my.study:3: 'synch-io' is no option"},
        {START "[answer Why?]\neach = repeat\nend", "my.study:3: 'repeat' is no option"},
        {START "[answer Why?]\nwhere = workers\nend", "my.study:3: expected 'where"},
        {START "[answer Why?]\nworkers = 4\nend", "my.study:3: 'workers' is none of ask"},
        {START "end\nworkers = 4\n", "my.study:3: there is more"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    expect_refusal("\177ELF\2\1\1\0\0", 9, "my.study:1: this is not a text file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_any_line_ends),
        cmocka_unit_test(reads_no_break_spaces),
        cmocka_unit_test(reads_windows_encodings),
        cmocka_unit_test(every_truncation_is_refused_at_its_line),
        cmocka_unit_test(a_question_names_options_as_results_do),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
