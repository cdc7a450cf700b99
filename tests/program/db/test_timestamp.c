/* Times as `db journal` prints them and as people type them. Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "tools/program/db/timestamp.h"

#include <stdlib.h>
#include <time.h>

static void a_printed_time_reads_back_exactly(void **state)
{
    (void)state;
    const int64_t moment_ns = INT64_C(1000000000000000042);
    assert_string_equal(timestamp_format(moment_ns).text, "2001-09-09T01:46:40.000000042Z");
    struct failure why;
    int64_t parsed_ns = 0;
    assert_succeeds(timestamp_parse(timestamp_format(moment_ns).text, &parsed_ns, &why));
    assert_int_equal(parsed_ns, moment_ns);
}

static void zones_and_spellings_agree(void **state)
{
    (void)state;
    assert_int_equal(setenv("TZ", "EAST-3", 1), 0);
    tzset();
    static const char *const texts[] = {"2001-09-09T01:46Z", "2001-09-09 03:46:00+02:00",
                                        " 2001-09-08T20:46:00.0 -0500 ", "2001-09-09 04:46"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct failure why;
        int64_t parsed_ns = 0;
        assert_succeeds(timestamp_parse(texts[i], &parsed_ns, &why));
        assert_int_equal(parsed_ns, INT64_C(999999960000000000));
    }
}

static void nonsense_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "yesterday",
                                        "2001-09-09",
                                        "2001-02-30T00:00Z",
                                        "2001-09-09T01:46Zulu",
                                        "9999-01-01T00:00Z"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct failure why;
        int64_t parsed_ns = 0;
        assert_false(timestamp_parse(texts[i], &parsed_ns, &why));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_printed_time_reads_back_exactly),
        cmocka_unit_test(zones_and_spellings_agree),
        cmocka_unit_test(nonsense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
