/* Writes rows as CSV, and flattens runs into rows. */
#include "tools/program/results/csv.h"

#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"
#include "tools/program/results/metric.h"
#include "workloads/support/json.h"

#include <glib.h>
#include <string.h>

/* These come first and always, so that a script may rely on their places. */
static const char *const run_columns[] = {
    "workload",      "engine",        "repeat",         "status",        "error",     "verified",
    "crash_safe",    "fs.path",       "fs.type",        "first",         "last",      "longest",
    "longest_start", "highest",       "reads",          "updates",       "elapsed_s", "close_s",
    "reads_per_s",   "updates_per_s", "database_bytes", "journal_bytes", NULL,
};

static void append_text(GString *csv, const char *text)
{
    /* A spreadsheet would run text that begins like a formula; the apostrophe says it is text. */
    bool formula = *text && strchr("=+-@\t\r", *text);
    const char *quote = formula || strpbrk(text, ",;\"\r\n\t") ? "\"" : "";
    g_auto(GStrv) pieces = g_strsplit(text, "\"", -1);
    g_autofree char *doubled = g_strjoinv("\"\"", pieces);
    g_string_append_printf(csv, "%s%s%s%s", quote, formula ? "'" : "", doubled, quote);
}

static void append_value(GString *csv, const json_t *value)
{
    if (json_is_string(value))
        append_text(csv, json_string_value(value));
    else if (json_is_integer(value))
        g_string_append_printf(csv, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        g_string_append_printf(csv, "%.*g", FIELD_DIGITS, json_real_value(value));
    else if (json_is_boolean(value))
        g_string_append(csv, json_is_true(value) ? "true" : "false");
}

/* The header if `row` is NULL. */
static void append_line(GString *csv, json_t *columns, const json_t *row)
{
    const char *name;
    const json_t *unused;
    json_object_foreach (columns, name, unused) {
        if (row)
            append_value(csv, json_object_get(row, name));
        else
            append_text(csv, name);
        g_string_append_c(csv, ',');
    }
    csv->str[csv->len - 1] = '\n';
}

char *csv_from_rows(const char *const *leading, const json_t *rows)
{
    json_auto_t *columns = json_object();
    for (; *leading; leading++)
        json_object_set_new(columns, *leading, json_null());
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        json_object_update_missing(columns, row);

    GString *csv = g_string_new("");
    append_line(csv, columns, NULL);
    json_array_foreach (rows, index, row)
        append_line(csv, columns, row);
    return g_string_free(csv, false);
}

static json_t *flattened(const json_t *run, const char *caveats)
{
    json_t *row = json_object();
    field_flatten(row, "", run);

    size_t index;
    const json_t *entry;
    json_array_foreach (field(run, "metrics"), index, entry) {
        struct metric metric = metric_from_json(entry);
        g_autofree char *name = g_strdup_printf(
            "metrics.%s%s%s%s%s%s", metric.phase, *metric.phase ? "." : "", metric.name,
            *metric.unit ? " (" : "", metric.unit, *metric.unit ? ")" : "");
        json_object_set(row, name, field(entry, "value"));
    }
    if (*caveats)
        json_set_text(row, "caveats", caveats);
    return row;
}

char *csv_from_results(const json_t *document)
{
    g_autofree char *caveats = caveats_brief(document);
    json_auto_t *rows = json_array();
    size_t index;
    const json_t *run;
    json_array_foreach (field(document, "runs"), index, run)
        json_array_append_new(rows, flattened(run, caveats));
    return csv_from_rows(run_columns, rows);
}
