/* `db journal`: the journal's records, one a line, and a summary by type. */
#include "tools/program/db/db.h"
#include "tools/program/db/timestamp.h"
#include "tools/program/present/table.h"

#include <inttypes.h>

static const char *const type_names[] = {
    [HAIL_RECORD_PUT] = "put",
    [HAIL_RECORD_DELETE] = "delete",
    [HAIL_RECORD_TRANSACTION] = "transaction",
    [HAIL_RECORD_BEFORE_IMAGE] = "before-image",
    [HAIL_RECORD_EPOCH] = "epoch",
};

struct reading {
    const struct db_options *options;
    int64_t since_ns, until_ns;
    GString *key; /* NULL for any record */
    bool key_is_prefix;
    uint64_t passed_over;
    uint64_t counts[G_N_ELEMENTS(type_names)];
    uint64_t bytes[G_N_ELEMENTS(type_names)];
    uint64_t total_count, total_bytes;
    uint64_t generation;
};

static void print_record(const struct reading *reading, const hail_record *record)
{
    if (reading->total_count == 0 || record->generation != reading->generation)
        printf("generation %" PRIu64 "\n%12s  %-30s  %6s  record\n", record->generation, "position",
               "written", "bytes");
    printf("%12" PRIu64 "  %-30s  %6" PRIu64 "  %s%s", record->position,
           timestamp_format(record->time_ns).text, record->bytes,
           record->in_transaction ? "  " : "", type_names[record->type]);
    if (record->type == HAIL_RECORD_BEFORE_IMAGE)
        printf(" of block %" PRIu32, record->block);
    if (record->type == HAIL_RECORD_PUT || record->type == HAIL_RECORD_DELETE) {
        putchar(' ');
        db_print_key(record->key, reading->options);
    }
    if (record->type == HAIL_RECORD_PUT) {
        fputs(" = ", stdout);
        db_print_value(record->value, reading->options);
    }
    putchar('\n');
}

static bool is_wanted(const struct reading *reading, const hail_record *record)
{
    if (record->time_ns < reading->since_ns || record->time_ns > reading->until_ns)
        return false;
    return !reading->key || (record->key.size > 0 && db_has_prefix(record->key, reading->key) &&
                             (reading->key_is_prefix || record->key.size == reading->key->len));
}

static int visit_record(void *context, const hail_record *record)
{
    struct reading *reading = context;
    if (!is_wanted(reading, record)) {
        reading->passed_over++;
        return HAIL_OK;
    }
    if (!reading->options->summary)
        print_record(reading, record);
    reading->generation = record->generation;
    reading->counts[record->type]++;
    reading->bytes[record->type] += record->bytes;
    reading->total_count++;
    reading->total_bytes += record->bytes;
    return HAIL_OK;
}

static void add_row(struct table *table, const char *name, uint64_t count, uint64_t bytes,
                    uint64_t total_bytes)
{
    table_cell(table, "%s", name);
    table_cell(table, "%s", format_count(count).text);
    table_cell(table, "%s", format_size(bytes).text);
    table_cell(table, "%.1f%%", total_bytes ? 100.0 * (double)bytes / (double)total_bytes : 0);
}

static void print_summary(const struct reading *reading)
{
    struct table *table = table_new(NULL);
    table_column(table, "type", TABLE_LEFT);
    table_column(table, "records", TABLE_RIGHT);
    table_column(table, "size", TABLE_RIGHT);
    table_column(table, "share", TABLE_RIGHT);
    for (size_t type = 0; type < G_N_ELEMENTS(type_names); type++)
        add_row(table, type_names[type], reading->counts[type], reading->bytes[type],
                reading->total_bytes);
    add_row(table, "all", reading->total_count, reading->total_bytes, reading->total_bytes);
    table_print(table, stdout, TABLE_TEXT);
}

static bool set_filters(struct reading *reading, GString *key, struct failure *why)
{
    const struct db_options *options = reading->options;
    if (options->since_time && !timestamp_parse(options->since_time, &reading->since_ns, why))
        return failed_while(why, "--since-time");
    if (options->until_time && !timestamp_parse(options->until_time, &reading->until_ns, why))
        return failed_while(why, "--until-time");
    if (reading->since_ns > reading->until_ns)
        return failed(why, "--since-time is later than --until-time");
    if (options->key && options->prefix)
        return failed(why, "give --key or --prefix, not both");
    const char *typed = options->key ? options->key : options->prefix;
    reading->key = typed ? key : NULL;
    reading->key_is_prefix = options->prefix != NULL;
    return !typed || db_parse_key(typed, options, key, why) ||
           failed_while(why, "%s", options->key ? "--key" : "--prefix");
}

static int journal_main(const struct invocation *invocation)
{
    struct reading reading = {
        .options = invocation->options, .since_ns = INT64_MIN, .until_ns = INT64_MAX};
    g_autoptr(GString) key = g_string_new("");
    struct failure why;
    if (!set_filters(&reading, key, &why))
        return command_error(EXIT_USAGE, "%s", why.text);
    hail_options options = db_engine_options(invocation->options);
    hail_error error;
    g_autofree char *path = db_file(invocation->operands[0]);
    int status = hail_read_journal(path, &options, visit_record, &reading, &error);
    if (status != HAIL_OK) {
        fflush(stdout); /* so that the error follows the last good record */
        return command_error(EXIT_FAILED, "%s", error.message);
    }

    if (reading.total_count == 0 && reading.passed_over > 0) {
        printf("None of the journal's %s records matches.\n",
               format_count(reading.passed_over).text);
    } else if (reading.total_count == 0) {
        puts("No records. The last process to close a database removes its journal, unless it has "
             "--journal-keep.");
    } else {
        if (!reading.options->summary)
            putchar('\n');
        print_summary(&reading);
    }
    return EXIT_OK;
}

static const struct setting journal_options[] = {
    {FLAG_SETTING("summary", struct db_options, summary),
     .help = "Print only the count and size of each type of record"},
    {TEXT_SETTING("since-time", struct db_options, since_time), .value_name = "TIME",
     .aliases = (const char *const[]){"since", NULL},
     .help = "Only what was written at this time or later"},
    {TEXT_SETTING("until-time", struct db_options, until_time), .value_name = "TIME",
     .aliases = (const char *const[]){"until", NULL}, .help = "Only what was written by this time"},
    {TEXT_SETTING("key", struct db_options, key), .value_name = "KEY",
     .help = "Only the updates of this key"},
    {TEXT_SETTING("prefix", struct db_options, prefix), .value_name = "KEY",
     .help = "Only those of keys that begin so; with --global, of a node and all below it"},
    DB_NUMBERS_OPTION,
    DB_GLOBAL_OPTION,
    DB_JOURNAL_FS_OPTION,
    {0},
};

const struct command db_journal_command = {
    .name = "journal",
    .summary = "List the journal's records, and sum them up by type",
    .operands = "DATABASE|JOURNAL-FILE",
    .description = "Reads one generation, or all that a database still has. It changes nothing, so "
                   "it can look at a crashed database before recovery does.",
    .examples = "collatzbench db journal memo.hail --numbers",
    .min_operands = 1,
    .max_operands = 1,
    .options = journal_options,
    .options_bytes = sizeof(struct db_options),
    .main = journal_main,
};
