/* A transaction's write set alone. Also runs under the sanitizers. */
#include "engine/txn/write_set.h"
#include "tests/engine/support/harness.h"

enum {
    KEY_BITS = 16,
    KEYS = 1 << KEY_BITS
};

static uint32_t height_below(const struct write_set *set, uint32_t number)
{
    if (number == 0)
        return 0;
    const struct write_entry *entry = (const struct write_entry *)set->entries.data + (number - 1);
    return 1 + (uint32_t)max_u64(height_below(set, entry->children[0]),
                                 height_below(set, entry->children[1]));
}

/* Each step visits every key once: rising, falling, and scattered in two ways. */
static void any_order_gives_sorted_records_and_a_logarithmic_search(void **state)
{
    (void)state;
    static const uint32_t steps[] = {1, KEYS - 1, KEYS / 2 + 1, 40503};
    hail_options options = hail_default_options();
    struct os os;
    os_init(&os, &options);
    struct write_set set = {0};
    for (size_t order = 0; order < G_N_ELEMENTS(steps); order++) {
        write_set_clear(&set);
        for (uint32_t turn = 0; turn < 2 * KEYS; turn++) {
            uint16_t key = __builtin_bswap16((uint16_t)(turn * steps[order]));
            struct record put = {RECORD_PUT, {&key, sizeof key}, {"second", turn < KEYS ? 0 : 6}};
            assert_code(write_set_add(&os, &set, &put, SIZE_MAX), HAIL_OK);
        }
        assert_in_range(height_below(&set, set.root), KEY_BITS, 4 * KEY_BITS);

        hail_bytes body;
        struct record record;
        uint32_t count = 0;
        assert_code(write_set_encode(&os, &set, &body), HAIL_OK);
        for (; record_take(&body, &record); count++) {
            assert_int_equal(byte_at(record.body, 0) << 8 | byte_at(record.body, 1), count);
            assert_int_equal(compare_bytes(record.value, bytes_of("second")), 0);
        }
        assert_int_equal(count, KEYS);
    }
    write_set_free(&os, &set);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_gives_sorted_records_and_a_logarithmic_search),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
