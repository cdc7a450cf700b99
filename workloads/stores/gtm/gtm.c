/* GT.M, the engine of the published study, driven through call-ins to store.m.
 *
 * A GT.M transaction cannot span call-ins. So a body's reads and writes are noted here, and one
 * call-in then checks the reads and applies the writes between TSTART and TCOMMIT. */
#include "workloads/stores/adapter.h"
#include "workloads/stores/gtm/admin.h"
#include "workloads/stores/gtm/keeper.h"
#include "workloads/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* M sorts a subscript that looks like a number before all others, so each gets this prefix. */
    KEY_PREFIX = 'k',
    /* Goes before a value that is empty or starts with it, since empty means "missing". */
    VALUE_ESCAPE = 0xff,
    NOTED_READ = 'r',
    NOTED_WRITE = 'w',
    LENGTH_BYTES = 3,
    SCAN_PAIRS_FIRST = 16,
    SCAN_PAIRS_MOST = 64, /* M copies the whole reply for each pair that it appends. */
};

struct gtm {
    bool has_keeper; /* Otherwise this is a worker, and calls GT.M itself. */
    struct gtm_keeper keeper;
    int workers_lock;

    bool in_transaction;
    size_t reads, writes;
    size_t noted_bytes;
    unsigned char *noted; /* Packed as store.m's commit takes it. */

    unsigned char key[1 + STORE_KEY_MAX + 1];
    unsigned char value[]; /* a prefix, and store_value_room() */
};

static const struct store_bytes nothing = {"", 0};

static struct store_bytes from_text(const char *text)
{
    return (struct store_bytes){text, strlen(text)};
}

static enum store_status call(struct store *store, enum gtm_entry entry, struct store_bytes first,
                              struct store_bytes second, struct store_bytes *reply)
{
    struct gtm *gtm = store->state;
    struct failure why;
    bool called = gtm->has_keeper ? gtm_keeper_call(&gtm->keeper, entry, first, second, reply, &why)
                                  : gtm_call(entry, first, second, reply, &why);
    return called ? STORE_OK : store_fail(store, "%s", why.text);
}

/* ---- Keys and values as M holds them. ---- */

static struct store_bytes with_prefix(unsigned char *space, int prefix, struct store_bytes bytes)
{
    space[0] = (unsigned char)prefix;
    if (bytes.size > 0)
        memcpy(space + 1, bytes.data, bytes.size);
    return (struct store_bytes){space, bytes.size + 1};
}

static struct store_bytes without_prefix(struct store_bytes bytes)
{
    return (struct store_bytes){(const char *)bytes.data + 1, bytes.size - 1};
}

static enum store_status encode_key(struct store *store, struct store_bytes *key)
{
    struct gtm *gtm = store->state;
    if (key->size > STORE_KEY_MAX)
        return store_fail(store, "a key of %zu bytes is too long", key->size);
    *key = with_prefix(gtm->key, KEY_PREFIX, *key);
    return STORE_OK;
}

static bool is_escaped(struct store_bytes value)
{
    return *(const unsigned char *)value.data == VALUE_ESCAPE;
}

static struct store_bytes decode_value(struct store_bytes value)
{
    return is_escaped(value) ? without_prefix(value) : value;
}

static bool same_bytes(struct store_bytes a, struct store_bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static struct store_bytes unpack(const unsigned char **at)
{
    struct store_bytes field = {*at + LENGTH_BYTES,
                                (size_t)(*at)[0] << 16 | (size_t)(*at)[1] << 8 | (*at)[2]};
    *at += LENGTH_BYTES + field.size;
    return field;
}

static unsigned char *pack_length(unsigned char *at, size_t length)
{
    at[0] = (unsigned char)(length >> 16);
    at[1] = (unsigned char)(length >> 8);
    at[2] = (unsigned char)length;
    return at + LENGTH_BYTES;
}

/* ---- Transactions. ---- */

static enum store_status note(struct store *store, int kind, struct store_bytes key,
                              struct store_bytes value)
{
    struct gtm *gtm = store->state;
    size_t bytes = LENGTH_BYTES + 1 + key.size + LENGTH_BYTES + value.size;
    if (gtm->noted_bytes + bytes > GTM_STRING_MAX)
        return store_fail(store, "a transaction cannot read and write more than 1 MiB");
    unsigned char *at = pack_length(gtm->noted + gtm->noted_bytes, 1 + key.size);
    at += with_prefix(at, kind, key).size;
    memcpy(pack_length(at, value.size), value.data, value.size);
    gtm->noted_bytes += bytes;
    gtm->reads += kind == NOTED_READ;
    gtm->writes += kind == NOTED_WRITE;
    return STORE_OK;
}

/* What this transaction last read or wrote under `key`. */
static bool find_noted(const struct gtm *gtm, struct store_bytes key, struct store_bytes *value)
{
    bool found = false;
    for (const unsigned char *at = gtm->noted; at < gtm->noted + gtm->noted_bytes;) {
        struct store_bytes noted_key = without_prefix(unpack(&at));
        struct store_bytes noted_value = unpack(&at);
        if (same_bytes(noted_key, key)) {
            *value = noted_value;
            found = true;
        }
    }
    return found;
}

static void forget_noted(struct gtm *gtm)
{
    gtm->noted_bytes = gtm->reads = gtm->writes = 0;
}

static enum store_status commit(struct store *store, bool durable)
{
    const struct gtm *gtm = store->state;
    if (gtm->writes == 0 && gtm->reads <= 1) /* One read is atomic by itself. */
        return STORE_OK;
    struct store_bytes valid;
    if (call(store, GTM_COMMIT, (struct store_bytes){gtm->noted, gtm->noted_bytes},
             from_text(durable ? "SYNC" : "BATCH"), &valid) != STORE_OK)
        return STORE_FAILED;
    return same_bytes(valid, from_text("1")) ? STORE_OK : STORE_RESTART;
}

/* Commits the noted reads alone. */
static enum store_status validate_reads(struct store *store)
{
    struct gtm *gtm = store->state;
    const unsigned char *end = gtm->noted + gtm->noted_bytes;
    gtm->noted_bytes = gtm->writes = 0;
    for (const unsigned char *at = gtm->noted; at < end;) {
        const unsigned char *start = at;
        bool is_read = *(const char *)unpack(&at).data == NOTED_READ;
        unpack(&at);
        if (is_read) {
            memmove(gtm->noted + gtm->noted_bytes, start, (size_t)(at - start));
            gtm->noted_bytes += (size_t)(at - start);
        }
    }
    return commit(store, false);
}

static enum store_status gtm_sync(struct store *store)
{
    struct store_bytes reply;
    return call(store, store->config.settings.journal == STORE_JOURNAL_OFF ? GTM_EPOCH : GTM_SYNC,
                nothing, nothing, &reply);
}

static enum store_status attempt(struct store *store, store_body *body, void *context)
{
    struct gtm *gtm = store->state;
    forget_noted(gtm);
    gtm->in_transaction = true;
    enum store_status status = body(store, context);
    gtm->in_transaction = false;
    if (status == STORE_OK)
        return commit(store, store->config.settings.commit == STORE_COMMIT_SYNC);
    if (status == STORE_FAILED)
        return status;
    /* A body may have given up only because it saw a mix of old and new values. */
    enum store_status validity = validate_reads(store);
    return validity == STORE_OK ? status : validity;
}

static enum store_status gtm_transact(struct store *store, enum store_durability durability,
                                      store_body *body, void *context)
{
    enum store_status status = attempt(store, body, context);
    for (; status == STORE_RESTART; store->restarts++)
        status = attempt(store, body, context);
    bool lazy = store->config.settings.commit == STORE_COMMIT_ASYNC;
    return status == STORE_OK && durability == STORE_DURABLE && lazy ? gtm_sync(store) : status;
}

/* ---- Reading and writing. ---- */

static enum store_status gtm_get(struct store *store, struct store_bytes key,
                                 struct store_bytes *value)
{
    const struct gtm *gtm = store->state;
    if (encode_key(store, &key) != STORE_OK)
        return STORE_FAILED;
    if (!gtm->in_transaction || !find_noted(gtm, key, value)) {
        if (call(store, GTM_GET, key, nothing, value) != STORE_OK ||
            (gtm->in_transaction && note(store, NOTED_READ, key, *value) != STORE_OK))
            return STORE_FAILED;
    }
    if (value->size == 0)
        return STORE_MISSING;
    *value = decode_value(*value);
    return STORE_OK;
}

/* Only a transaction waits for the journal, so with --commit sync each update is one. */
static enum store_status update(struct store *store, struct store_bytes key,
                                struct store_bytes encoded)
{
    struct gtm *gtm = store->state;
    struct store_bytes reply;
    if (encode_key(store, &key) != STORE_OK)
        return STORE_FAILED;
    if (gtm->in_transaction)
        return note(store, NOTED_WRITE, key, encoded);
    if (store->config.settings.commit == STORE_COMMIT_ASYNC)
        return call(store, GTM_PUT, key, encoded, &reply);
    forget_noted(gtm);
    return note(store, NOTED_WRITE, key, encoded) == STORE_OK ? commit(store, true) : STORE_FAILED;
}

static enum store_status gtm_put(struct store *store, struct store_bytes key,
                                 struct store_bytes value)
{
    struct gtm *gtm = store->state;
    if (value.size > store_value_room(&store->config))
        return store_fail(store, "a value of %zu bytes is too long", value.size);
    if (value.size == 0 || is_escaped(value))
        value = with_prefix(gtm->value, VALUE_ESCAPE, value);
    return update(store, key, value);
}

static enum store_status gtm_remove(struct store *store, struct store_bytes key)
{
    return update(store, key, nothing);
}

/* Fetches the pairs in growing portions, so that a short scan reads little more than it needs. */
static enum store_status gtm_scan(struct store *store, struct store_bytes from,
                                  store_visitor *visit, void *context)
{
    struct gtm *gtm = store->state;
    if (encode_key(store, &from) != STORE_OK)
        return STORE_FAILED;
    size_t pair_bytes =
        2 * (size_t)LENGTH_BYTES + sizeof gtm->key + 1 + store_value_room(&store->config);
    int most_pairs = (int)MIN(SCAN_PAIRS_MOST, GTM_STRING_MAX / pair_bytes);
    for (int pairs = MIN(SCAN_PAIRS_FIRST, most_pairs);; pairs = MIN(2 * pairs, most_pairs)) {
        char most[16];
        (void)snprintf(most, sizeof most, "%d", pairs);
        struct store_bytes packed;
        if (call(store, GTM_SCAN, from, from_text(most), &packed) != STORE_OK)
            return STORE_FAILED;
        if (packed.size == 0)
            return STORE_OK;
        const unsigned char *at = packed.data;
        struct store_bytes key = nothing;
        while (at < (const unsigned char *)packed.data + packed.size) {
            key = unpack(&at);
            struct store_bytes value = unpack(&at); /* Empty if it was deleted meanwhile. */
            if (value.size > 0 && !visit(context, without_prefix(key), decode_value(value)))
                return STORE_OK;
        }
        memcpy(gtm->key, key.data, key.size);
        gtm->key[key.size] = 0; /* The smallest key after it. */
        from = (struct store_bytes){gtm->key, key.size + 1};
    }
}

static enum store_status gtm_checkpoint(struct store *store)
{
    struct store_bytes reply;
    return call(store, GTM_EPOCH, nothing, nothing, &reply);
}

static enum store_status run_mupip(struct store *store, const char *command)
{
    struct store_bytes status;
    if (call(store, GTM_MUPIP, from_text(command), nothing, &status) != STORE_OK)
        return STORE_FAILED;
    return same_bytes(status, from_text("0")) ? STORE_OK
                                              : store_fail(store, "MUPIP %s failed", command);
}

static enum store_status gtm_maintain(struct store *store)
{
    return run_mupip(store, "REORG");
}

static enum store_status gtm_inspect(struct store *store)
{
    return run_mupip(store, "INTEG -NOONLINE");
}

/* ---- Statistics: GT.M reports "DRD:17,DWT:4,...". ---- */

static uint64_t statistic(const char *report, const char *code)
{
    const char *found = strstr(report, code);
    return found ? strtoull(found + strlen(code), NULL, 10) : 0;
}

static enum store_status gtm_read_stats(struct store *store, struct store_stats *stats)
{
    static const char *const counters[][2] = {
        {"blocks_read", "DRD:"},    {"blocks_written", "DWT:"}, {"database_syncs", "DFS:"},
        {"journal_writes", "JFW:"}, {"journal_syncs", "JFS:"},  {"before_images", "JRP:"},
        {"epochs", "JRE:"},         {"restarts", "TR0:"},
    };
    struct store_bytes reply;
    if (call(store, GTM_STATS, nothing, nothing, &reply) != STORE_OK)
        return STORE_FAILED;
    g_autofree char *report = g_strdup_printf("%.*s", (int)reply.size, (const char *)reply.data);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        store_add_counter(stats, counters[i][0], statistic(report, counters[i][1]));
    stats->journal_bytes = statistic(report, "JBB:");
    stats->epochs_begun = stats->epochs_completed = statistic(report, "JRE:");
    stats->database_bytes = statistic(report, "USED:") * store->config.settings.block_size_bytes;
    return STORE_OK;
}

/* ---- Opening and closing. ---- */

static void release(struct gtm *gtm)
{
    if (gtm->workers_lock >= 0)
        (void)close(gtm->workers_lock);
    free(gtm->noted);
    free(gtm);
}

static enum store_status gtm_open(struct store *store, enum store_role role)
{
    const char *directory = store->config.directory;
    char path[PATH_MAX];
    if (store_join_path(store, path, directory, GTM_DATABASE_NAME) != STORE_OK ||
        store_expect_file(store, path, role) != STORE_OK)
        return STORE_FAILED;
    struct gtm *gtm = g_malloc0(sizeof *gtm + 1 + store_value_room(&store->config));
    gtm->noted = g_malloc0(GTM_STRING_MAX);
    gtm->has_keeper = role != STORE_WORKER;
    gtm->workers_lock = -1;
    store->state = gtm;

    struct failure why;
    struct store_bytes reply;
    bool opened = gtm->has_keeper ? gtm_keeper_start(&gtm->keeper, &store->config, role, &why)
                                  : gtm_keeper_detain(directory, &gtm->workers_lock, &why) &&
                                        gtm_set_environment(directory, &why) && gtm_start(&why) &&
                                        gtm_call(GTM_STATS, nothing, nothing, &reply, &why);
    store->server = gtm->keeper.process;
    if (opened)
        return STORE_OK;
    release(gtm);
    return store_fail(store, "%s", why.text);
}

static enum store_status gtm_close(struct store *store, struct store_stats *final)
{
    struct gtm *gtm = store->state;
    struct failure why;
    enum store_status status = final ? gtm_read_stats(store, final) : STORE_OK;
    if (!(gtm->has_keeper ? gtm_keeper_stop(&gtm->keeper, &store->config, &why) : gtm_stop(&why)))
        status = store_fail(store, "%s", why.text);
    release(gtm);
    return status;
}

/* An installation's directory is named for its release. */
static const char *gtm_version(void)
{
    const char *installation = gtm_installation();
    return installation ? strrchr(installation, '/') + 1 : NULL;
}

static struct store_guarantee gtm_guarantee(const struct store_settings *settings)
{
    if (settings->journal == STORE_JOURNAL_OFF)
        return (struct store_guarantee){false, STORE_LOSES_ALL,
                                        "No journal. A crash may corrupt the database."};
    if (settings->journal == STORE_JOURNAL_NOBEFORE)
        return (struct store_guarantee){
            false, STORE_LOSES_ALL,
            "After a crash the database must be rebuilt from a backup and the journal."};
    if (settings->commit == STORE_COMMIT_SYNC)
        return (struct store_guarantee){true, STORE_LOSES_NOTHING,
                                        "Each update is a transaction that waits for the "
                                        "journal. A power cut loses nothing."};
    return (struct store_guarantee){true, STORE_LOSES_RECENT,
                                    "Before-image journal, flushed on a timer. A power cut "
                                    "may lose the updates since its last sync."};
}

/* It keeps every generation of its journal. */
static struct store_needs gtm_needs(const struct store_config *config)
{
    const uint64_t transaction_records_bytes = 160;
    struct store_needs needs = {
        store_estimate(config->expected_bytes, 100) + gtm_extension_bytes(config), 0, 0};
    if (config->settings.journal != STORE_JOURNAL_OFF)
        needs.journal_bytes =
            store_estimate(config->expected_bytes + config->rewritten_bytes, 220) +
            store_padding_bytes(config) + gtm_extension_bytes(config);
    if (config->settings.journal == STORE_JOURNAL_BEFORE && config->rewritten_bytes > 0)
        needs.journal_bytes += config->expected_bytes; /* before-images */
    if (config->settings.commit == STORE_COMMIT_SYNC)
        needs.journal_bytes +=
            MIN(config->expected_commits, UINT64_C(1) << 50) * transaction_records_bytes;
    return needs;
}

static const struct setting gtm_table[] = {
    {SHARED_SETTING("journal")},
    {SHARED_SETTING("sync-io")},
    {SHARED_SETTING("full-block-writes")},
    {SHARED_SETTING("commit")},
    {SHARED_SETTING("buffers")},
    {SHARED_SETTING("async-io")},
    {SHARED_SETTING("block-size")},
    {SHARED_SETTING("journal-buffer")},
    {SHARED_SETTING("epoch")},
    {0},
};

const struct store_engine gtm_engine = {
    .name = "gtm",
    .capabilities = STORE_OWNS_PROCESS | STORE_RECOVERS | STORE_HAS_JOURNAL_FS,
    .settings = gtm_table,
    .remedy = "install fis-gtm, or set gtm_dist to GT.M's directory",
    .needs = gtm_needs,
    .version = gtm_version,
    .guarantee = gtm_guarantee,
    .refusal = gtm_refusal,
    .open = gtm_open,
    .close = gtm_close,
    .get = gtm_get,
    .put = gtm_put,
    .remove = gtm_remove,
    .scan = gtm_scan,
    .transact = gtm_transact,
    .sync = gtm_sync,
    .checkpoint = gtm_checkpoint,
    .maintain = gtm_maintain,
    .inspect = gtm_inspect,
    .read_stats = gtm_read_stats,
};
