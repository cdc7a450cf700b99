/* A lesson claims a difference only if its rounds agree on it. */
#include "tests/support/testing.h"
#include "tools/program/lesson/sheet.h"

static struct formatted compared(const double rates[SHEET_ROUNDS])
{
    static const struct sheet_form form = {.varied = "case", .columns = {{"rate", "", DRAWN}}};
    struct sheet sheet = {.form = &form};
    for (size_t round = 0; round < SHEET_ROUNDS; round++) {
        sheet.row_count = 0;
        SHEET_ADD(&sheet, "one", rates[round]);
        SHEET_ADD(&sheet, "other", 100);
        sheet_end_round(&sheet);
    }
    return sheet_compare(&sheet, 0, 0, 1);
}

static void test_rounds_must_agree(void **state)
{
    (void)state;
    assert_string_equal(compared((double[]){300, 320, 340, 310, 330}).text, "3.2 times as fast as");
    assert_string_equal(compared((double[]){40, 38, 42, 39, 41}).text, "2.5 times slower than");
    assert_string_equal(compared((double[]){100, 101, 99, 100, 102}).text, "about as fast as");
    assert_string_equal(compared((double[]){38, 160, 170, 40, 165}).text,
                        "not clearly faster or slower than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_rounds_must_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
