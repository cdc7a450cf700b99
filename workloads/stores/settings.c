/* The options that several engines take, and the table in which the engines' own rows join them. */
#include "workloads/stores/settings.h"

#include "hailstone.h"

#include <string.h>

static const char *const journal_names[] = {"before", "nobefore", "off", NULL};
static const char *const commit_names[] = {"async", "sync", NULL};

bool store_is_journaled(const struct setting *setting, const void *settings)
{
    (void)setting;
    return ((const struct store_settings *)settings)->journal != STORE_JOURNAL_OFF;
}

#define SHARED(field) struct store_settings, field

static const struct setting engine_setting = {CHOICE_SETTING("engine", SHARED(engine)),
                                              .choices = store_engine_names, .preset = "hailstone",
                                              .help = "Storage engine"};

static const struct setting shared_settings[] = {
    {CHOICE_SETTING("journal", SHARED(journal)), .choices = journal_names, .preset = "before",
     .help = "Journal before-images and updates, updates only, or nothing"},
    {SWITCH_SETTING("sync-io", SHARED(sync_io)), .applies = store_is_journaled,
     .help = "Write the journal with O_DIRECT and O_DSYNC, not through the page cache"},
    {SWITCH_SETTING("full-block-writes", SHARED(full_block_writes)),
     .help = "Write whole filesystem blocks, not only the bytes in use"},
    {CHOICE_SETTING("commit", SHARED(commit)), .choices = commit_names,
     .help = "Whether each transaction, and each update outside one, waits for the disk. Without "
             "waiting, a power cut loses recent commits, or on LMDB perhaps the database"},
    {SIZE_SETTING("buffers", SHARED(buffers_bytes)), .min = MIB, .max = 1024 * GIB,
     .help = "Shared buffer pool, or a peer's cache; unless given, at most half of --memory under "
             "a cap"},
    {SWITCH_SETTING("direct", SHARED(direct)), .help = "Direct I/O for the database file"},
    {SWITCH_SETTING("async-io", SHARED(async_io)),
     .help = "Write the database's blocks ahead of need and many at a time: through io_uring, or "
             "on GT.M as its ASYNCIO"},
    {SIZE_SETTING("block-size", SHARED(block_size_bytes)), .min = 4 * KIB, .max = 32 * KIB,
     .help = "Database block, a power of two"},
    {SIZE_SETTING("journal-buffer", SHARED(journal_buffer_bytes)), .min = 64 * KIB, .max = GIB,
     .applies = store_is_journaled,
     .help =
         "Shared buffer through which the journal is written; unless given, 1M under a tight cap"},
    {SECONDS_SETTING("epoch", SHARED(epoch_s)), .min = 0.01, .max = 32767,
     .applies = store_is_journaled, .help = "Longest time between epochs (checkpoints)"},
    {COUNT_SETTING("batch", SHARED(batch)), .preset = "1", .min = 1,
     .help = "Starts or operations in each transaction of LMDB and SQLite"},
    {0},
};

/* The peers get hailstone's defaults, so that all are compared alike. */
static struct store_settings engines_defaults(void)
{
    hail_options hailstone = hail_default_options();
    struct store_settings defaults = {
        .commit = hailstone.sync_commit ? STORE_COMMIT_SYNC : STORE_COMMIT_ASYNC,
        .sync_io = hailstone.sync_io,
        .full_block_writes = hailstone.full_block_writes,
        .direct = hailstone.direct,
        .async_io = hailstone.async_io,
        .buffers_bytes = hailstone.pool_bytes,
        .block_size_bytes = hailstone.block_bytes,
        .journal_buffer_bytes = hailstone.journal_buffer_bytes,
        .epoch_s = (double)hailstone.epoch_interval_ms / 1000,
    };
    for (const struct store_engine *const *engine = store_engines; *engine; engine++)
        if ((*engine)->preset)
            (*engine)->preset(store_own_settings(&defaults, *engine));
    return defaults;
}

/* The engines' structures lie one after another, so that no engine sees another's values. */
static size_t own_offset(const struct store_engine *engine)
{
    const size_t step = alignof(max_align_t);
    size_t offset = 0;
    for (const struct store_engine *const *earlier = store_engines; *earlier != engine; earlier++)
        offset += ((*earlier)->own_settings_bytes + step - 1) / step * step;
    g_assert(offset + engine->own_settings_bytes <= STORE_OWN_SETTINGS_BYTES);
    return offsetof(struct store_settings, own) + offset;
}

void *store_own_settings(const struct store_settings *settings, const struct store_engine *engine)
{
    return (char *)settings + own_offset(engine);
}

/* A row that only names an option stands for the shared one. */
static const struct setting *declaration(const struct setting *row)
{
    const struct setting *shared = setting_find(shared_settings, row->name);
    g_assert(!row->key != !shared);
    return shared ? shared : row;
}

bool store_setting_applies(const struct store_settings *settings, const char *name)
{
    const struct setting *row = setting_find(store_engine(settings)->settings, name);
    return row && setting_applies(declaration(row), settings);
}

static bool applies_to_engine(const struct setting *setting, const void *settings)
{
    return store_setting_applies(settings, setting->name);
}

static void add_rows(GArray *table, const struct store_engine *engine,
                     const struct store_settings *defaults)
{
    for (const struct setting *row = engine->settings; row && row->name; row++) {
        struct setting joined = *declaration(row);
        if (setting_find((void *)table->data, row->name)) {
            g_assert(!row->key); /* an option of two engines belongs among the shared ones */
            continue;
        }
        joined.offset += row->key ? own_offset(engine) : 0;
        joined.applies = applies_to_engine;
        if (!joined.preset && joined.kind != SETTING_TEXT)
            joined.preset = setting_format(&joined, defaults);
        g_array_append_val(table, joined);
    }
}

const struct setting *store_settings_table(void)
{
    static GArray *table;
    if (!table) {
        struct store_settings defaults = engines_defaults();
        GArray *rows = g_array_new(true, true, sizeof(struct setting));
        g_array_append_vals(rows, &engine_setting, 1);
        for (const struct store_engine *const *engine = store_engines; *engine; engine++)
            add_rows(rows, *engine, &defaults);
        table = rows;
    }
    return (const void *)table->data;
}

struct store_settings store_default_settings(const char *engine)
{
    struct store_settings settings = engines_defaults(); /* for the fields that have no row */
    struct failure why;
    settings_preset(store_settings_table(), &settings);
    if (!setting_parse(&engine_setting, engine, &settings, &why))
        g_error("%s", why.text);
    return settings;
}

json_t *store_settings_save(const struct store_settings *settings)
{
    json_t *saved = json_object();
    for (const struct setting *row = store_settings_table(); row->name; row++) {
        g_autofree char *text =
            setting_applies(row, settings) ? setting_format(row, settings) : NULL;
        if (text)
            json_set_text(saved, row->name, text);
    }
    return saved;
}

bool store_settings_load(json_t *saved, struct store_settings *settings, struct failure *why)
{
    const char *name;
    json_t *value;
    *settings = store_default_settings(engine_setting.preset);
    json_object_foreach (saved, name, value) {
        const struct setting *row = setting_find(store_settings_table(), name);
        if (!row)
            return failed(why, "no engine here has the option --%s", name);
        if (!setting_parse(row, json_get_text(saved, name), settings, why))
            return false;
    }
    return json_object_get(saved, engine_setting.name) || failed(why, "no engine is named");
}
