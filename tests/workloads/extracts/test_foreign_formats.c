/* Globals' order, and the readers of ZWR, GO and mdb_dump. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/extracts/native.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare(const GString *a, const GString *b)
{
    int order = memcmp(a->str, b->str, MIN(a->len, b->len));
    return order ? order : (a->len > b->len) - (a->len < b->len);
}

static void byte_order_is_the_order_of_m(void **state)
{
    (void)state;
    static const char *const in_order[] = {"^%z",
                                           "^A",
                                           "^A(-100)",
                                           "^A(-10.01)",
                                           "^A(-10)",
                                           "^A(-10,1)",
                                           "^A(-9.99)",
                                           "^A(-.5)",
                                           "^A(-.05)",
                                           "^A(0)",
                                           "^A(0,0)",
                                           "^A(.0000000000000000000000000000000000000000001)",
                                           "^A(.1)",
                                           "^A(1)",
                                           "^A(1,\"x\")",
                                           "^A(1.01)",
                                           "^A(1.1)",
                                           "^A(2)",
                                           "^A(10)",
                                           "^A(1234567890123456780)",
                                           "^A(\"\")",
                                           "^A($C(0))",
                                           "^A($C(0),1)",
                                           "^A($C(0,0))",
                                           "^A($C(1))",
                                           "^A($C(2))",
                                           "^A(\"-0\")",
                                           "^A(\"0.5\")",
                                           "^A(\"01\")",
                                           "^A(\"1.0\")",
                                           "^A(\"1234567890123456789\")",
                                           "^A(\"a\"\"b\")",
                                           "^A($C(255))",
                                           "^A1",
                                           "^AB",
                                           "^a"};
    g_autoptr(GString) before = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(in_order); i++) {
        g_autoptr(GString) key = g_string_new("");
        g_autoptr(GString) text = g_string_new("");
        struct failure why;
        assert_succeeds(zwr_parse_key(in_order[i], ZWR_BYTES, key, &why));
        assert_true(compare(before, key) < 0);
        assert_true(zwr_write_reference(text, ZWR_BYTES, key->str, key->len));
        assert_string_equal(text->str, in_order[i]);
        g_string_append_len(g_string_truncate(before, 0), key->str, (gssize)key->len);
    }
}

/* Whatever bytes are taken for a global must come back as the same bytes. */
static void a_damaged_key_is_no_global_or_another(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    int globals = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) key = g_string_new("");
        g_autoptr(GString) text = g_string_new("");
        g_autoptr(GString) again = g_string_new("");
        struct failure why;
        assert_succeeds(zwr_parse_key("^A(-12.5,0,\"a\"_$C(0,1),.003,700)", ZWR_BYTES, key, &why));
        random_fill(&random, key->str + random_below(&random, key->len), 1);
        size_t size = round % 2 ? key->len : random_below(&random, key->len);
        g_autofree char *exact = g_memdup2(key->str, size + (size == 0));
        enum zwr_mode mode = (enum zwr_mode)random_below(&random, 2);
        if (!zwr_write_reference(text, mode, exact, size))
            continue;
        globals++;
        assert_succeeds(zwr_parse_key(text->str, mode, again, &why));
        assert_int_equal(compare(again, g_string_truncate(key, size)), 0);
    }
    assert_in_range(globals, 1000, 15000);
}

/* The records as ZWR, or else in our own format; and then the error, if there is one. */
static char *reread(const char *text, size_t size)
{
    GString *out = g_string_new("");
    g_auto(extract_reader) reader = {.lines.in = fmemopen((void *)text, size, "r")};
    struct failure why;
    while (extract_next(&reader, &why)) {
        if (!zwr_write_reference(out, ZWR_BYTES, reader.key->str, reader.key->len))
            native_write_field(out, reader.key->str, reader.key->len, false);
        zwr_write_string(g_string_append_c(out, '='), ZWR_BYTES, reader.value->str,
                         reader.value->len);
        g_string_append_c(out, '\n');
    }
    if (reader.lines.has_failed)
        g_string_append_printf(out, "\tline %" PRIu64 ": %s", reader.lines.number, why.text);
    assert_int_equal(fclose(reader.lines.in), 0);
    return g_string_free(out, false);
}

static const char *const samples[] = {
    "label\n1-JAN-2030 ZWR\n^A(1,\"x\")=\"7\"\n^B=\"\"\n^C=\"\xc3\xa9\"_$C(9)\n",
    "\xef\xbb\xbf^A\r\nZWR \r\n\r\n^A( \"1\" , \"x\" ) = 7 \r\n^B=\"\"\r\n^C=$c(195)_$CHAR(169,9)",
    "^A(1,\"x\")=7\r^B=\"\"\r^C=$ZCH(195,169,9)\r",
    "GT.M MUPIP EXTRACT UTF-8\ndate ZWR\n^A(1,\"x\")=7\n^B=\"\"\n^C=$C(233,9)\n",
    "label\ndate\n^A(1,\"x\")\n7\n^B\n\n^C\n\xc3\xa9\t\n\n\n",
    "label\r\ndate\r\n^A(1,\"x\")\r\n7\r\n^B\r\n\r\n^C\r\n\xc3\xa9\t\r\n",
    "VERSION=3\nformat=bytevalue\ntype=btree\nHEADER=END\n 5e4100ab0b00f07800\n 37\n 5e4200\n \n "
    "5E4300\n c3a909\nDATA=END\n",
    "VERSION=3\r\nformat=print\r\nHEADER=END\r\n ^A\\00\\ab\\0b\\00\\f0x\\00\r\n 7\r\n "
    "^B\\00\r\n\r\n ^C\\00\r\n \\c3\\a9\\09\r\nDATA=END\r\n\r\n",
};

static void all_these_hold_the_same(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *records = reread(samples[i], strlen(samples[i]));
        assert_string_equal(records, "^A(1,\"x\")=\"7\"\n^B=\"\"\n^C=\"\xc3\xa9\"_$C(9)\n");
    }
    static const char raw[] = "label\ndate\n^A\na\0b\r\n";
    g_autofree char *records = reread(raw, sizeof raw - 1);
    assert_string_equal(records, "^A=\"a\"_$C(0)_\"b\"_$C(13)\n");
}

static void errors_name_their_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"x\nZWR\n^A=\"open", "line 3: the closing quote"},
        {"x\nZWR\n^A=$C(300)", "ends in UTF-8"},
        {"x\nZWR\n^A(1=2", "expected , or )"},
        {"x\nZWR\n^A=1E3", "unexpected text"},
        {"x\nZWR\n^ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef=1", "at most 31"},
        {"x\ny\n^A\ntwo\nlines\n", "line 5: expected a global; if the value"},
        {"x\ny\n^A\n", "cut short"},
        {"VERSION=3\nHEADER=END\n 61\n 62\n", "DATA=END"},
        {"VERSION=3\ndupsort=1\nHEADER=END\n", "line 2: the database has several values"},
        {"VERSION=3\nHEADER=END\n 6\n 62\n", "hexadecimal"},
        {"VERSION=3\nHEADER=END\nDATA=END\nVERSION=3\n", "mdb_dump -s"},
        {"d\1GDS BINARY EXTRACT LEVEL 6", "a binary extract of GT.M"},
        {"\x1f\x8b\x08", "compressed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *records = reread(cases[i][0], strlen(cases[i][0]));
        assert_contains(records, cases[i][1]);
    }
}

static void fuzzed_text_is_refused_or_stable(void **state)
{
    (void)state;
    static const char likely[] = "\"^(),_$=\\\r\n -.09";
    struct random random = random_seeded(2, 0);
    int refused = 0;
    for (int round = 0; round < 16000; round++) {
        g_autofree char *text = g_strdup(samples[round % G_N_ELEMENTS(samples)]);
        size_t size = strlen(text);
        for (uint64_t edits = 1 + random_below(&random, 2); edits > 0; edits--) {
            char *at = &text[random_below(&random, size)];
            *at = (char)(random_below(&random, 2) ? likely[random_below(&random, sizeof likely)]
                                                  : (int)random_next(&random));
        }
        g_autofree char *first = reread(text, size);
        refused += strchr(first, '\t') != NULL;
        first[strcspn(first, "\t")] = '\0';
        if (*first == '^' && !strstr(first, "\n\"")) {
            g_autofree char *second = reread(first, strlen(first));
            assert_string_equal(second, first);
        }
    }
    assert_in_range(refused, 4000, 15000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_order_is_the_order_of_m),
        cmocka_unit_test(a_damaged_key_is_no_global_or_another),
        cmocka_unit_test(all_these_hold_the_same),
        cmocka_unit_test(errors_name_their_line_and_cause),
        cmocka_unit_test(fuzzed_text_is_refused_or_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
