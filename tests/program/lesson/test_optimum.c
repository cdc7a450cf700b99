/* Belady's rule, against a textbook's example and against trying every choice. */
#include "tests/support/testing.h"
#include "tools/program/lesson/optimum.h"
#include "workloads/support/random.h"

enum {
    BLOCKS = 5,
    USES = 12
};

static void test_the_string_of_beladys_anomaly(void **state)
{
    (void)state;
    const uint32_t uses[] = {1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5};
    assert_int_equal(optimum_misses(uses, 12, 3), 7);
    assert_int_equal(optimum_misses(uses, 12, 4), 6);
    assert_int_equal(optimum_misses(uses, 0, 4), 0);
}

/* For each set of blocks that the pool could hold, the fewest misses that lead there. */
static uint64_t fewest_by_search(const uint32_t *uses, int frames)
{
    uint64_t fewest[1 << BLOCKS];
    for (unsigned held = 0; held < 1U << BLOCKS; held++)
        fewest[held] = held ? USES + 1 : 0;
    for (size_t i = 0; i < USES; i++) {
        unsigned wanted = 1U << (uses[i] - 1);
        uint64_t next[1 << BLOCKS];
        for (unsigned now = 0; now < 1U << BLOCKS; now++) {
            next[now] = USES + 1;
            for (unsigned was = 0; was < 1U << BLOCKS; was++) {
                if ((now & wanted) && !(now & ~(was | wanted)) && __builtin_popcount(now) <= frames)
                    next[now] = MIN(next[now], fewest[was] + !(was & wanted));
            }
        }
        memcpy(fewest, next, sizeof next);
    }
    uint64_t best = USES;
    for (unsigned held = 0; held < 1U << BLOCKS; held++)
        best = MIN(best, fewest[held]);
    return best;
}

static void test_no_choice_of_victims_does_better(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct random random = random_seeded(seed, 0);
        uint32_t uses[USES];
        for (size_t i = 0; i < USES; i++)
            uses[i] = 1 + (uint32_t)random_below(&random, BLOCKS);
        size_t frames = 1 + seed % 4;
        assert_int_equal(optimum_misses(uses, USES, frames), fewest_by_search(uses, (int)frames));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_string_of_beladys_anomaly),
                                       cmocka_unit_test(test_no_choice_of_victims_does_better)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
