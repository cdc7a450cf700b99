#include "tests/engine/support/snapshot.h"

#include "engine/os/checksum.h"

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct snapshot_file *)a)->path, ((const struct snapshot_file *)b)->path);
}

struct snapshot snapshot_take(struct sim *sim)
{
    const struct hail_system *system = sim_system(sim);
    struct snapshot snapshot = {0};
    for (const char *path; (path = sim_file_path(sim, snapshot.count)) != NULL; snapshot.count++) {
        assert_true(snapshot.count < G_N_ELEMENTS(snapshot.files));
        struct snapshot_file *file = &snapshot.files[snapshot.count];
        snprintf(file->path, sizeof file->path, "%s", path);
        struct hail_file_status status;
        int descriptor = system->open(sim, path, 0, 0);
        assert_int_equal(system->status(sim, descriptor, &status), 0);
        file->size = status.size_bytes;
        file->bytes = g_malloc0(file->size + 1);
        assert_int_equal(system->read(sim, descriptor, file->bytes, file->size, 0, HAIL_FOR_BACKUP),
                         file->size);
        assert_int_equal(system->close(sim, descriptor), 0);
    }
    qsort(snapshot.files, snapshot.count, sizeof snapshot.files[0], by_path);
    return snapshot;
}

struct snapshot snapshot_copy(const struct snapshot *snapshot)
{
    struct snapshot copy = *snapshot;
    for (size_t i = 0; i < copy.count; i++) {
        struct snapshot_file *file = &copy.files[i];
        file->bytes = memcpy(g_malloc0(file->size + 1), file->bytes, file->size);
    }
    return copy;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++)
        free(snapshot->files[i].bytes);
}

void snapshot_install(struct sim *sim, const struct snapshot_file *file)
{
    const struct hail_system *system = sim_system(sim);
    (void)system->remove(sim, file->path);
    int descriptor = system->open(sim, file->path, HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0644);
    assert_true(descriptor >= 0);
    if (file->size > 0)
        assert_int_equal(
            system->write(sim, descriptor, file->bytes, file->size, 0, HAIL_FOR_BACKUP),
            file->size);
    assert_int_equal(system->sync(sim, descriptor, HAIL_FOR_BACKUP), 0);
    assert_int_equal(system->close(sim, descriptor), 0);
    assert_int_equal(system->sync_directory(sim, SIM_DIRECTORY, HAIL_FOR_BACKUP), 0);
}

struct sim *snapshot_boot(const struct snapshot *snapshot)
{
    struct sim *sim = sim_new(&(struct sim_settings){0});
    for (size_t i = 0; i < snapshot->count; i++) {
        if (snapshot->files[i].path[0] != '\0')
            snapshot_install(sim, &snapshot->files[i]);
    }
    return sim;
}

void reseal_header(struct header *header)
{
    size_t first = offsetof(struct header, sequence);
    header->checksum =
        checksum32((uint8_t *)header + first, sizeof *header - first, header->version);
}

hail_db *open_and_fill(const char *path, struct sim *sim, hail_codec compression)
{
    enum {
        ROWS_AT_EPOCH = 250,
        ROWS_PER_TRANSACTION = 5,
        EXTRA_ROWS = 200
    };
    hail_options options = tiny_options(sim);
    options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    options.journal_compression = compression;
    hail_db *db = must_open(path, &options);
    put_rows(db, 0, ROWS_AT_EPOCH + EXTRA_ROWS);
    for (uint64_t row = ROWS_AT_EPOCH; row < ROWS_AT_EPOCH + EXTRA_ROWS; row++)
        assert_ok(db, delete_row(db, row));
    assert_ok(db, hail_reorg(db, NULL));
    assert_ok(db, hail_epoch(db));

    for (uint64_t row = ROWS_AT_EPOCH; row < SNAPSHOT_ROWS; row += ROWS_PER_TRANSACTION) {
        put_rows(db, row, row + 1);
        assert_ok(db, hail_begin(db, 0));
        put_rows(db, row + 1, row + ROWS_PER_TRANSACTION);
        assert_ok(db, hail_commit(db));
    }
    put_rows(db, SNAPSHOT_ROWS, SNAPSHOT_ROWS + EXTRA_ROWS / 4);
    for (uint64_t row = SNAPSHOT_ROWS + EXTRA_ROWS / 4; row-- > SNAPSHOT_ROWS;)
        assert_ok(db, delete_row(db, row));
    assert_ok(db, hail_reorg(db, NULL));
    assert_ok(db, hail_sync(db));
    return db;
}

static struct snapshot take_and_free(struct sim *sim)
{
    struct snapshot snapshot = snapshot_take(sim);
    sim_free(sim);
    return snapshot;
}

struct snapshot snapshot_of_closed_database(uint64_t seed)
{
    struct sim *sim = sim_seeded(seed);
    must_close(open_and_fill(SIM_DATABASE, sim, HAIL_CODEC_NONE));
    return take_and_free(sim);
}

struct snapshot snapshot_of_crashed_database(uint64_t seed)
{
    struct sim *sim = sim_seeded(seed);
    hail_db *db = open_and_fill(SIM_DATABASE, sim, HAIL_CODEC_NONE);
    sim_sleep(sim, 1000 * NS_PER_MS);
    assert_ok(db, hail_tick(db));
    crash_with_open(sim, db, SIM_KILL_ALL);
    return take_and_free(sim);
}
