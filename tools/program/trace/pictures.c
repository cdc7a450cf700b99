/* The trace's three pictures: where the I/O went, a few commits up close, and the pool. */
#include "tools/program/present/figure.h"
#include "tools/program/present/present.h"
#include "tools/program/trace/recording.h"
#include "workloads/support/clock.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <math.h>
#include <string.h>

enum {
    DOTS_PER_SERIES = 2500,
    COMMITS_EACH_SIDE = 3, /* journal writes shown before and after the chosen one */
    EVENTS_EACH_SIDE = 150,
    LANES_MAX = 12,
};

/* In the order of the scripts' data blocks and colours. */
enum series {
    JOURNAL_WRITE,
    DATABASE_WRITE,
    DATABASE_READ,
    JOURNAL_SYNC,
    DATABASE_SYNC,
    COMMIT_WAIT,
    OTHER,
};

static const char *const series_names[] = {"journal write", "database write", "database read",
                                           "journal sync",  "database sync",  "commit waits"};

static enum series series_of(const struct trace_event *event)
{
    if (event->kind == STORE_IO_COMMIT)
        return COMMIT_WAIT;
    if (event->file_kind == STORE_FILE_DIRECTORY)
        return OTHER;
    bool journal = event->file_kind == STORE_FILE_JOURNAL;
    if (event->kind == STORE_IO_SYNC)
        return journal ? JOURNAL_SYNC : DATABASE_SYNC;
    if (event->kind == STORE_IO_WRITE)
        return journal ? JOURNAL_WRITE : DATABASE_WRITE;
    return journal ? OTHER : DATABASE_READ;
}

/* Each of the three returns false if it has nothing to show. */
static bool plot_offsets(struct recording *recording, struct figure *figure)
{
    uint64_t counts[OTHER + 1] = {0};
    uint64_t end_ns = 0;
    struct trace_event event;
    for (uint64_t i = 0; recording_read(recording, i, &event); i++) {
        counts[series_of(&event)]++;
        end_ns = MAX(end_ns, event.start_ns + event.duration_ns);
    }
    figure_text(figure, "heading", "Where the engine read and wrote");
    figure_number(figure, "end_s", seconds_from_ns(end_ns));
    figure_size(figure, 960, 720);

    /* Thinned at random, because every n-th call could fall in step with a pattern. */
    struct random random = random_seeded(1, 0);
    for (enum series series = JOURNAL_WRITE; series <= DATABASE_READ; series++) {
        g_autofree char *label =
            g_strdup_printf("%ss: %s%s", series_names[series], format_count(counts[series]).text,
                            counts[series] > DOTS_PER_SERIES ? " (a sample is drawn)" : "");
        figure_append_text(figure, "label", label);
        figure_block(figure, series_names[series]);
        for (uint64_t i = 0; recording_read(recording, i, &event); i++)
            if (series_of(&event) == series &&
                random_below(&random, counts[series]) < DOTS_PER_SERIES)
                FIGURE_ROW(figure, seconds_from_ns(event.start_ns), (double)event.offset / MIB);
    }
    figure_number(figure, "has_journal", counts[JOURNAL_WRITE] > 0);
    return counts[DATABASE_WRITE] + counts[DATABASE_READ] > 0;
}

/*
 * The journal write to look at. Best is one that several commits share, next one that a database
 * write follows, which shows the write-ahead rule; of equals, the last in the run's first half or
 * else the first after it. False if there is no journal.
 */
static bool choose_moment(struct recording *recording, uint64_t *chosen)
{
    int best = -1;
    uint64_t latest = UINT64_MAX;
    unsigned followers[OTHER + 1] = {0};
    struct trace_event event;
    for (uint64_t i = 0; recording_read(recording, i, &event); i++) {
        if (series_of(&event) == JOURNAL_WRITE) {
            latest = i;
            memset(followers, 0, sizeof followers);
        }
        if (latest == UINT64_MAX || i - latest > EVENTS_EACH_SIDE)
            continue;
        followers[series_of(&event)]++;
        int merit = 2 * (followers[COMMIT_WAIT] > 1) + (followers[DATABASE_WRITE] > 0);
        if (merit > best || (merit == best && i <= recording->event_count / 2)) {
            best = merit;
            *chosen = latest;
        }
    }
    return best >= 0;
}

/* How far from `index` the picture reaches; `step` is 1 or -1. */
static uint64_t window_edge(struct recording *recording, uint64_t index, int step)
{
    int writes = 0;
    struct trace_event event;
    for (int i = 0; i < EVENTS_EACH_SIDE; i++) {
        if (!recording_read(recording, index + (uint64_t)step, &event))
            break;
        writes += series_of(&event) == JOURNAL_WRITE;
        if (writes > COMMITS_EACH_SIDE)
            break;
        index += (uint64_t)step;
        if (step < 0 && writes == COMMITS_EACH_SIDE)
            break; /* so that the picture begins with a write */
    }
    return index;
}

struct lanes {
    int32_t threads[LANES_MAX];
    size_t count;
};

/* From 1. Threads beyond the limit share the last lane. */
static size_t lane_of(struct lanes *lanes, const struct trace_event *event, struct figure *figure)
{
    for (size_t i = 0; i < lanes->count; i++)
        if (lanes->threads[i] == event->thread)
            return i + 1;
    if (lanes->count < LANES_MAX) {
        g_autofree char *name = g_strdup_printf(
            event->thread == event->process ? "process %d" : "helper of %d", event->process);
        lanes->threads[lanes->count++] = event->thread;
        figure_append_text(figure, "lane", lanes->count < LANES_MAX ? name : "all others");
    }
    return lanes->count;
}

static bool plot_commits(struct recording *recording, struct figure *figure)
{
    uint64_t middle = 0;
    if (!choose_moment(recording, &middle))
        return false;
    const uint64_t first = window_edge(recording, middle, -1);
    const uint64_t last = window_edge(recording, middle, 1);

    uint64_t origin_ns = UINT64_MAX;
    struct trace_event event;
    for (uint64_t i = first; i <= last && recording_read(recording, i, &event); i++)
        if (event.kind != STORE_IO_COMMIT && event.start_ns < origin_ns)
            origin_ns = event.start_ns;

    struct lanes lanes = {0};
    for (enum series series = JOURNAL_WRITE; series < OTHER; series++) {
        figure_block(figure, series_names[series]);
        bool seen = false;
        for (uint64_t i = first; i <= last && recording_read(recording, i, &event); i++) {
            if (series_of(&event) != series)
                continue;
            double start_ms = ((double)event.start_ns - (double)origin_ns) / 1e6;
            FIGURE_ROW(figure, (double)lane_of(&lanes, &event, figure), start_ms,
                       start_ms + (double)event.duration_ns / 1e6);
            seen = true;
        }
        figure_append_text(figure, "label", seen ? series_names[series] : "");
    }
    figure_text(figure, "heading", "A few commits up close");
    figure_number(figure, "origin_s", seconds_from_ns(origin_ns));
    figure_size(figure, 960, 285 + 40 * (int)lanes.count);
    return true;
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : NAN;
}

static bool plot_pool(struct recording *recording, struct figure *figure)
{
    figure_text(figure, "heading", "The buffer pool through its epochs");
    struct pool_sample before = {0};
    for (size_t i = 0; i < recording->sample_count; i++) {
        const struct pool_sample *now = &recording->samples[i];
        uint64_t hits = now->hits - before.hits;
        FIGURE_ROW(figure, seconds_from_ns(now->time_ns),
                   percent(hits, hits + now->misses - before.misses),
                   percent(now->dirty_blocks, now->blocks), now->epochs > before.epochs);
        before = *now;
    }
    return recording->sample_count > 0;
}

static const struct {
    const char *name;
    const char *script;
    bool (*plot)(struct recording *recording, struct figure *figure);
} pictures[TRACE_PICTURES] = {
    [TRACE_OFFSETS] = {"offsets", "trace_offsets", plot_offsets},
    [TRACE_COMMITS] = {"commits", "trace_commits", plot_commits},
    [TRACE_POOL] = {"pool", "trace_pool", plot_pool},
};

/* `files` may be NULL. */
static bool draw(struct recording *recording, enum trace_picture picture, const char *name,
                 json_t *files, struct failure *why)
{
    struct figure *figure = figure_new(recording->directory, name, pictures[picture].script);
    if (!pictures[picture].plot(recording, figure)) {
        figure_discard(figure);
        return true;
    }
    g_autofree char *caveat = present_caveat_here();
    g_autoptr(GString) foot = g_string_new(caveat);
    if (recording->lost_count > 0)
        g_string_append_printf(foot, " The recorder lost %s events.",
                               format_count(recording->lost_count).text);
    figure_foot(figure, foot->str);
    if (!figure_draw(figure, why))
        return false;
    if (files)
        json_array_append_new(files, json_sprintf("%s.svg", name));
    return true;
}

bool recording_draw(struct recording *recording, const char *name, json_t *files,
                    struct failure *why)
{
    bool drawn = true;
    for (enum trace_picture picture = 0; drawn && picture < TRACE_PICTURES; picture++) {
        g_autofree char *full_name = g_strdup_printf("%s-%s", name, pictures[picture].name);
        drawn = draw(recording, picture, full_name, files, why);
    }
    return drawn;
}

bool trace_draw(struct trace *trace, enum trace_picture picture, const char *name,
                struct failure *why)
{
    struct recording recording;
    if (!recording_open(&recording, trace, why))
        return false;
    bool drawn = draw(&recording, picture, name, NULL, why);
    return recording_close(&recording, why) && drawn;
}
