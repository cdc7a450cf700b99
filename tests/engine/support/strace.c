#include "tests/engine/support/strace.h"

#include "engine/format/batch.h"
#include "engine/format/block.h"
#include "engine/format/header.h"
#include "engine/format/record.h"

#include <sys/stat.h>

enum {
    MAX_THREADS = 64,
    MAX_GENERATIONS = 1024
};

/* What a thread's journal call will have achieved when it returns. */
struct pending {
    long thread;
    uint64_t written, durable;
};

struct reading {
    struct trace_summary summary;
    bool believe_syncs;
    uint64_t fs_block_bytes;
    uint64_t written, durable; /* positions in the journal */
    uint64_t generation_ends[MAX_GENERATIONS];
    uint64_t zeroed_ends[MAX_GENERATIONS];
    struct pending pending[MAX_THREADS];
};

static struct pending *pending_of(struct reading *reading, long thread)
{
    struct pending *pending = reading->pending;
    while (pending->thread != 0 && pending->thread != thread)
        assert_true(++pending < reading->pending + MAX_THREADS);
    pending->thread = thread;
    return pending;
}

/* Decodes, in place, the "\x12\x34", SIZE, OFFSET of a write. */
static hail_bytes take_data(char *call, uint64_t *offset)
{
    char *text = strstr(call, "\"\\x");
    assert_non_null(text);
    uint8_t *bytes = (uint8_t *)text++;
    size_t size = 0;
    for (; text[0] == '\\'; text += 4)
        bytes[size++] = (uint8_t)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
    assert_int_equal(strtoull(text + strlen("\", "), &text, 10), size);
    *offset = strtoull(text + strlen(", "), NULL, 10);
    return (hail_bytes){bytes, size};
}

static void note_blocks(struct reading *reading, hail_bytes data)
{
    for (size_t at = 0; at < data.size; at += TRACED_BLOCK_BYTES) {
        uint64_t stamp = load_u64(bytes_from(data, at + offsetof(struct block, stamp)).data);
        reading->summary.blocks_written++;
        reading->summary.blocks_ahead_of_journal += stamp > reading->durable;
    }
}

static void note_batch(struct reading *reading, struct pending *pending, uint64_t generation,
                       hail_bytes data, uint64_t offset)
{
    struct batch_header batch;
    memcpy(&batch, data.data, sizeof batch);
    uint64_t *end = &reading->generation_ends[generation % MAX_GENERATIONS];
    reading->summary.journal_rewrites += offset < *end;
    if (offset == 0)
        return; /* the generation's header */
    uint64_t *zeroed_end = &reading->zeroed_ends[generation % MAX_GENERATIONS];
    if (batch.kind == 0) {
        reading->summary.zeroing_writes++;
        *zeroed_end = offset + data.size;
        return;
    }
    *end = offset + data.size;
    reading->summary.batches_over_zeros += *end <= *zeroed_end;
    pending->written = batch.position + batch.stored_bytes;
    if (reading->summary.journal.synchronous_opens > 0)
        pending->durable = pending->written;
}

static void note_open(struct reading *reading, struct traced_file *file, const char *call)
{
    if (strstr(call, "O_RDONLY") != NULL || strstr(call, "ENOENT") != NULL)
        return;
    file->opens_for_writing++;
    file->direct_opens += strstr(call, "O_DIRECT") != NULL;
    file->synchronous_opens += strstr(call, "O_DSYNC") != NULL;
    if (file == &reading->summary.journal)
        reading->summary.generations_created += strstr(call, "O_CREAT") != NULL;
}

static void note_call(struct reading *reading, struct pending *pending, char *call)
{
    const char *suffix = strstr(call, ".journal");
    if (suffix == NULL && strstr(call, ".db") == NULL)
        return;
    struct traced_file *file = suffix ? &reading->summary.journal : &reading->summary.database;
    if (strncmp(call, "openat", 6) == 0) {
        note_open(reading, file, call);
    } else if (strncmp(call, "unlink", 6) == 0) {
        file->removals++;
    } else if (strncmp(call, "pwrite", 6) != 0) {
        file->syncs++;
        pending->durable = suffix ? reading->written : 0;
    } else {
        uint64_t offset = 0;
        bool is_being_created = strstr(call, ".new>") != NULL;
        hail_bytes data = take_data(call, &offset);
        file->writes++;
        file->bytes += data.size;
        file->partial_writes +=
            !is_being_created && (offset | data.size) % reading->fs_block_bytes != 0;
        if (suffix != NULL)
            note_batch(reading, pending, strtoull(suffix - 6, NULL, 10), data, offset);
        else if (offset >= FIRST_BLOCK_OFFSET && !is_being_created)
            note_blocks(reading, data);
    }
}

/* A call that another thread's interrupts takes two lines: its start, and later its return. */
static void note_line(struct reading *reading, char *line)
{
    char *call = NULL;
    struct pending *pending = pending_of(reading, strtol(line, &call, 10));
    call += strspn(call, " ");
    bool returns = strstr(call, "<unfinished ...>") == NULL;
    if (strncmp(call, "<...", 4) != 0)
        note_call(reading, pending, call);
    if (!returns)
        return;
    reading->written = max_u64(reading->written, pending->written);
    if (reading->believe_syncs)
        reading->durable = max_u64(reading->durable, pending->durable);
}

struct trace_summary strace_summarise(const char *log_path, bool believe_syncs)
{
    struct stat status;
    assert_int_equal(stat(log_path, &status), 0);
    struct reading reading = {.believe_syncs = believe_syncs,
                              .fs_block_bytes = min_u64(status.st_blksize, TRACED_BLOCK_BYTES)};
    FILE *log = fopen(log_path, "r");
    assert_non_null(log);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, log) > 0;)
        note_line(&reading, line);
    free(line);
    assert_int_equal(fclose(log), 0);
    return reading.summary;
}
