#include "engine/format/edit.h"

#include "engine/format/search.h"
#include "engine/format/strings.h"
#include "engine/os/shared_word.h"

void node_format(struct node *node, uint32_t block_bytes, uint8_t level, hail_bytes low,
                 hail_bytes high)
{
    *node = (struct node){
        .block = {.number = node->block.number,
                  .stamp = node->block.stamp,
                  .kind = BLOCK_NODE,
                  .level = level,
                  .back_bytes = (uint16_t)node_dictionary_bytes(block_bytes)},
        .low_bytes = (uint16_t)low.size,
        .high_bytes = (uint16_t)high.size,
        .longest_key = (uint16_t)max_u64(low.size, high.size),
    };
    *copy_bytes(copy_bytes((uint8_t *)(node + 1), low), high) = 0;
    node->block.front_bytes = (uint16_t)node_codes_offset(node);
    dictionary_clear(node, block_bytes);
}

void node_format_free(struct node *node, uint32_t next_free)
{
    *node = (struct node){.block = {.number = node->block.number,
                                    .stamp = node->block.stamp,
                                    .kind = BLOCK_FREE,
                                    .front_bytes = sizeof *node},
                          .link = next_free};
}

/* The references follow the codes, so they all move when the count changes. */
static void open_entry(struct node *node, uint32_t index)
{
    uint16_t *codes = node_codes(node);
    struct references *references = node_references(node);
    size_t after = node->count - index;
    memmove((uint8_t *)(references + index) + ENTRY_BYTES, references + index,
            after * sizeof *references);
    SHARED_STEP();
    memmove(codes + index + 1, codes + index, after * sizeof *codes + index * sizeof *references);
    node->count++;
    node->block.front_bytes += ENTRY_BYTES;
}

static void close_entry(struct node *node, uint32_t index)
{
    uint16_t *codes = node_codes(node);
    struct references *references = node_references(node);
    size_t after = node->count - index - 1;
    memmove(codes + index, codes + index + 1, after * sizeof *codes + index * sizeof *references);
    SHARED_STEP();
    memmove((uint8_t *)(references + index + 1) - ENTRY_BYTES, references + index + 1,
            after * sizeof *references);
    node->count--;
    node->block.front_bytes -= ENTRY_BYTES;
}

/* Codes an entry's key from `rest`: all that follows the `shared` bytes. */
static void set_key(struct node *node, uint32_t block_bytes, uint32_t index, uint32_t shared,
                    hail_bytes rest)
{
    node_codes(node)[index] = make_code(shared, byte_at(rest, 0));
    node_references(node)[index].tail = string_intern(node, block_bytes, bytes_from(rest, 1));
}

/* A reference is never shared, so that it can be overwritten. */
static uint16_t store_value(struct node *node, uint32_t block_bytes, const struct record *put)
{
    if (put->type == RECORD_PUT_REFERENCE)
        return string_add(node, block_bytes, put->value) | LARGE_VALUE_FLAG;
    return string_intern(node, block_bytes, put->value);
}

static void insert_entry(struct node *node, uint32_t block_bytes, const struct place *place,
                         const struct record *put)
{
    hail_bytes key = put->body;
    uint32_t index = place->index;
    bool at_end = index == node->count;
    if (!at_end) {
        /* The next key may have more in common with the new one than with its old neighbour. */
        uint32_t shared = code_shared_bytes(node_codes(node)[index]);
        if (place->shared_with_next > shared)
            set_key(node, block_bytes, index, place->shared_with_next,
                    bytes_from(node_tail(node, index), place->shared_with_next - shared - 1));
    }
    open_entry(node, index);
    SHARED_STEP();
    set_key(node, block_bytes, index, place->shared_with_previous,
            bytes_from(key, place->shared_with_previous));
    node_references(node)[index].value = store_value(node, block_bytes, put);
    node->longest_key = (uint16_t)max_u64(node->longest_key, key.size);
    node->block.appends = at_end ? (uint8_t)min_u64(node->block.appends + 1U, UINT8_MAX) : 0;
}

static bool can_overwrite(const struct node *node, uint32_t index, const struct record *put)
{
    if (put->type == RECORD_PUT_REFERENCE)
        return node_value_is_large(node, index);
    return put->value.size > MAX_SHARED_STRING_BYTES &&
           node_value(node, index).size == put->value.size;
}

static void replace_value(struct node *node, uint32_t block_bytes, uint32_t index,
                          const struct record *put)
{
    if (can_overwrite(node, index, put))
        memcpy((void *)node_value(node, index).data, put->value.data, put->value.size);
    else
        node_references(node)[index].value = store_value(node, block_bytes, put);
}

static void remove_entry(const struct editor *editor, struct node *node, uint32_t index,
                         hail_bytes key)
{
    const uint16_t *codes = node_codes(node);
    uint32_t shared = code_shared_bytes(codes[index]);
    if (index + 1 < node->count && code_shared_bytes(codes[index + 1]) > shared) {
        /* The next key borrows bytes from this one, and must now spell them out. */
        uint8_t *buffer = editor->key;
        copy_bytes(buffer, key);
        hail_bytes next = node_next_key(node, index + 1, buffer);
        set_key(node, editor->block_bytes, index + 1, shared, bytes_from(next, shared));
    }
    close_entry(node, index);
}

/* An entry, its two strings, a new tail for its neighbour, and a larger reserve for fences. */
static size_t need_of_insert(const struct node *node, size_t longest_key, size_t shared,
                             const struct record *update)
{
    longest_key = max_u64(longest_key, node->longest_key);
    return ENTRY_BYTES + 3 * STRING_HEAD_BYTES + (update->body.size - shared) + update->value.size +
           (longest_key - shared) + 2 * (longest_key - node->longest_key);
}

size_t node_need(const struct node *node, const struct place *place, const struct record *update)
{
    if (update->type == RECORD_DELETE)
        return place->found && place->index + 1 < node->count ? string_bytes(node->longest_key) : 0;
    if (place->found)
        return can_overwrite(node, place->index, update) ? 0 : string_bytes(update->value.size);
    return need_of_insert(node, update->body.size, place->shared_with_previous, update);
}

size_t node_need_anywhere(const struct node *node, size_t longest_key, const struct record *update)
{
    return need_of_insert(node, longest_key, 0, update);
}

void node_apply(const struct editor *editor, struct node *node, const struct place *place,
                const struct record *update)
{
    if (update->type != RECORD_DELETE && place->found)
        replace_value(node, editor->block_bytes, place->index, update);
    else if (update->type != RECORD_DELETE)
        insert_entry(node, editor->block_bytes, place, update);
    else if (place->found)
        remove_entry(editor, node, place->index, update->body);
}

bool node_try_apply(const struct editor *editor, struct node *node, const struct record *update)
{
    struct place place;
    if (!node_search(node, update->body, editor->vectors, &place) ||
        !node_has_room(node, editor->block_bytes, &place, update))
        return false;
    node_apply(editor, node, &place, update);
    return true;
}

/* Copies each string once, however many entries use it. 0 if there is no room. */
static uint16_t move_string(const struct editor *editor, struct node *to, const struct node *from,
                            uint16_t offset)
{
    uint16_t *moved = &editor->string_moves[offset];
    if (*moved == 0) {
        hail_bytes string = node_string(from, offset);
        if (block_used_bytes(&to->block) + string_bytes(string.size) <= editor->block_bytes)
            *moved = string_add(to, editor->block_bytes, string);
    }
    return *moved;
}

/* Gives entry `index` the old key `old_index`, which has a new predecessor. */
static bool recode_key(const struct editor *editor, struct node *to, uint32_t index,
                       const struct node *old, uint32_t old_index, uint32_t shared)
{
    if (shared == code_shared_bytes(node_codes(old)[old_index])) {
        node_references(to)[index].tail =
            move_string(editor, to, old, node_references(old)[old_index].tail);
        return node_references(to)[index].tail != 0;
    }
    hail_bytes key = node_key(old, old_index, editor->key);
    if (shared >= key.size ||
        block_used_bytes(&to->block) + string_bytes(key.size - shared - 1) > editor->block_bytes)
        return false;
    node_codes(to)[index] = make_code(shared, byte_at(key, shared));
    node_references(to)[index].tail =
        string_add(to, editor->block_bytes, bytes_from(key, shared + 1));
    return true;
}

/* Copies `count` neighbouring entries, the first of which shares `shared` with what it follows. */
static bool copy_entries(const struct editor *editor, struct node *to, uint32_t index,
                         const struct node *old, uint32_t old_index, uint32_t count,
                         uint32_t shared)
{
    const uint16_t *codes = node_codes(old) + old_index;
    const struct references *old_references = node_references(old) + old_index;
    struct references *references = node_references(to) + index;
    memcpy(node_codes(to) + index, codes, count * sizeof *codes);
    bool fits = count == 0 || recode_key(editor, to, index, old, old_index, shared);
    size_t longest_key = to->longest_key;
    for (uint32_t i = 0; i < count && fits; i++) {
        if (i > 0)
            references[i].tail = move_string(editor, to, old, old_references[i].tail);
        uint16_t flag = old_references[i].value & LARGE_VALUE_FLAG;
        uint16_t value = move_string(editor, to, old, old_references[i].value ^ flag);
        references[i].value = value | flag;
        fits = references[i].tail != 0 && value != 0;
        longest_key = max_u64(longest_key, code_shared_bytes(codes[i]) + 1 +
                                               node_string(old, old_references[i].tail).size);
    }
    to->longest_key = (uint16_t)longest_key;
    return fits;
}

/* A node with the slice's fences and link, and space for `count` entries that are not set yet. */
static bool begin_copy(const struct editor *editor, struct node *to, struct slice from,
                       uint32_t count)
{
    const struct node *old = from.node;
    node_format(to, editor->block_bytes, old->block.level, from.low, from.high);
    if (block_used_bytes(&to->block) + count * ENTRY_BYTES > editor->block_bytes)
        return false;
    to->link =
        from.end < old->count && old->block.level > 0 ? node_child(old, from.end) : old->link;
    to->block.appends = from.end == old->count ? old->block.appends : 0;
    to->count = (uint16_t)count;
    to->block.front_bytes += (uint16_t)(count * ENTRY_BYTES);
    memset(editor->string_moves, 0, editor->block_bytes * sizeof *editor->string_moves);
    return true;
}

static bool finish_copy(const struct editor *editor, struct node *to, const struct node *old)
{
    dictionary_copy(to, old, editor->block_bytes, editor->string_moves);
    return node_room(to, editor->block_bytes) >= 0;
}

bool node_copy(const struct editor *editor, struct node *to, struct slice from)
{
    uint32_t count = from.end - from.first;
    size_t shared =
        count > 0 ? common_prefix(from.low, node_key(from.node, from.first, editor->key)) : 0;
    return begin_copy(editor, to, from, count) &&
           copy_entries(editor, to, 0, from.node, from.first, count,
                        (uint32_t)min_u64(shared, MAX_SHARED_BYTES)) &&
           finish_copy(editor, to, from.node);
}

bool node_copy_without(const struct editor *editor, struct node *to, const struct node *from,
                       uint32_t index)
{
    const uint16_t *codes = node_codes(from);
    uint32_t after = from->count - index - 1;
    /* Of three keys in order, the outer two share the less of what each shares with the middle. */
    uint32_t shared =
        after > 0 ? code_shared_bytes((uint16_t)min_u64(codes[index], codes[index + 1])) : 0;
    return begin_copy(editor, to, whole_node(from), from->count - 1U) &&
           copy_entries(editor, to, 0, from, 0, index, code_shared_bytes(codes[0])) &&
           copy_entries(editor, to, index, from, index + 1, after, shared) &&
           finish_copy(editor, to, from);
}
