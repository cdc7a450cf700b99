#include "tools/program/lesson/film/scene.h"

#include "engine/sim/probe.h"

#include <glib.h>
#include <string.h>

enum {
    MOST_BLOCKS = 12
};

hail_options film_options(struct sim *sim)
{
    hail_options options = hail_default_options();
    options.system = sim_system(sim);
    options.manual_tick = true;
    options.block_bytes = FILM_BLOCK_BYTES;
    options.pool_bytes = (uint64_t)HAIL_MIN_POOL_BLOCKS * FILM_BLOCK_BYTES;
    options.journal_buffer_bytes = options.journal_switch_bytes = 64 * (uint64_t)FILM_BLOCK_BYTES;
    options.journal_zeroing = false;
    return options;
}

/* A value is shown without its padding. */
static json_t *text_of(hail_bytes bytes)
{
    size_t size = 0;
    while (size < bytes.size && g_ascii_isalnum(byte_at(bytes, size)))
        size++;
    return json_stringn(size > 0 ? bytes.data : "", size);
}

static json_t *describe_node(const struct node *node, bool is_dirty)
{
    json_t *block = json_pack("{sIsIsbs[]}", "number", (json_int_t)node->block.number, "stamp",
                              (json_int_t)node->block.stamp, "dirty", is_dirty, "entries");
    bool is_inner = node->block.level > 0;
    uint8_t key[FILM_BLOCK_BYTES];
    copy_bytes(key, node_low(node));
    for (uint32_t index = 0; index < node->count; index++) {
        json_t *entry = json_pack("[o]", text_of(node_next_key(node, index, key)));
        if (!is_inner)
            json_array_append_new(entry, text_of(node_value(node, index)));
        json_array_append_new(json_child_array(block, "entries"), entry);
    }
    for (uint32_t index = 0; is_inner && index <= node->count; index++)
        json_array_append_new(json_child_array(block, "children"),
                              json_integer(node_child(node, index)));
    return block;
}

static int add_record(void *records, const hail_record *record)
{
    static const char *const kinds[] = {[HAIL_RECORD_PUT] = "put",
                                        [HAIL_RECORD_DELETE] = "delete",
                                        [HAIL_RECORD_TRANSACTION] = "transaction",
                                        [HAIL_RECORD_BEFORE_IMAGE] = "image",
                                        [HAIL_RECORD_EPOCH] = "epoch"};
    json_t *described =
        json_pack("{sIss}", "position", (json_int_t)record->position, "kind", kinds[record->type]);
    if (record->key.size > 0)
        json_object_set_new(described, "key", text_of(record->key));
    if (record->value.size > 0)
        json_object_set_new(described, "value", text_of(record->value));
    if (record->block != 0) {
        struct block *packed = g_malloc0(FILM_BLOCK_BYTES); /* a record is not aligned */
        struct node *node = g_malloc0(FILM_BLOCK_BYTES);
        copy_bytes((uint8_t *)packed, record->image);
        block_unpack(&node->block, packed, FILM_BLOCK_BYTES);
        json_set_count(described, "block", record->block);
        json_object_set_new(described, "image", describe_node(node, false));
        g_free(node);
        g_free(packed);
    }
    json_array_append_new(records, described);
    return HAIL_OK;
}

/* NULL if nothing was ever written there. */
static json_t *describe_stored_block(const struct sim *sim, uint32_t number)
{
    g_autofree struct node *node = g_malloc0(FILM_BLOCK_BYTES);
    enum probed_block found = probe_file(sim, FILM_DATABASE, FILM_BLOCK_BYTES, number, node);
    if (found == PROBED_SOUND)
        return describe_node(node, false);
    return found == PROBED_TORN ? json_pack("{sIsb}", "number", (json_int_t)number, "torn", true)
                                : NULL;
}

/* The engine's own readers look at a copy, since their calls would move the real machine on. */
static json_t *describe_files(const struct sim *sim, enum sim_luck luck)
{
    struct sim *copy = sim_copy_after_cut(sim, luck);
    hail_options options = film_options(copy);
    hail_header_info header;
    json_t *files = json_pack("{s[]s[]}", "blocks", "journal");
    if (hail_read_header(FILM_DATABASE, &options, &header, NULL) == HAIL_OK)
        json_set_count(files, "epoch", header.epoch_position);
    for (uint32_t number = HAIL_ROOT_BLOCK; number <= MOST_BLOCKS; number++) {
        json_t *block = describe_stored_block(copy, number);
        if (block)
            json_array_append_new(json_child_array(files, "blocks"), block);
    }
    hail_error error;
    if (hail_read_journal(FILM_DATABASE, &options, add_record, json_child_array(files, "journal"),
                          &error) != HAIL_OK)
        json_set_text(files, "unreadable", error.message);
    sim_free(copy);
    return files;
}

json_t *scene_take(const struct sim *sim, const struct os *os)
{
    json_t *tree = json_array(), *pool = json_array(), *buffer = json_array();
    for (uint32_t number = HAIL_ROOT_BLOCK; os && number <= probe_block_count(os); number++) {
        bool is_dirty = false;
        const struct node *node = probe_pool(os, number, &is_dirty);
        json_t *block = node ? describe_node(node, is_dirty) : describe_stored_block(sim, number);
        if (node)
            json_array_append(pool, block);
        if (block)
            json_array_append_new(tree, block);
    }
    if (os)
        probe_journal_buffer(os, add_record, buffer);
    return json_pack("{sososososo}", "tree", tree, "pool", pool, "buffer", buffer, "cache",
                     describe_files(sim, SIM_ALL_KEPT), "disk", describe_files(sim, SIM_ALL_LOST));
}

int scene_read_contents(hail_db *db, json_t *contents)
{
    hail_cursor *cursor = NULL;
    hail_bytes key, value;
    int status = hail_cursor_open(db, &cursor);
    while (status == HAIL_OK && (status = hail_cursor_next(cursor, &key, &value)) == HAIL_OK)
        json_object_set_new(contents, (char[]){(char)byte_at(key, 0), 0}, text_of(value));
    hail_cursor_close(cursor);
    return status == HAIL_ENOTFOUND ? HAIL_OK : status;
}
