/* The tables that explain a score: time, latency, bytes written and load. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/field.h"

#include <math.h>

const struct time_part time_parts[TIME_PART_COUNT] = {
    {"cpu", "CPU"},    {"read", "reads"}, {"write", "writes"},
    {"sync", "syncs"}, {"lock", "locks"}, {"other", "other"},
};

bool time_split_of(const struct result_case *item, double percent[TIME_PART_COUNT])
{
    double total = 0;
    for (size_t part = 0; part < TIME_PART_COUNT; part++) {
        percent[part] = field_number(field(item->run, "time_split_s"), time_parts[part].key);
        total += percent[part] > 0 ? percent[part] : 0;
    }
    for (size_t part = 0; part < TIME_PART_COUNT; part++)
        percent[part] *= 100 / total;
    return total > 0 && case_is_scored(item);
}

void section_time_split(struct page page, const struct cases *cases)
{
    struct table *table = table_new(NULL);
    table_title(table, "Where the workers' time went%s", typical_run_remark(cases));
    table_column(table, "case", TABLE_LEFT);
    for (size_t part = 0; part < TIME_PART_COUNT; part++)
        table_column(table, time_parts[part].name, TABLE_RIGHT);

    FOR_EACH_CASE (item, cases) {
        double percent[TIME_PART_COUNT];
        if (!time_split_of(item, percent))
            continue;
        table_cell(table, "%s", item->label);
        for (size_t part = 0; part < TIME_PART_COUNT; part++)
            table_cell(table, "%s", format_quantity(percent[part], "%").text);
    }
    table_print(table, page.out, page.style);
}

const char *typical_run_remark(const struct cases *cases)
{
    return cases->repeated ? ", in the run nearest the median" : "";
}

const struct percentile percentiles[PERCENTILE_COUNT] = {
    {"p50", "median", 2},   {"p90", "90%", 10},       {"p95", "95%", 20},    {"p99", "99%", 100},
    {"p999", "99.9%", 1e3}, {"p9999", "99.99%", 1e4}, {"max", "maximum", 0},
};

double percentile_us(const json_t *latency, const struct percentile *percentile)
{
    bool too_few = field_number(latency, "count") < percentile->one_in;
    return too_few ? NAN : field_number(latency, percentile->key);
}

void section_latency(struct page page, const struct cases *cases)
{
    struct table *table = table_new(NULL);
    table_title(table, "Latency of the operations that were timed%s", typical_run_remark(cases));
    table_column(table, "case", TABLE_LEFT);
    table_column(table, "operation", TABLE_LEFT);
    table_column(table, "timed", TABLE_RIGHT);
    for (size_t i = 0; i < PERCENTILE_COUNT; i++)
        table_column(table, percentiles[i].name, TABLE_RIGHT);

    FOR_EACH_CASE (item, cases->headline) {
        const char *operation;
        const json_t *latency;
        json_object_foreach (field(item->run, "latency_us"), operation, latency) {
            if (!case_is_scored(item) || !field(latency, "max"))
                continue;
            table_cell(table, "%s", item->label);
            table_cell(table, "%s", operation);
            table_cell(table, "%s", format_quantity(field_number(latency, "count"), "").text);
            for (size_t i = 0; i < PERCENTILE_COUNT; i++)
                table_cell(table, "%s",
                           format_quantity(percentile_us(latency, &percentiles[i]), "us").text);
        }
    }
    table_print(table, page.out, page.style);
}

static void medians_table(struct page page, const struct cases *cases, const char *title,
                          const struct metric *columns, size_t count)
{
    struct table *table = table_new(NULL);
    table_title(table, "%s%s", title, cases->repeated ? ": medians" : "");
    table_column(table, "case", TABLE_LEFT);
    for (size_t i = 0; i < count; i++)
        table_column(table, columns[i].name, TABLE_RIGHT);
    FOR_EACH_CASE (item, cases) {
        if (!case_is_scored(item))
            continue;
        table_cell(table, "%s", item->label);
        for (size_t i = 0; i < count; i++)
            table_cell(table, "%s",
                       format_quantity(case_median(item, &columns[i]).value, columns[i].unit).text);
    }
    table_print(table, page.out, page.style);
}

static double engine_amplification(const json_t *run)
{
    return field_number(run, "written_bytes") / field_number(run, "payload_bytes");
}

static double device_amplification(const json_t *run)
{
    return field_number(run, "system.device_write_bytes") / field_number(run, "payload_bytes");
}

void section_amplification(struct page page, const struct cases *cases)
{
    const struct metric columns[] = {
        METRIC_FIELD("stored", "B", "payload_bytes"),
        METRIC_FIELD("written to files", "B", "written_bytes"),
        {.name = "per byte stored", .unit = "x", .derive = engine_amplification},
        METRIC_FIELD("to the device, by all programs", "B", "system.device_write_bytes"),
        {.name = "per byte stored", .unit = "x", .derive = device_amplification},
    };
    /* Older results, which have no spans, did not count all these over the same interval. */
    const char *title = field(cases->headline->items->run, "spans")
                            ? "Write amplification, with any load and the close"
                            : "Write amplification";
    medians_table(page, cases, title, columns, G_N_ELEMENTS(columns));
}

void section_load(struct page page, const struct cases *cases)
{
    const struct metric columns[] = {
        METRIC_FIELD("CPU", "%", "system.cpu_percent"),
        METRIC_FIELD("other programs", "%", "system.other_cpu_percent"),
        METRIC_FIELD("I/O wait", "%", "system.iowait_percent"),
        METRIC_FIELD("device busy", "%", "system.device_busy_percent"),
        METRIC_FIELD("bytes read", "B", "system.device_read_bytes"),
        METRIC_FIELD("reads", "", "system.device_reads"),
        METRIC_FIELD("writes", "", "system.device_writes"),
        METRIC_FIELD("flushes", "", "system.device_flushes"),
        METRIC_FIELD("peak memory", "B", "memory.peak_bytes"),
    };
    medians_table(page, cases, "The machine and the device during the runs", columns,
                  G_N_ELEMENTS(columns));
}
