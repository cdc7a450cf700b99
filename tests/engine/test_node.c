/* One node alone, beside a sorted array. Also runs under the sanitizers. */
#include "engine/format/edit.h"
#include "engine/format/search.h"
#include "tests/engine/support/oracle.h"

enum {
    MAX_BYTES = HAIL_MAX_BLOCK_BYTES
};

static _Alignas(CACHE_LINE_BYTES) uint8_t memory[6][MAX_BYTES + OVERREAD_BYTES];
static uint16_t string_moves[MAX_BYTES];
static struct node *const node = (void *)memory[0], *const copy = (void *)memory[1];
static uint8_t *const key_text = memory[2], *const value_text = memory[3],
                      *const found_key = memory[4];

/* Few letters, so that keys share prefixes and strings recur; now and then a long common start. */
static hail_bytes draw_text(struct random *random, uint8_t *text, size_t least, size_t most)
{
    size_t size = least + random_below(random, random_below(random, 8) == 0 ? most - least + 1 : 6);
    size_t plain = random_below(random, 2) * random_below(random, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = i < plain ? 0xff : (uint8_t)(random_below(random, 3) * 0xff / 2);
    return (hail_bytes){text, size};
}

/* The node must hold the oracle's entries [first, end), but for the one at `missing`. */
static void assert_holds(const struct editor *editor, const struct node *subject,
                         const struct oracle *oracle, size_t first, size_t end, size_t missing)
{
    assert_true(node_is_well_formed(subject, editor->block_bytes));
    uint32_t index = 0;
    for (size_t i = first; i < end; i++) {
        const struct entry *entry = oracle_entry(oracle, i);
        hail_bytes key = {memcpy(key_text, entry->key.data, entry->key.size), entry->key.size};
        struct place place;
        assert_true(node_search(subject, key, editor->vectors, &place));
        assert_true(place.index == index && place.found == (i != missing));
        if (i == missing)
            continue;
        assert_int_equal(compare_bytes(node_key(subject, index, found_key), entry->key), 0);
        assert_int_equal(compare_bytes(node_value(subject, index++), entry->value), 0);
    }
    assert_int_equal(subject->count, index);
}

/* False once the node is too full for the update. */
static bool update_both(const struct editor *editor, struct oracle *oracle, struct random *random)
{
    struct record update = {
        random_below(random, 4) == 0 ? RECORD_DELETE : RECORD_PUT,
        draw_text(random, key_text, 1, HAIL_MAX_KEY_BYTES(editor->block_bytes)),
        draw_text(random, value_text, 0, HAIL_MAX_VALUE_BYTES(editor->block_bytes))};
    struct place place;
    assert_true(node_search(node, update.body, editor->vectors, &place));
    int64_t least_left =
        node_room(node, editor->block_bytes) - (int64_t)node_need(node, &place, &update);
    assert_int_equal(node_try_apply(editor, node, &update), least_left >= 0);
    if (least_left < 0)
        return false;
    assert_true(node_room(node, editor->block_bytes) >= least_left);
    if (update.type == RECORD_PUT)
        oracle_put(oracle, update.body, update.value);
    else
        assert_int_equal(oracle_delete(oracle, update.body), place.found);
    return true;
}

static void check_copies(const struct editor *editor, const struct oracle *oracle, uint32_t index)
{
    const uint32_t count = node->count;
    const hail_bytes none = {0}, separator = oracle_entry(oracle, index)->key;
    struct place place;
    assert_true(node_copy(editor, copy, (struct slice){node, 0, index + 1, none, separator}));
    assert_holds(editor, copy, oracle, 0, index + 1, SIZE_MAX);
    assert_true(node_copy(editor, copy, (struct slice){node, index + 1, count, separator, none}));
    assert_holds(editor, copy, oracle, index + 1, count, SIZE_MAX);
    hail_bytes fence = {memcpy(key_text, separator.data, separator.size), separator.size};
    assert_false(node_search(copy, fence, editor->vectors, &place));
    if (node_copy_without(editor, copy, node, index))
        assert_holds(editor, copy, oracle, 0, count, index);
    else /* only a key that must spell out more than before can make it larger */
        assert_true(code_shared_bytes(node_codes(node)[index + 1]) >
                    code_shared_bytes(node_codes(node)[index]));
}

static void a_full_node_holds_what_was_put_and_splits_anywhere(void **state)
{
    (void)state;
    FOR_SEEDS(seed, 600)
    {
        struct random random = random_seeded(seed, 0);
        struct editor editor = {HAIL_MIN_BLOCK_BYTES << seed % 6,
                                seed / 6 % 2 && search_has_vectors(), memory[5], string_moves};
        struct oracle *oracle = oracle_new(NULL);
        node_format(node, editor.block_bytes, 0, (hail_bytes){0}, (hail_bytes){0});
        while (update_both(&editor, oracle, &random))
            continue;
        assert_holds(&editor, node, oracle, 0, oracle_count(oracle), SIZE_MAX);
        for (int turn = 0; turn < 8 && node->count > 0; turn++)
            check_copies(&editor, oracle, (uint32_t)random_below(&random, node->count));

        block_pack(&copy->block, &node->block, editor.block_bytes);
        block_seal(&copy->block);
        assert_true(block_is_sound(&copy->block, 0, editor.block_bytes));
        memset(node, 0, editor.block_bytes);
        block_unpack(&node->block, &copy->block, editor.block_bytes);
        assert_holds(&editor, node, oracle, 0, oracle_count(oracle), SIZE_MAX);
        memory[1][random_below(&random, sizeof(uint64_t))] ^= 1;
        assert_false(block_is_sound(&copy->block, 0, editor.block_bytes));
        oracle_free(oracle);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_node_holds_what_was_put_and_splits_anywhere),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
