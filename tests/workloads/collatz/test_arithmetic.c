/* Spelling, and the reference for a run's self-check. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/collatz/sequence.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"
#include "workloads/support/spelling.h"

#include <stdlib.h>

static const char *const words[] = {
    "zero",
    "eins",
    "deux",
    "tres",
    "quattro",
    "\xd0\xbf\xd1\x8f\xd1\x82\xd1\x8c",
    "\xd8\xb3\xd8\xaa\xd8\xa9",
    "\xe0\xa4\xb8\xe0\xa4\xbe\xe0\xa4\xa4",
    "\xe6\x8d\x8c",
    "\xe0\xae\x92\xe0\xae\xa9\xe0\xaf\x8d\xe0\xae\xaa\xe0\xae\xa4\xe0\xaf\x81",
};

static void expect_spelling(uint128 number)
{
    struct formatted decimal = format_uint128(number);
    g_autoptr(GString) expected = g_string_new(words[decimal.text[0] - '0']);
    char spelled[SPELLING_ROOM];
    for (const char *digit = decimal.text + 1; *digit; digit++)
        g_string_append_printf(expected, " %s", words[*digit - '0']);
    size_t bytes = spell_number(number, spelled);
    assert_int_equal(bytes, expected->len);
    assert_memory_equal(spelled, expected->str, bytes);
    uint128 back = 0;
    assert_true(unspell_number(spelled, bytes, &back) && back == number);
}

static void numbers_of_every_width_are_spelled_digit_by_digit(void **state)
{
    (void)state;
    for (unsigned small = 0; small <= 1100; small++)
        expect_spelling(small);
    uint128 nines = 0;
    for (int digits = 1; digits <= 38; digits++)
        expect_spelling(nines = nines * 10 + 9);
    expect_spelling(~(uint128)0);
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 2000; i++) {
        uint128 wide;
        random_fill(&random, &wide, sizeof wide);
        expect_spelling(wide >> (i % 128));
    }
}

static void other_bytes_are_not_numbers(void **state)
{
    (void)state;
    uint128 number;
    for (const char *const *text = ARGUMENTS("", "ein", "eins ", " eins", "eins  deux", "einsdeux",
                                             "zero eins", "Eins", "quattr", "#counter");
         *text; text++)
        assert_false(unspell_number(*text, strlen(*text), &number));
    char spelled[SPELLING_ROOM + 8];
    size_t bytes = spell_number(~(uint128)0, spelled);
    memcpy(spelled + bytes - strlen(words[5]), words[6], strlen(words[6]) + 1); /* one more */
    assert_false(unspell_number(spelled, strlen(spelled), &number));
}

static void the_reference_gives_the_known_answers(void **state)
{
    (void)state;
    struct failure why;
    char *table = file_read(SOURCE_DIRECTORY "/tests/workloads/collatz/answers.tsv", NULL, &why);
    assert_non_null(table);
    g_auto(GStrv) lines = text_split(table, '\n');
    size_t checked = 0;
    for (size_t i = 1; lines[i]; i++) {
        struct range range;
        struct answer answer;
        g_auto(GStrv) cells = text_split(lines[i], '\t');
        if (g_strv_length(cells) > 4 && parse_count(cells[0], &range.first, &why) &&
            parse_count(cells[1], &range.last, &why) && range.last - range.first < 10000000) {
            assert_succeeds(sequence_answer(range, &answer, &why));
            assert_string_equal(format_uint128(answer.longest).text, cells[2]);
            assert_string_equal(format_uint128(answer.longest_start).text, cells[3]);
            assert_string_equal(format_uint128(answer.highest).text, cells[4]);
            checked++;
        }
    }
    assert_int_equal(checked, 11);
    free(table);
}

static void overflow_is_detected_at_the_edge(void **state)
{
    (void)state;
    uint128 third = ~(uint128)0 / 3, fits = third - 2, even = ~(uint128)0 - 1;
    assert_true(sequence_step(&fits));
    assert_true(sequence_step(&even));
    assert_false(sequence_step(&third));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_width_are_spelled_digit_by_digit),
        cmocka_unit_test(other_bytes_are_not_numbers),
        cmocka_unit_test(the_reference_gives_the_known_answers),
        cmocka_unit_test(overflow_is_detected_at_the_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
