/*
 * Seeded mutations of blocks, headers and journal batches, with their checksums made right again
 * so that they reach the parsers. The engine may refuse, but never crash or hang; and whatever
 * passes hail_integ() must behave as a tree. Also runs under the sanitizers.
 */
#include "engine/format/batch.h"
#include "engine/format/block.h"
#include "engine/format/record.h"
#include "engine/os/checksum.h"
#include "tests/engine/support/snapshot.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = HAIL_MIN_BLOCK_BYTES,
    PATIENCE_S = 2,
    MAX_BATCHES = 1024
};

static struct snapshot closed, crashed;
static char hang_message[64];

static void report_hang(int signal_number)
{
    (void)signal_number;
    _exit(write(STDERR_FILENO, hang_message, strlen(hang_message)) < 0 ? 2 : 1);
}

static void limit_cpu_time(time_t seconds)
{
    assert_int_equal(setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL),
                     0);
}

/* Offsets, sizes and counts go wrong most at their edges, and most of them are near the front. */
static void mutate(struct random *random, uint8_t *bytes, size_t size)
{
    static const uint8_t edges[] = {0, 1, 2, 4, 0x7f, 0x80, 0xfe, 0xff};
    for (uint64_t count = 1 + random_below(random, 3); count > 0 && size > 0; count--) {
        size_t at =
            random_below(random, min_u64(size, UINT64_C(24) << 2 * random_below(random, 6)));
        size_t span = min_u64(size - at, 1 + random_below(random, 4));
        switch (random_below(random, 5)) {
        case 0:
            bytes[at] ^= (uint8_t)(1 << random_below(random, 8));
            break;
        case 1:
            bytes[at] += (uint8_t)(random_below(random, 9) - 4);
            break;
        case 2:
            memset(bytes + at, edges[random_below(random, G_N_ELEMENTS(edges))], span);
            break;
        case 3:
            memmove(bytes + at, bytes + random_below(random, size - span + 1), span);
            break;
        default:
            random_fill(random, bytes + at, span);
        }
    }
}

static void mutate_block(struct random *random, struct snapshot *snapshot)
{
    uint8_t *file = snapshot->files[0].bytes;
    uint64_t blocks = ((const struct header *)(void *)file)->checkpoint.block_count;
    uint64_t number = random_below(random, 4) == 0 ? 1 : 1 + random_below(random, blocks);
    struct block *block = (void *)(file + block_offset(BLOCK_BYTES, number));
    size_t first = offsetof(struct block, stamp);
    mutate(random, (uint8_t *)block + first, block_used_bytes(block) - first);
    if (block_used_bytes(block) >= sizeof *block && block_used_bytes(block) <= BLOCK_BYTES)
        block_seal(block);
}

static void mutate_header(struct random *random, struct snapshot *snapshot)
{
    struct header *header = (void *)snapshot->files[0].bytes;
    size_t first = offsetof(struct header, sequence);
    mutate(random, (uint8_t *)header + first, offsetof(struct header, unused) - first);
    reseal_header(header);
    memcpy(snapshot->files[0].bytes + HEADER_SPACING_BYTES, header, sizeof *header);
}

static struct batch_header *choose_batch(struct random *random, const struct snapshot_file *file)
{
    const struct generation_header *generation = (void *)file->bytes;
    struct batch_header *batches[MAX_BATCHES] = {0};
    size_t count = 0;
    for (size_t offset = generation->first_offset; offset + sizeof **batches <= file->size;) {
        struct batch_header *batch = (void *)(file->bytes + offset);
        if (batch->kind == 0 || count == MAX_BATCHES)
            break;
        batches[count++] = batch;
        offset += sizeof *batch + batch->stored_bytes + batch->padding_bytes;
    }
    return batches[random_below(random, count)];
}

/* From the start of a record, so that the heads of all are within easy reach. */
static void mutate_records(struct random *random, uint8_t *records, size_t size)
{
    hail_bytes rest = {records, size};
    struct record record;
    for (hail_bytes next = rest; random_below(random, 4) != 0 && record_take(&next, &record);)
        rest = next.size > 0 ? next : rest;
    mutate(random, records + (size - rest.size), rest.size);
}

static void mutate_journal(struct random *random, struct snapshot *snapshot)
{
    struct snapshot_file *file = &snapshot->files[1 + random_below(random, snapshot->count - 1)];
    struct generation_header *generation = (void *)file->bytes;
    struct batch_header *batch = choose_batch(random, file);
    uint64_t part = random_below(random, 10);
    if (part == 0 || batch == NULL) {
        size_t first = offsetof(struct generation_header, first_position);
        mutate(random, file->bytes + first, sizeof *generation - first);
        generation_header_seal(generation);
        return;
    }
    uint8_t *records = (uint8_t *)(batch + 1);
    if (part == 1)
        mutate(random, (uint8_t *)batch, sizeof *batch);
    else
        mutate_records(random, records, batch->stored_bytes);
    uint64_t salt = batch_salt(generation->chain, generation->generation,
                               (uint64_t)((uint8_t *)batch - file->bytes));
    size_t size = min_u64(batch->stored_bytes, (size_t)(file->bytes + file->size - records));
    batch->records_checksum = checksum32(records, size, salt);
    batch_header_seal(batch, salt);
}

/* Reading every byte lets the sanitizers see a slice that strays. */
static int touch_record(void *context, const hail_record *record)
{
    *(uint64_t *)context += checksum64(record->key.data, record->key.size, 0) +
                            checksum64(record->value.data, record->value.size, 0);
    return HAIL_OK;
}

static int touch_entry(void *context, const hail_block_entry *entry)
{
    return touch_record(context, &(hail_record){.key = entry->key, .value = entry->value});
}

/* Walks the keys, and looks each one up. False unless all goes as it should in a tree. */
static bool walk(hail_db *db, bool forwards, uint64_t keys)
{
    hail_cursor *cursor = NULL;
    assert_ok(db, hail_cursor_open(db, &cursor));
    hail_bytes key, value, again;
    uint64_t count = 0;
    bool found_all = true;
    int result = HAIL_OK;
    while ((result = (forwards ? hail_cursor_next : hail_cursor_previous)(cursor, &key, &value)) ==
           HAIL_OK) {
        count++;
        found_all &= hail_get(db, key, &again) == HAIL_OK && compare_bytes(value, again) == 0;
    }
    hail_cursor_close(cursor);
    return result == HAIL_ENOTFOUND && found_all && count == keys;
}

static bool change(hail_db *db, struct random *random)
{
    bool all_done = true;
    for (uint64_t row = 0; row < SNAPSHOT_ROWS; row++) {
        char key[32];
        snprintf(key, sizeof key, "%" PRIx64, random_next(random));
        if (row % 2 == 0)
            all_done &= hail_put(db, bytes_of(key), bytes_of(key)) == HAIL_OK;
        int result = delete_row(db, row);
        all_done &= result == HAIL_OK || result == HAIL_ENOTFOUND;
    }
    return hail_reorg(db, NULL) == HAIL_OK && all_done;
}

/* True if the engine found nothing wrong. */
static bool exercise(struct sim *sim, uint64_t seed, struct random *random)
{
    hail_options options = tiny_options(sim);
    options.portable |= seed % 2 == 0;
    uint64_t digest = 0;
    (void)hail_read_journal(SIM_DATABASE, &options, touch_record, &digest, NULL);
    hail_db *db = NULL;
    if (hail_open(SIM_DATABASE, &options, &db, NULL) != HAIL_OK)
        return false;

    hail_integ_report report = {0};
    bool sound = hail_integ(db, &report) == HAIL_OK;
    hail_block_info info;
    for (uint32_t block = 1; block < 100; block++)
        (void)hail_inspect_block(db, block, &info, touch_entry, &digest);
    bool behaves = walk(db, true, report.keys);
    behaves &= walk(db, false, report.keys);
    behaves &= change(db, random);
    behaves &= hail_integ(db, NULL) == HAIL_OK;
    if (sound && !behaves)
        fail_msg("TEST_SEED=%" PRIu64 " passed the check and misbehaved: %s", seed,
                 hail_message(db));
    (void)hail_close(db, NULL, NULL);
    return sound;
}

static void fuzz(uint64_t usual, const struct snapshot *original,
                 void (*damage)(struct random *, struct snapshot *))
{
    uint64_t accepted = 0, refused = 0;
    FOR_SEEDS(seed, usual)
    {
        snprintf(hang_message, sizeof hang_message, "TEST_SEED=%" PRIu64 " hangs\n", seed);
        limit_cpu_time(PATIENCE_S);
        struct random random = random_seeded(seed, 0);
        struct snapshot mutant = snapshot_copy(original);
        damage(&random, &mutant);
        struct sim *sim = snapshot_boot(&mutant);
        ++*(exercise(sim, seed, &random) ? &accepted : &refused);
        sim_free(sim);
        snapshot_free(&mutant);
    }
    limit_cpu_time(0);
    print_message("%" PRIu64 " accepted, %" PRIu64 " refused\n", accepted, refused);
    if (accepted + refused > 20) /* so the mutations do get past the checksums */
        assert_true(accepted > 0 && refused > 0);
}

static void blocks(void **state)
{
    (void)state;
    fuzz(1200, &closed, mutate_block);
}

static void headers(void **state)
{
    (void)state;
    fuzz(200, &closed, mutate_header);
    fuzz(200, &crashed, mutate_header);
}

static void journals(void **state)
{
    (void)state;
    fuzz(1200, &crashed, mutate_journal);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks),
        cmocka_unit_test(headers),
        cmocka_unit_test(journals),
    };
    signal(SIGPROF, report_hang);
    closed = snapshot_of_closed_database(1);
    crashed = snapshot_of_crashed_database(1);
    int failures = RUN_CHOSEN_TESTS(tests, argc, argv);
    snapshot_free(&closed);
    snapshot_free(&crashed);
    return failures;
}
