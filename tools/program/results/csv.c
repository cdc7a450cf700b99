/* Flattens runs into CSV as RFC 4180 quotes it. A column is named by its field's path. */
#include "tools/program/results/csv.h"

#include "tools/program/results/field.h"
#include "tools/program/results/metric.h"
#include "workloads/support/memory.h"
#include "workloads/support/text.h"

#include <stdlib.h>
#include <string.h>

/* These come first and always, so that a script may rely on their places. */
static const char *const leading_columns[] = {
    "workload",      "engine",        "repeat",         "status",        "error",     "verified",
    "crash_safe",    "fs.path",       "fs.type",        "first",         "last",      "longest",
    "longest_start", "highest",       "reads",          "updates",       "elapsed_s", "close_s",
    "reads_per_s",   "updates_per_s", "database_bytes", "journal_bytes",
};

static void append_text(char **line, const char *text)
{
    /* A spreadsheet would run text that begins like a formula; the apostrophe says it is text. */
    bool formula = *text && strchr("=+-@\t\r", *text);
    bool quoted = formula || strpbrk(text, ",;\"\r\n\t");
    text_append(line, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        text_append(line, "%.*s\"\"", (int)(quote - text), text);
    text_append(line, "%s%s", text, quoted ? "\"" : "");
}

static void append_value(char **line, const json_t *value)
{
    if (json_is_string(value))
        append_text(line, json_string_value(value));
    else if (json_is_integer(value))
        text_append(line, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        text_append(line, "%.15g", json_real_value(value));
    else if (json_is_boolean(value))
        text_append(line, "%s", json_is_true(value) ? "true" : "false");
}

static json_t *flattened(const json_t *run)
{
    json_t *row = json_object();
    field_flatten(row, "", run);

    size_t index;
    const json_t *entry;
    json_array_foreach (field(run, "metrics"), index, entry) {
        struct metric metric = metric_from_json(entry);
        char *name =
            text_format("metrics.%s%s%s%s%s%s", metric.phase, *metric.phase ? "." : "", metric.name,
                        *metric.unit ? " (" : "", metric.unit, *metric.unit ? ")" : "");
        json_object_set(row, name, field(entry, "value"));
        free(name);
    }
    return row;
}

/* The header if `row` is NULL. */
static void add_line(struct text_list *lines, json_t *columns, const json_t *row)
{
    char *line = NULL;
    const char *name;
    const json_t *unused;
    json_object_foreach (columns, name, unused) {
        text_append(&line, "%s", line ? "," : "");
        if (row)
            append_value(&line, json_object_get(row, name));
        else
            append_text(&line, name);
    }
    text_append(&line, "\n");
    text_list_take(lines, line);
}

char *csv_from_results(const json_t *document)
{
    json_t *columns = json_object();
    for (size_t i = 0; i < COUNT_OF(leading_columns); i++)
        json_object_set_new(columns, leading_columns[i], json_null());

    json_t *rows = json_array();
    size_t index;
    const json_t *member;
    json_array_foreach (field(document, "runs"), index, member) {
        json_t *row = flattened(member);
        json_object_update_missing(columns, row);
        json_array_append_new(rows, row);
    }

    struct text_list lines = {0};
    add_line(&lines, columns, NULL);
    json_array_foreach (rows, index, member)
        add_line(&lines, columns, member);
    char *text = text_list_join(&lines, "");
    text_list_free(&lines);
    json_decref(rows);
    json_decref(columns);
    return text;
}
