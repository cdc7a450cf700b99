#include "engine/tree/edit.h"

#include "engine/tree/search.h"
#include "engine/tree/strings.h"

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

static void insert_entry(struct node *node, uint32_t block_bytes, const struct place *place,
                         hail_bytes key, hail_bytes value)
{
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
    set_key(node, block_bytes, index, place->shared_with_previous,
            bytes_from(key, place->shared_with_previous));
    node_references(node)[index].value = string_intern(node, block_bytes, value);
    node->longest_key = (uint16_t)max_u64(node->longest_key, key.size);
    node->block.appends = at_end ? (uint8_t)min_u64(node->block.appends + 1U, UINT8_MAX) : 0;
}

static bool can_overwrite(const struct node *node, uint32_t index, hail_bytes value)
{
    return value.size > MAX_SHARED_STRING_BYTES && node_value(node, index).size == value.size;
}

static void replace_value(struct node *node, uint32_t block_bytes, uint32_t index, hail_bytes value)
{
    if (can_overwrite(node, index, value))
        memcpy((void *)node_value(node, index).data, value.data, value.size);
    else
        node_references(node)[index].value = string_intern(node, block_bytes, value);
}

static void remove_entry(hail_db *db, struct node *node, uint32_t index, hail_bytes key)
{
    const uint16_t *codes = node_codes(node);
    uint32_t shared = code_shared_bytes(codes[index]);
    if (index + 1 < node->count && code_shared_bytes(codes[index + 1]) > shared) {
        /* The next key borrows bytes from this one, and must now spell them out. */
        uint8_t *buffer = scratch(db, SCRATCH_TAIL);
        copy_bytes(buffer, key);
        hail_bytes next = node_next_key(node, index + 1, buffer);
        set_key(node, db->block_bytes, index + 1, shared, bytes_from(next, shared));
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
        return can_overwrite(node, place->index, update->value) ? 0
                                                                : string_bytes(update->value.size);
    return need_of_insert(node, update->body.size, place->shared_with_previous, update);
}

size_t node_need_anywhere(const struct node *node, size_t longest_key, const struct record *update)
{
    return need_of_insert(node, longest_key, 0, update);
}

void node_apply(hail_db *db, struct node *node, const struct place *place,
                const struct record *update)
{
    if (update->type == RECORD_PUT && place->found)
        replace_value(node, db->block_bytes, place->index, update->value);
    else if (update->type == RECORD_PUT)
        insert_entry(node, db->block_bytes, place, update->body, update->value);
    else if (place->found)
        remove_entry(db, node, place->index, update->body);
}

bool node_try_apply(hail_db *db, struct node *node, const struct record *update)
{
    struct place place;
    if (!node_search(node, update->body, db->vectors, &place) ||
        (int64_t)node_need(node, &place, update) > node_room(node, db->block_bytes))
        return false;
    node_apply(db, node, &place, update);
    return true;
}

/* Copies each string once, however many entries use it. 0 if there is no room. */
static uint16_t move_string(hail_db *db, struct node *to, const struct node *from, uint16_t offset)
{
    uint16_t *moved = &db->string_moves[offset];
    if (*moved == 0) {
        hail_bytes string = node_string(from, offset);
        if (block_used_bytes(&to->block) + string_bytes(string.size) <= db->block_bytes)
            *moved = string_add(to, db->block_bytes, string);
    }
    return *moved;
}

/* The first key of a slice has a new predecessor: the low fence. */
static bool copy_first_key(hail_db *db, struct node *to, struct slice from)
{
    hail_bytes key = node_key(from.node, from.first, scratch(db, SCRATCH_TAIL));
    uint32_t shared = (uint32_t)min_u64(common_prefix(from.low, key), MAX_SHARED_BYTES);
    if (shared == code_shared_bytes(node_codes(to)[0])) {
        node_references(to)[0].tail =
            move_string(db, to, from.node, node_references(from.node)[from.first].tail);
        return node_references(to)[0].tail != 0;
    }
    if (shared == key.size ||
        block_used_bytes(&to->block) + string_bytes(key.size - shared) > db->block_bytes)
        return false;
    node_codes(to)[0] = make_code(shared, byte_at(key, shared));
    node_references(to)[0].tail = string_add(to, db->block_bytes, bytes_from(key, shared + 1));
    return true;
}

bool node_copy(hail_db *db, struct node *to, struct slice from)
{
    const uint32_t block_bytes = db->block_bytes;
    const struct node *old = from.node;
    uint32_t count = from.end - from.first;
    node_format(to, block_bytes, old->block.level, from.low, from.high);
    if (block_used_bytes(&to->block) + count * ENTRY_BYTES > block_bytes)
        return false;
    to->link =
        from.end < old->count && old->block.level > 0 ? node_child(old, from.end) : old->link;
    to->block.appends = from.end == old->count ? old->block.appends : 0;
    to->count = (uint16_t)count;
    to->block.front_bytes += (uint16_t)(count * ENTRY_BYTES);
    const uint16_t *codes = node_codes(old) + from.first;
    memcpy(node_codes(to), codes, count * sizeof *codes);

    memset(db->string_moves, 0, block_bytes * sizeof *db->string_moves);
    bool fits = count == 0 || copy_first_key(db, to, from);
    const struct references *old_references = node_references(old) + from.first;
    struct references *references = node_references(to);
    size_t longest_key = to->longest_key;
    for (uint32_t i = 0; i < count && fits; i++) {
        if (i > 0)
            references[i].tail = move_string(db, to, old, old_references[i].tail);
        references[i].value = move_string(db, to, old, old_references[i].value);
        fits = references[i].tail != 0 && references[i].value != 0;
        longest_key = max_u64(longest_key, code_shared_bytes(codes[i]) + 1 +
                                               node_string(old, old_references[i].tail).size);
    }
    to->longest_key = (uint16_t)longest_key;
    dictionary_copy(to, old, block_bytes, db->string_moves);
    return fits && node_room(to, block_bytes) >= 0;
}
