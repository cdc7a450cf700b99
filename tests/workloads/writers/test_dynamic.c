/* Dynamic division hands out every record once, in batches that follow the writer's pace.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "workloads/support/clock.h"
#include "workloads/writers/dynamic.h"

enum {
    RECORD_BYTES = 8192,
    SMALLEST_BATCH = 64,
};

/* Claims as a writer whose last batch took a second, or no time at all. */
static uint64_t claim_after(struct dynamic_share *share, _Atomic uint64_t *claimed, uint64_t total,
                            bool slow)
{
    share->claimed_ns = clock_now_ns() - (slow ? NS_PER_S : 0);
    uint64_t batch = dynamic_claim(share, claimed, total, RECORD_BYTES);
    share->records_started += batch;
    return batch;
}

static void a_quick_writer_takes_more_and_nothing_is_left(void **state)
{
    (void)state;
    const uint64_t total = 1000003;
    _Atomic uint64_t claimed = 0;
    struct dynamic_share quick = {0};
    struct dynamic_share slow = {0};
    while (claim_after(&quick, &claimed, total, false) + claim_after(&slow, &claimed, total, true))
        assert_int_equal(slow.batch_records, SMALLEST_BATCH);
    assert_int_equal(quick.records_started + slow.records_started, total);
    assert_true(quick.records_started > 10 * slow.records_started);
    assert_int_equal(quick.batch_records, SMALLEST_BATCH); /* they taper off at the end */
}

static void batches_shrink_when_the_target_slows_down(void **state)
{
    (void)state;
    const uint64_t total = 1000000;
    _Atomic uint64_t claimed = 1000;
    struct dynamic_share share = {.batch_records = 256, .records_started = 1000};
    assert_int_equal(claim_after(&share, &claimed, total, true), 128);
    assert_int_equal(claim_after(&share, &claimed, total, true), SMALLEST_BATCH);
    assert_int_equal(claim_after(&share, &claimed, total, true), SMALLEST_BATCH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quick_writer_takes_more_and_nothing_is_left),
        cmocka_unit_test(batches_shrink_when_the_target_slows_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
