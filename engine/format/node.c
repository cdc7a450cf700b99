#include "engine/format/node.h"

hail_bytes node_key(const struct node *node, uint32_t index, uint8_t *buffer)
{
    hail_bytes key = node_next_key(node, index, buffer);
    const uint16_t *codes = node_codes(node);
    size_t missing = code_shared_bytes(codes[index]);
    while (missing > 0 && index > 0) {
        size_t shared = code_shared_bytes(codes[--index]);
        if (shared < missing) {
            buffer[shared] = code_next_byte(codes[index]);
            memcpy(buffer + shared + 1, node_tail(node, index).data, missing - shared - 1);
            missing = shared;
        }
    }
    memcpy(buffer, node_low(node).data, missing);
    return key;
}

/* The part of a block that holds strings. */
struct heap {
    size_t start, end;
};

/* The size of the string at `offset`, or something beyond every limit if there is none. */
static size_t checked_size(const struct node *node, struct heap heap, uint16_t offset)
{
    if (offset < heap.start || offset >= heap.end)
        return HAIL_MAX_BLOCK_BYTES;
    hail_bytes string = node_string(node, offset);
    size_t end = (size_t)((const uint8_t *)string.data - (const uint8_t *)node) + string.size;
    return end <= heap.end ? string.size : HAIL_MAX_BLOCK_BYTES;
}

static bool reference_is_well_formed(const struct node *node, struct heap heap, uint32_t index,
                                     uint32_t block_bytes)
{
    uint16_t offset = node_references(node)[index].value & ~LARGE_VALUE_FLAG;
    if (node->block.level > 0 || checked_size(node, heap, offset) != sizeof(struct large_value))
        return false;
    uint32_t size = node_large_value(node, index).size;
    return value_is_large(size, block_bytes) && size <= HAIL_MAX_LARGE_VALUE_BYTES;
}

static bool entries_are_well_formed(const struct node *node, struct heap heap, uint32_t block_bytes)
{
    const uint16_t *codes = node_codes(node);
    const struct references *references = node_references(node);
    bool is_leaf = node->block.level == 0;
    size_t least_value = is_leaf ? 0 : sizeof(uint32_t);
    size_t most_value = is_leaf ? HAIL_MAX_VALUE_BYTES(block_bytes) : sizeof(uint32_t);
    size_t key_bytes = node->low_bytes;
    bool sound = true;
    for (uint32_t i = 0; i < node->count; i++) {
        size_t shared = code_shared_bytes(codes[i]);
        sound &= shared <= key_bytes;
        key_bytes = shared + 1 + checked_size(node, heap, references[i].tail);
        size_t value_bytes = checked_size(node, heap, references[i].value);
        sound &= key_bytes <= node->longest_key;
        if (value_bytes - least_value > most_value - least_value)
            sound &= node_value_is_large(node, i) &&
                     reference_is_well_formed(node, heap, i, block_bytes);
    }
    return sound;
}

bool node_is_well_formed(const struct node *node, uint32_t block_bytes)
{
    const struct block *block = &node->block;
    if (block->kind == BLOCK_OVERFLOW)
        return block->front_bytes > sizeof(struct overflow) && block->back_bytes == 0;
    if (block->front_bytes < sizeof *node ||
        block->front_bytes != node_codes_offset(node) + (size_t)node->count * ENTRY_BYTES)
        return false;
    if (block->kind == BLOCK_FREE)
        return block->front_bytes == sizeof *node;

    struct heap heap = {block_bytes - block->back_bytes,
                        block_bytes - node_dictionary_bytes(block_bytes)};
    return block->kind == BLOCK_NODE && block->level < HAIL_MAX_DEPTH && heap.start <= heap.end &&
           node->longest_key <= HAIL_MAX_KEY_BYTES(block_bytes) &&
           node->low_bytes <= node->longest_key && node->high_bytes <= node->longest_key &&
           node_room(node, block_bytes) >= 0 && entries_are_well_formed(node, heap, block_bytes);
}
