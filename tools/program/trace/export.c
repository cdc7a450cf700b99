/* Writes a trace as CSV, in the JSON that Perfetto opens, and as a log that fio replays. */
#include "tools/program/trace/recording.h"
#include "workloads/support/file.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    PERFETTO_EVENTS_MAX = 2000000, /* a browser tab holds about this many */
    /* The pool's counters need a process. Perfetto takes 0 for the kernel's idle task; this is the
     * first number that Linux never gives out. */
    PERFETTO_POOL_PROCESS = 1 << 22,
};

static const char *const kind_names[] = {
    [STORE_IO_READ] = "read",
    [STORE_IO_WRITE] = "write",
    [STORE_IO_SYNC] = "sync",
    [STORE_IO_COMMIT] = "commit",
};

static const char *const file_kind_names[] = {
    [STORE_FILE_DATABASE] = "database",
    [STORE_FILE_JOURNAL] = "journal",
    [STORE_FILE_DIRECTORY] = "directory",
};

/* The engine names its files and the runner its directories, so none of these needs quoting. */
static const char *file_name(const struct recording *recording, const struct trace_event *event)
{
    return basename(trace_path(recording->trace, event->path));
}

static const char *file_kind(const struct trace_event *event)
{
    return event->kind == STORE_IO_COMMIT ? "" : file_kind_names[event->file_kind];
}

static void write_csv(struct recording *recording, FILE *out)
{
    fputs("start_ns,duration_ns,process,thread,operation,file_kind,file,offset,length,reason\n",
          out);
    struct trace_event event;
    for (uint64_t i = 0; recording_read(recording, i, &event); i++)
        fprintf(out, "%" PRIu64 ",%" PRIu64 ",%d,%d,%s,%s,%s,%" PRIu64 ",%" PRIu64 ",%s\n",
                event.start_ns, event.duration_ns, event.process, event.thread,
                kind_names[event.kind], file_kind(&event), file_name(recording, &event),
                event.offset, event.length, event.reason);
}

/* The Trace Event Format: "X" is a slice with a duration and "C" a counter, in microseconds. */
static void write_perfetto(struct recording *recording, FILE *out)
{
    fprintf(
        out,
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"buffer pool\"}}",
        PERFETTO_POOL_PROCESS);
    for (size_t i = 0; i < recording->sample_count; i++)
        fprintf(out,
                ",\n{\"ph\":\"C\",\"pid\":%d,\"ts\":%.3f,\"name\":\"pool\","
                "\"args\":{\"dirty blocks\":%" PRIu64 ",\"epochs\":%" PRIu64 "}}",
                PERFETTO_POOL_PROCESS, (double)recording->samples[i].time_ns / 1e3,
                recording->samples[i].dirty_blocks, recording->samples[i].epochs);

    struct trace_event event;
    for (uint64_t i = 0; i < PERFETTO_EVENTS_MAX && recording_read(recording, i, &event); i++)
        fprintf(out,
                ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,"
                "\"name\":\"%s%s%s\",\"cat\":\"%s\","
                "\"args\":{\"file\":\"%s\",\"offset\":%" PRIu64 ",\"length\":%" PRIu64 "}}",
                event.process, event.thread, (double)event.start_ns / 1e3,
                (double)event.duration_ns / 1e3, file_kind(&event), *file_kind(&event) ? " " : "",
                kind_names[event.kind], event.reason, file_name(recording, &event), event.offset,
                event.length);
    fputs("\n]}\n", out);
}

/* The database has another name while it is being created, so all its names share one number. */
enum {
    REPLAYED_DATABASE = TRACE_NO_FILE,
    REPLAYED_FILES,
    NOT_REPLAYED = -1,
};

static int replayed_file(const struct trace_event *event)
{
    if (event->path == TRACE_NO_FILE || event->file_kind == STORE_FILE_DIRECTORY)
        return NOT_REPLAYED;
    return event->file_kind == STORE_FILE_DATABASE ? REPLAYED_DATABASE : event->path;
}

/* A replay overwrites its files, so it never names the real ones: it makes its own. */
static void write_fio(struct recording *recording, FILE *out)
{
    uint64_t read_end[REPLAYED_FILES] = {0};
    struct trace_event event;
    for (uint64_t i = 0; recording_read(recording, i, &event); i++) {
        int file = replayed_file(&event);
        if (file != NOT_REPLAYED && event.kind == STORE_IO_READ &&
            event.offset + event.length > read_end[file])
            read_end[file] = event.offset + event.length;
    }

    bool is_open[REPLAYED_FILES] = {false};
    fputs("fio version 2 iolog\n", out);
    for (uint64_t i = 0; recording_read(recording, i, &event); i++) {
        int file = replayed_file(&event);
        if (file == NOT_REPLAYED)
            continue;
        const char *name = file == REPLAYED_DATABASE ? "database" : file_name(recording, &event);
        if (!is_open[file])
            fprintf(out, "replay-%s add\nreplay-%s open\n", name, name);
        /* In place of preallocation, since fio gives up at a read past the end. */
        if (!is_open[file] && read_end[file] > 0)
            fprintf(out, "replay-%s write %" PRIu64 " 1\n", name, read_end[file] - 1);
        is_open[file] = true;
        fprintf(out, "replay-%s %s %" PRIu64 " %" PRIu64 "\n", name,
                event.kind == STORE_IO_SYNC ? "datasync" : kind_names[event.kind], event.offset,
                event.length);
    }
}

static const struct {
    const char *extension;
    void (*write)(struct recording *recording, FILE *out);
} formats[] = {{"csv", write_csv}, {"perfetto.json", write_perfetto}, {"fio", write_fio}};

/* Under another name until it is whole. */
static bool export_one(struct recording *recording, size_t format, const char *path,
                       struct failure *why)
{
    if (path_exists(path))
        return failed(why, "cannot write %s: %s", path, strerror(EEXIST));
    g_autofree char *draft = g_strdup_printf("%s.%08x.new", path, g_random_int());
    FILE *out = fopen(draft, "wxe");
    if (!out)
        return failed_errno(why, "cannot write %s", path);
    formats[format].write(recording, out);
    bool written = (fflush(out) == 0 && !ferror(out) && !ferror(recording->events) &&
                    fdatasync(fileno(out)) == 0) ||
                   failed_errno(why, "cannot write %s", path);
    if ((fclose(out) != 0 && written) || (written && rename(draft, path) != 0))
        written = failed_errno(why, "cannot write %s", path);
    if (!written)
        (void)unlink(draft);
    return written;
}

bool recording_export(struct recording *recording, const char *name, json_t *files,
                      struct failure *why)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s.%s", recording->directory, name, formats[i].extension);
        if (!export_one(recording, i, path, why))
            return false;
        json_array_append_new(files, json_string(basename(path)));
    }
    return true;
}
