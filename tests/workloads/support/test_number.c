/* Numbers as people type and read them. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "workloads/support/number.h"

struct example {
    const char *text;
    uint64_t value;
};

typedef bool whole_parser(const char *text, uint64_t *value, struct failure *why);

static void expect_values(whole_parser *parse, const struct example *examples, size_t count)
{
    struct failure why;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        assert_succeeds(parse(examples[i].text, &value, &why));
        assert_int_equal(value, examples[i].value);
    }
}

static void expect_refusals(whole_parser *parse, const char *const *texts)
{
    for (; *texts; texts++) {
        struct failure why;
        uint64_t value;
        assert_false(parse(*texts, &value, &why));
        assert_contains(why.text, *texts);
    }
}

static void counts_are_decimal_and_exact(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"0", 0},
        {"40000000", 40000000},
        {"40,000,000", 40000000},
        {"40_000_000", 40000000},
        {"40 000 000", 40000000},
        {"40M", 40000000},
        {"40m", 40000000},
        {"4e7", 40000000},
        {"4E+7", 40000000},
        {"1.5k", 1500},
        {" 12\r\n", 12},
        {"\xc2\xa0"
         "7",
         7},
        {"9007199254740993", 9007199254740993},
        {"18446744073709551615", UINT64_MAX},
    };
    expect_values(parse_count, examples, G_N_ELEMENTS(examples));
    expect_refusals(parse_count,
                    ARGUMENTS("", "-1", "4x", "1.5", "1,5", "1,0000", "4KiB", "0x10", "1e", "1e-1",
                              "18446744073709551616", "1e999999999999999999999", "20000000P",
                              "340282366920938463463374607431768211457"));
}

static void sizes_are_binary(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"4096", 4096},       {"4k", 4096},    {"4KB", 4096},
        {"4KiB", 4096},       {"4 kib", 4096}, {"512B", 512},
        {"1.5G", 1610612736}, {"0.1k", 102},   {"2T", UINT64_C(1) << 41},
    };
    expect_values(parse_size, examples, G_N_ELEMENTS(examples));
    expect_refusals(parse_size, ARGUMENTS("", "4x", "-1", "k", "4iB", "1,5G", "1.5", "16384P"));
}

static void times_take_units(void **state)
{
    (void)state;
    static const struct example microseconds[] = {
        {"90", 90000000},  {"1.5s", 1500000},   {"200ms", 200000}, {"50us", 50},
        {"5m", 300000000}, {"2 H", 7200000000}, {".5", 500000}};
    struct failure why;
    double seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(microseconds); i++) {
        assert_succeeds(parse_seconds(microseconds[i].text, &seconds, &why));
        assert_int_equal((uint64_t)(seconds * 1e6 + 0.5), microseconds[i].value);
    }
    for (const char *const *text = ARGUMENTS("nan", "inf", "-1", "1,5", "1e30", "5x"); *text;
         text++)
        assert_false(parse_seconds(*text, &seconds, &why));
}

static void ranges_have_many_spellings(void **state)
{
    (void)state;
    struct failure why;
    struct range range;
    for (const char *const *text = ARGUMENTS("1:40000000", "1:40,000,000", "1:40_000_000", "1:40M",
                                             "1:4e7", "1..40M", "40M", "1-40M", " 1 : 40M ");
         *text; text++) {
        assert_succeeds(parse_range(*text, &range, &why));
        assert_int_equal(range.first, 1);
        assert_int_equal(range.last, 40000000);
    }
    for (const char *const *text =
             ARGUMENTS("", ":", "1:", ":5", "0:5", "-5", "1:2:3", "a:b", "1:10,1:20");
         *text; text++)
        assert_false(parse_range(*text, &range, &why));
    assert_false(parse_range("10:1", &range, &why));
    assert_contains(why.text, "reversed");
}

static void wide_numbers_round_trip(void **state)
{
    (void)state;
    struct failure why;
    uint128 value;
    const char *largest = "340282366920938463463374607431768211455";
    assert_succeeds(parse_uint128(largest, &value, &why));
    assert_string_equal(format_uint128(value).text, largest);
    assert_false(parse_uint128("340282366920938463463374607431768211456", &value, &why));
}

static void formats_round_into_the_next_unit(void **state)
{
    (void)state;
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(format_count(100).text, "100");
    assert_string_equal(format_brief(999999).text, "1M");
    assert_string_equal(format_brief(12345).text, "12.3k");
    assert_string_equal(format_size(256 * MIB).text, "256 MiB");
    assert_string_equal(format_size(1000 * KIB).text, "1000 KiB");
    assert_string_equal(format_seconds(0.0125).text, "12.5 ms");
    assert_string_equal(format_seconds(245).text, "4m 05s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_decimal_and_exact),
        cmocka_unit_test(sizes_are_binary),
        cmocka_unit_test(times_take_units),
        cmocka_unit_test(ranges_have_many_spellings),
        cmocka_unit_test(wide_numbers_round_trip),
        cmocka_unit_test(formats_round_into_the_next_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
