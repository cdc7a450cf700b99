/*
 * The records of an extract. Their keys stay in memory, since any operation may need any of them.
 * Their values wait in a file until they are loaded, so the data may be larger than memory.
 *
 * An update changes a value's last byte, and a digest of the bytes before it checks every read. An
 * insert copies one of the extract's records, under its key and a suffix, so that it lands beside
 * it.
 */
#include "workloads/extracts/extract.h"
#include "workloads/ycsb/dataset.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    SUFFIX_BYTES = 2 * sizeof(uint64_t)
};

struct entry {
    uint64_t key_offset; /* from the start of the catalogue */
    uint64_t value_offset;
    uint64_t digest;
    uint32_t key_bytes, value_bytes;
};

struct catalogue {
    uint64_t count;
    struct entry entries[]; /* then the keys */
};

/* Returns whether to go on. */
typedef bool record_visitor(void *context, struct store_bytes key, struct store_bytes value,
                            struct failure *why);

static bool read_extract(const char *path, record_visitor *visit, void *context,
                         struct failure *why)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return failed(why, "--data: %s is not a file; it is read more than once", path);
    g_auto(extract_reader) reader = {.lines.in = fopen(path, "re")};
    if (!reader.lines.in)
        return failed_errno(why, "--data: cannot open %s", path);
    bool fine = true;
    while (fine && extract_next(&reader, why))
        fine = visit(context, (struct store_bytes){reader.key->str, reader.key->len},
                     (struct store_bytes){reader.value->str, reader.value->len}, why);
    return (fclose(reader.lines.in) == 0 && fine && !reader.lines.has_failed) ||
           failed_while(why, "--data %s, line %" PRIu64, path, reader.lines.number);
}

static bool count_record(void *context, struct store_bytes key, struct store_bytes value,
                         struct failure *why)
{
    struct dataset_size *size = context;
    if (key.size == 0 || key.size > STORE_KEY_MAX)
        return failed(why, "the key has %zu bytes, and a workload's may have 1 to %d", key.size,
                      STORE_KEY_MAX);
    if (value.size > STORE_LARGE_VALUE_MAX)
        return failed(why, "the value has %zu bytes, and the limit is 1 MiB", value.size);
    size->records++;
    size->bytes += key.size + value.size;
    size->largest_value_bytes = MAX(size->largest_value_bytes, value.size);
    size->shared_bytes += sizeof(struct entry) + key.size;
    return true;
}

/* Every case of a sweep asks, and the file may be long. */
static bool measure(const struct ycsb_settings *settings, const struct ycsb_spec *spec,
                    struct dataset_size *size, struct failure *why)
{
    static GQuark last_path;
    static struct dataset_size last_size;
    (void)spec;
    if (last_path != g_quark_from_string(settings->data)) {
        *size = (struct dataset_size){.shared_bytes = sizeof(struct catalogue)};
        if (!read_extract(settings->data, count_record, size, why))
            return false;
        if (size->records == 0)
            return failed(why, "--data: %s has no records", settings->data);
        last_path = g_quark_from_string(settings->data);
        last_size = *size;
    }
    *size = last_size;
    return true;
}

static uint64_t digest_of(struct store_bytes value)
{
    return ycsb_digest((struct store_bytes){value.data, value.size - (value.size > 0)}, value.size);
}

static char *values_path(const struct trial *trial)
{
    return g_build_filename(trial->targets[0].directory, "values-to-load", NULL);
}

struct cataloguing {
    struct catalogue *catalogue;
    const struct dataset_size *planned;
    struct dataset_size seen;
    uint64_t key_offset, value_offset;
    GHashTable *entries; /* by key */
    FILE *values;
};

/* As in `db load`, of two records with one key the later wins. */
static bool catalogue_record(void *context, struct store_bytes key, struct store_bytes value,
                             struct failure *why)
{
    struct cataloguing *work = context;
    if (!count_record(&work->seen, key, value, why))
        return false;
    if (work->seen.records > work->planned->records ||
        value.size > work->planned->largest_value_bytes ||
        work->key_offset + key.size > work->planned->shared_bytes)
        return failed(why, "the file has changed since the run was planned");

    struct catalogue *catalogue = work->catalogue;
    GBytes *kept = g_bytes_new_static(
        memcpy((char *)catalogue + work->key_offset, key.data, key.size), key.size);
    struct entry *entry = g_hash_table_lookup(work->entries, kept);
    if (!entry)
        entry = &catalogue->entries[catalogue->count++];
    g_hash_table_insert(work->entries, kept, entry);
    *entry = (struct entry){work->key_offset, work->value_offset, digest_of(value),
                            (uint32_t)key.size, (uint32_t)value.size};
    work->key_offset += key.size;
    work->value_offset += value.size;
    return fwrite(value.data, 1, value.size, work->values) == value.size ||
           failed_errno(why, "cannot keep its values");
}

static bool prepare(const struct trial *trial, const struct ycsb_spec *spec, void *shared,
                    struct dataset_size *size, struct failure *why)
{
    (void)spec;
    g_autofree char *path = values_path(trial);
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct cataloguing work = {.catalogue = shared,
                               .planned = size,
                               .entries = entries,
                               .key_offset =
                                   sizeof(struct catalogue) + size->records * sizeof(struct entry),
                               .values = fopen(path, "wxe")};
    if (!work.values)
        return failed_errno(why, "cannot create %s", path);
    const struct ycsb_settings *settings = trial->settings;
    /* Synced now, so that its writes are not the load's. One more byte, as nothing maps an empty
     * file. */
    bool fine = read_extract(settings->data, catalogue_record, &work, why) &&
                ((fputc(0, work.values) != EOF && fflush(work.values) == 0 &&
                  fdatasync(fileno(work.values)) == 0) ||
                 failed_errno(why, "cannot write %s", path));
    if (fclose(work.values) != 0 && fine)
        return failed_errno(why, "cannot write %s", path);
    size->records = work.catalogue->count;
    return fine && (size->records > 0 || failed(why, "--data: %s is empty now", settings->data));
}

static bool attach(struct dataset *dataset, const struct trial *trial, struct failure *why)
{
    g_autofree char *path = values_path(trial);
    g_autoptr(GError) error = NULL;
    dataset->file = g_mapped_file_new(path, false, &error);
    return dataset->file || failed(why, "%s", error->message);
}

static const struct entry *entry_of(const struct dataset *dataset, uint64_t record)
{
    const struct catalogue *catalogue = dataset->shared;
    return &catalogue->entries[record < catalogue->count ? record
                                                         : ycsb_hash(record) % catalogue->count];
}

static struct store_bytes key_of(struct dataset *dataset, uint64_t record)
{
    const struct catalogue *catalogue = dataset->shared;
    const struct entry *entry = entry_of(dataset, record);
    struct store_bytes key = {(const char *)catalogue + entry->key_offset, entry->key_bytes};
    if (record < catalogue->count)
        return key;
    const uint64_t suffix[] = {random_mix(record), record}; /* which no real key will have */
    size_t kept = MIN(key.size, STORE_KEY_MAX - SUFFIX_BYTES);
    memcpy(mempcpy(dataset->key, key.data, kept), suffix, SUFFIX_BYTES);
    return (struct store_bytes){dataset->key, kept + SUFFIX_BYTES};
}

static struct store_bytes first_value(struct dataset *dataset, uint64_t record,
                                      struct store_bytes key)
{
    (void)key;
    const struct entry *entry = entry_of(dataset, record);
    return (struct store_bytes){g_mapped_file_get_contents(dataset->file) + entry->value_offset,
                                entry->value_bytes};
}

static struct store_bytes updated_value(struct dataset *dataset, struct store_bytes key,
                                        struct store_bytes old)
{
    (void)key;
    if (old.size > 0) {
        memcpy(dataset->value, old.data, old.size);
        dataset->value[old.size - 1]++;
    }
    return (struct store_bytes){dataset->value, old.size};
}

static bool check(struct dataset *dataset, uint64_t record, struct store_bytes key,
                  struct store_bytes value)
{
    (void)key;
    return record == YCSB_ANY_RECORD || digest_of(value) == entry_of(dataset, record)->digest;
}

const struct dataset_kind extracted_dataset = {measure,     prepare,       attach, key_of,
                                               first_value, updated_value, check};
