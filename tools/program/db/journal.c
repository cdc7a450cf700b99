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
        db_print_bytes(stdout, record->key, reading->options->numbers);
    }
    if (record->type == HAIL_RECORD_PUT) {
        fputs(" = ", stdout);
        db_print_bytes(stdout, record->value, reading->options->numbers);
    }
    putchar('\n');
}

static int visit_record(void *context, const hail_record *record)
{
    struct reading *reading = context;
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

static int journal_main(const struct invocation *invocation)
{
    struct reading reading = {.options = invocation->options};
    hail_options options = db_engine_options(invocation->options);
    hail_error error;
    g_autofree char *path = db_file(invocation->operands[0]);
    int status = hail_read_journal(path, &options, visit_record, &reading, &error);
    if (status != HAIL_OK) {
        fflush(stdout); /* so that the error follows the last good record */
        return command_error(EXIT_FAILED, "%s", error.message);
    }

    if (reading.total_count == 0) {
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
    DB_NUMBERS_OPTION,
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
