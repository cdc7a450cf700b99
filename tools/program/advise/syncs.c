/* The first thing that advise prints: what a durable write costs on each target. */
#include "tools/program/advise/advisor.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/present/format.h"
#include "tools/program/run/sync_cost.h"
#include "workloads/support/clock.h"

#include <fcntl.h>

#define ETCD_P99_NS (10 * NS_PER_MS)

enum {
    PASSES = 3 /* so that a drift of the machine falls on all alike */
};

struct subject {
    const struct target *target;
    char *name;
    struct histogram latencies[SYNC_METHODS];
};

static void measure(struct subject *subjects, size_t count, double seconds)
{
    uint64_t start_ns = clock_now_ns();
    double each_s = seconds / (double)(PASSES * SYNC_METHODS * count);
    for (int pass = 0; pass < PASSES && clock_seconds_since(start_ns) < seconds; pass++) {
        for (size_t method = 0; method < SYNC_METHODS; method++) {
            for (struct subject *one = subjects; one < subjects + count && !interrupt_count();
                 one++) {
                const struct filesystem *filesystem = &one->target->filesystem;
                struct failure why;
                if (((sync_methods[method].open_flags & O_DIRECT) && !filesystem->direct_io) ||
                    sync_cost_measure(filesystem->path, &sync_methods[method], each_s,
                                      &one->latencies[method], &why))
                    continue;
                if (pass == 0)
                    command_warning("%s", why.text);
            }
        }
    }
}

static double rate_per_s(const struct histogram *latency)
{
    return latency->count ? (double)latency->count / seconds_from_ns(latency->sum_ns) : 0;
}

static double percentile_us(const struct histogram *latency, double percent)
{
    return (double)histogram_percentile_ns(latency, percent) / NS_PER_US;
}

static void record(json_t *advice, const struct subject *subject)
{
    for (size_t method = 0; method < SYNC_METHODS; method++) {
        const struct histogram *latency = &subject->latencies[method];
        if (latency->count)
            json_array_append_new(
                json_child_array(advice, "sync_costs"),
                json_pack("{sosssIsfsfsf}", "label", json_text(subject->name), "method",
                          sync_methods[method].name, "syncs", (json_int_t)latency->count,
                          "syncs_per_s", rate_per_s(latency), "p50_us", percentile_us(latency, 50),
                          "p99_us", percentile_us(latency, 99)));
    }
}

static void print(struct page page, const struct subject *subjects, size_t count)
{
    struct table *table = table_new("Durable writes of 8 KiB: how many a second, and their p99");
    table_column(table, "method", TABLE_LEFT);
    for (size_t i = 0; i < count; i++)
        table_column(table, subjects[i].name, TABLE_RIGHT);
    for (size_t method = 0; method < SYNC_METHODS; method++) {
        table_cell(table, "%s", sync_methods[method].name);
        for (size_t i = 0; i < count; i++) {
            const struct histogram *latency = &subjects[i].latencies[method];
            g_autofree char *cell =
                g_strdup_printf("%s/s, %s", format_brief(rate_per_s(latency)).text,
                                format_quantity(percentile_us(latency, 99), "us").text);
            table_cell(table, "%s", latency->count ? cell : "not possible");
        }
    }
    table_cell(table, "etcd: append under 10 ms");
    for (size_t i = 0; i < count; i++) {
        const struct histogram *latency = &subjects[i].latencies[SYNC_APPEND];
        bool meets = histogram_percentile_ns(latency, 99) < ETCD_P99_NS;
        table_cell(table, "%s", !latency->count ? "" : meets ? "yes" : "no");
    }
    table_print(table, page.out, page.style);
    fflush(page.out);
}

void syncs_survey(struct advisor *advisor, double seconds)
{
    const struct plan *plan = advisor->base->plan;
    size_t journal_count = g_strv_length(plan->options->journal_fs), count = 0;
    struct subject *subjects = g_malloc0_n(advisor->count + journal_count, sizeof *subjects);
    for (; count < advisor->count; count++) {
        const struct candidate *candidate = &advisor->candidates[count];
        subjects[count].target = candidate->target;
        subjects[count].name = g_strdup(target_name(candidate->target));
    }
    for (const struct target *each = plan->journals; each < plan->journals + journal_count;
         each++) {
        if (!each->path)
            continue;
        g_autofree char *name = advisor_journal_name(advisor, each->path);
        subjects[count].target = each;
        subjects[count++].name = g_strconcat(name, " (journal)", NULL);
    }

    measure(subjects, count, seconds);
    if (!interrupt_count() && advisor->page.out)
        print(advisor->page, subjects, count);
    for (size_t i = 0; i < count; i++) {
        record(advisor->advice, &subjects[i]);
        for (size_t method = 0; i < advisor->count && method < SYNC_METHODS; method++)
            advisor->candidates[i].syncs_per_s =
                MAX(advisor->candidates[i].syncs_per_s, rate_per_s(&subjects[i].latencies[method]));
        g_free(subjects[i].name);
    }
    g_free(subjects);
}
