/* The extract text: round trips, typed variations, errors by line, and seeded fuzzing of the
 * parser. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/extracts/native.h"
#include "workloads/support/random.h"
#include "workloads/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* The records that a text holds, written afresh, and then its error if it has one. Allocated. */
static char *reread(const char *text, size_t size)
{
    GString *out = g_string_new("");
    g_auto(extract_reader) reader = {.lines.in = fmemopen((void *)text, size, "r")};
    assert_non_null(reader.lines.in);
    struct failure why;
    while (extract_next(&reader, &why)) {
        native_write_field(out, reader.key->str, reader.key->len, true);
        native_write_field(g_string_append_c(out, '='), reader.value->str, reader.value->len, true);
        g_string_append_c(out, '\n');
    }
    if (reader.lines.has_failed)
        g_string_append_printf(out, "# line %" PRIu64 ": %s", reader.lines.number, why.text);
    assert_int_equal(fclose(reader.lines.in), 0);
    return g_string_free(out, false);
}

static void typed_variations_mean_the_same(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "hailstone extract 1\n\"a b\" = \"\\xfc\"\n27 = \"\"\nend\n",
        "\xef\xbb\xbfhailstone extract 1\r\n\r\n\"a b\" = \"\\xfc\"\r\n27 = \"\"\r\nend\r\n\r\n",
        "Hailstone Extract 1\r\"a b\"=\"\\xFC\"\r27=\"\"\rEND",
        "# by hand\n\t\"a b\"\xc2\xa0=\t\"\\xfc\"  # note\n \n27 = \"\"",
        "hailstone extract 1\n\"a b\"=\"\\xfc\"\nend\nhailstone extract 1\n27=\"\"\nend\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *records = reread(texts[i], strlen(texts[i]));
        assert_string_equal(records, "\"a b\"=\"\\xfc\"\n27=\"\"\n");
        free(records);
    }
}

static void errors_name_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1=2\r\n\r\n\"a=2\r\n", "line 3: the closing quote"},
        {"\"a\" \"b\"", "line 1: expected ="},
        {"\n\"a\" =", "line 2: expected a number"},
        {"1 = 2,000", "line 1: unexpected text"},
        {"\"\\q\" = 1", "line 1: unknown escape"},
        {"\"\\x4\" = 1", "line 1: unknown escape"},
        {"\"gr\xfcn\" = 1", "line 1: not UTF-8"},
        {"hailstone extract 2\nend", "line 1: the extract has a newer format"},
        {"hailstone extract 1\n1 = 2\n", "line 2: the extract was cut short"},
        {"hailstone extract 1\nhailstone extract 1\nend", "line 2: a new extract begins"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char *records = reread(cases[i][0], strlen(cases[i][0]));
        assert_contains(records, cases[i][1]);
        free(records);
    }
    char *records = reread("\xff\xfe\"\0a\0", 6);
    assert_contains(records, "UTF-16");
    free(records);
}

static void only_visible_text_is_left_unescaped(void **state)
{
    (void)state;
    /* A word, ESC, a C1 control, a direction override, an overlong form and a surrogate. */
    const char *text = "\"пять\\x1b\\xc2\\x9b\\xe2\\x80\\xae\\xc0\\xaf\\xed\\xa0\\x80\"=1\n";
    char *records = reread(text, strlen(text));
    assert_string_equal(records, text);
    free(records);
}

static void any_bytes_round_trip(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int round = 0; round < 5000; round++) {
        char bytes[64];
        size_t size = random_below(&random, sizeof bytes);
        random_fill(&random, bytes, size);

        g_autoptr(GString) text = g_string_new("");
        native_write_header(text);
        native_write_field(text, bytes, size / 2, false);
        native_write_field(g_string_append_c(text, '='), bytes + size / 2, size - size / 2, false);
        native_write_end(g_string_append_c(text, '\n'));

        g_auto(extract_reader) reader = {.lines.in = fmemopen(text->str, text->len, "r")};
        struct failure why;
        assert_succeeds(extract_next(&reader, &why));
        assert_int_equal(reader.key->len, size / 2);
        assert_int_equal(reader.value->len, size - size / 2);
        assert_memory_equal(reader.key->str, bytes, reader.key->len);
        assert_memory_equal(reader.value->str, bytes + size / 2, reader.value->len);
        assert_false(extract_next(&reader, &why) || reader.lines.has_failed);
        assert_int_equal(fclose(reader.lines.in), 0);
    }
}

/* Whatever the parser accepts from a damaged text must mean the same when written out again. */
static void fuzzed_text_is_refused_or_stable(void **state)
{
    (void)state;
    static const char seed[] = "\xef\xbb\xbfhailstone extract 1\r\n\"a\\x00\\\"\" = \"ஒன்பது\\n\"\n"
                               "27=111 # c\n\"\\\\\" = \"\"\nend\n";
    static const char likely[] = "\"\\x=#\r\n 09\xc2\xe0\xf0\x80";
    struct random random = random_seeded(2, 0);
    int refused = 0;
    enum {
        ROUNDS = 20000
    };
    for (int round = 0; round < ROUNDS; round++) {
        char text[sizeof seed];
        memcpy(text, seed, sizeof seed);
        size_t size = round % 4 ? sizeof seed - 1 : 1 + random_below(&random, sizeof seed - 1);
        for (uint64_t edits = 1 + random_below(&random, 3); edits > 0; edits--) {
            char *at = &text[random_below(&random, size)];
            if (round % 2)
                *at = likely[random_below(&random, sizeof likely)];
            else
                random_fill(&random, at, 1);
        }

        char *first = reread(text, size);
        char *error = strstr(first, "# line ");
        refused += error != NULL;
        if (error)
            *error = '\0';
        char *padded = g_strdup_printf("%s\n", first);
        char *second = reread(padded, strlen(padded));
        assert_string_equal(second, first);
        free(first);
        free(padded);
        free(second);
    }
    assert_in_range(refused, ROUNDS / 2, ROUNDS - ROUNDS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_variations_mean_the_same),
        cmocka_unit_test(errors_name_their_line),
        cmocka_unit_test(only_visible_text_is_left_unescaped),
        cmocka_unit_test(any_bytes_round_trip),
        cmocka_unit_test(fuzzed_text_is_refused_or_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
