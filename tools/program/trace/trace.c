/*
 * The recorder. A process claims the next slot of the shared ring, fills it and marks it ready.
 * Whoever finds a batch waiting moves it to the spool file. Nobody ever waits for anybody: if the
 * ring fills because a process stopped halfway, further events are counted as lost.
 */
#include "tools/program/trace/recording.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/random.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RING_EVENTS = 1 << 18,
    BATCH_EVENTS = 1 << 10,
};

struct slot {
    _Atomic uint64_t ready; /* the number of the event in it, from 1 */
    struct trace_event event;
};

/* Lives in shared memory, of which only the pages that get used are ever allocated. */
struct trace {
    char directory[PATH_MAX];
    int spool;
    uint64_t start_ns;

    _Atomic uint64_t claimed, spooled, lost;
    atomic_flag spooling;
    int spool_errno;
    struct trace_event batch[BATCH_EVENTS];
    struct slot ring[RING_EVENTS];

    _Atomic uint64_t path_hashes[TRACE_FILES_MAX]; /* a hash table; 0 is a free place */
    char paths[TRACE_FILES_MAX][PATH_MAX];

    size_t sample_count;
    uint64_t sample_interval_ns;
    struct pool_sample samples[TRACE_SAMPLES_MAX];
};

static int create_nameless_file(const char *directory, struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, ".trace-XXXXXX", NULL);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || unlink(path) != 0) {
        failure_set(why, errno, "cannot create the trace in %s", directory);
        if (file >= 0)
            close(file);
        file = -1;
    }
    return file;
}

struct trace *trace_create(const char *directory, struct failure *why)
{
    struct trace *trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (trace == MAP_FAILED) {
        failure_set(why, errno, "cannot allocate the trace");
        return NULL;
    }
    trace->spool = create_nameless_file(directory, why);
    if (trace->spool < 0) {
        munmap(trace, sizeof *trace);
        return NULL;
    }
    snprintf(trace->directory, sizeof trace->directory, "%s", directory);
    trace->start_ns = clock_now_ns();
    trace->sample_interval_ns = NS_PER_MS;
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    close(trace->spool);
    munmap(trace, sizeof *trace);
}

static uint16_t intern_path(struct trace *trace, const char *path)
{
    if (!path)
        return TRACE_NO_FILE;
    uint64_t hash = 0;
    for (const char *c = path; *c; c++)
        hash = random_mix(hash + (unsigned char)*c);
    hash |= UINT64_C(1) << 63;

    for (unsigned probes = 0; probes < TRACE_FILES_MAX; probes++) {
        uint16_t index = (uint16_t)((hash + probes) % TRACE_FILES_MAX);
        uint64_t found = atomic_load(&trace->path_hashes[index]);
        if (found == 0 &&
            atomic_compare_exchange_strong(&trace->path_hashes[index], &found, hash)) {
            snprintf(trace->paths[index], PATH_MAX, "%s", path);
            return index;
        }
        if (found == hash)
            return index;
    }
    return TRACE_NO_FILE;
}

const char *trace_path(const struct trace *trace, uint16_t index)
{
    return index < TRACE_FILES_MAX ? trace->paths[index] : "";
}

/* Moves ready events from the ring's tail to the file, and returns how many. One at a time. */
static size_t spool_batch(struct trace *trace)
{
    uint64_t first = atomic_load(&trace->spooled);
    size_t count = 0;
    for (; count < BATCH_EVENTS; count++) {
        const struct slot *slot = &trace->ring[(first + count) % RING_EVENTS];
        if (atomic_load(&slot->ready) != first + count + 1)
            break;
        trace->batch[count] = slot->event;
    }
    if (!trace->spool_errno &&
        !descriptor_write(trace->spool, trace->batch, count * sizeof *trace->batch))
        trace->spool_errno = errno;
    atomic_store(&trace->spooled, first + count);
    return count;
}

static void record(void *context, const struct store_io *io)
{
    struct trace *trace = context;
    const struct trace_event event = {
        .start_ns = io->start_ns - trace->start_ns,
        .duration_ns = io->duration_ns,
        .offset = io->offset,
        .length = io->length,
        .reason = io->reason,
        .process = getpid(),
        .thread = gettid(),
        .path = intern_path(trace, io->path),
        .kind = (uint8_t)io->kind,
        .file_kind = (uint8_t)io->file,
    };

    uint64_t number = atomic_load(&trace->claimed);
    do {
        if (number >= atomic_load(&trace->spooled) + RING_EVENTS) {
            atomic_fetch_add(&trace->lost, 1);
            break;
        }
        if (atomic_compare_exchange_weak(&trace->claimed, &number, number + 1)) {
            trace->ring[number % RING_EVENTS].event = event;
            atomic_store(&trace->ring[number % RING_EVENTS].ready, number + 1);
            break;
        }
    } while (true);

    if (number >= atomic_load(&trace->spooled) + BATCH_EVENTS &&
        !atomic_flag_test_and_set(&trace->spooling)) {
        spool_batch(trace);
        atomic_flag_clear(&trace->spooling);
    }
}

struct store_observer trace_observer(struct trace *trace)
{
    return (struct store_observer){.observe = record, .context = trace};
}

void trace_sample(struct trace *trace, const struct store_stats *stats)
{
    uint64_t now_ns = clock_now_ns() - trace->start_ns;
    size_t count = trace->sample_count;
    /* The last sample is provisional until it is far enough from the one before. */
    if (count >= 2 && trace->samples[count - 1].time_ns - trace->samples[count - 2].time_ns <
                          trace->sample_interval_ns)
        count--;
    if (count == TRACE_SAMPLES_MAX) {
        count /= 2;
        for (size_t i = 0; i < count; i++)
            trace->samples[i] = trace->samples[2 * i];
        trace->sample_interval_ns = now_ns / count;
    }
    trace->samples[count] = (struct pool_sample){
        .time_ns = now_ns,
        .hits = store_counter(stats, "pool_hits"),
        .misses = store_counter(stats, "pool_misses"),
        .epochs = stats->epochs_completed,
        .blocks = store_counter(stats, "pool_blocks"),
        .dirty_blocks = store_counter(stats, "pool_dirty_blocks"),
    };
    trace->sample_count = count + 1;
}

bool recording_open(struct recording *recording, struct trace *trace, struct failure *why)
{
    /* All recorders have gone, but a killed one may have left a slot or a batch half done. */
    off_t whole_bytes = (off_t)(atomic_load(&trace->spooled) * sizeof(struct trace_event));
    if (lseek(trace->spool, whole_bytes, SEEK_SET) < 0)
        return failed_errno(why, "cannot write the trace");
    uint64_t unfinished = 0;
    while (atomic_load(&trace->spooled) < atomic_load(&trace->claimed)) {
        if (spool_batch(trace) == 0) {
            atomic_fetch_add(&trace->spooled, 1);
            unfinished++;
        }
    }
    errno = trace->spool_errno;
    if (errno)
        return failed_errno(why, "cannot write the trace in %s", trace->directory);

    *recording = (struct recording){
        .trace = trace,
        .directory = trace->directory,
        .event_count = atomic_load(&trace->spooled) - unfinished,
        .lost_count = atomic_load(&trace->lost) + unfinished,
        .next_index = UINT64_MAX,
        .samples = trace->samples,
        .sample_count = trace->sample_count,
    };
    int copy = fcntl(trace->spool, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0 && (recording->events = fdopen(copy, "r")))
        return true;
    failure_set(why, errno, "cannot read the trace back");
    if (copy >= 0)
        close(copy);
    return false;
}

bool recording_read(struct recording *recording, uint64_t index, struct trace_event *event)
{
    if (index >= recording->event_count)
        return false;
    if (index != recording->next_index &&
        fseeko(recording->events, (off_t)(index * sizeof *event), SEEK_SET) != 0)
        return false;
    recording->next_index = index + 1;
    return fread(event, sizeof *event, 1, recording->events) == 1;
}

bool recording_close(struct recording *recording, struct failure *why)
{
    bool intact = !ferror(recording->events);
    return (fclose(recording->events) == 0 && intact) || failed(why, "cannot read the trace back");
}

bool trace_save(struct trace *trace, const char *name, bool draw, json_t *result,
                struct failure *why)
{
    struct recording recording;
    if (!recording_open(&recording, trace, why))
        return false;

    json_auto_t *summary = json_object();
    json_set_count(summary, "events", recording.event_count);
    json_set_count(summary, "lost_events", recording.lost_count);
    json_t *files = json_child_array(summary, "files");
    bool saved = recording_export(&recording, name, files, why) &&
                 (!draw || recording_draw(&recording, name, files, why));
    if (result)
        json_object_set(result, "trace", summary);
    return recording_close(&recording, why) && saved;
}
