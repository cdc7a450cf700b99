/* `db info`: a database's header, and the figures of those who have it open. */
#include "tools/program/db/db.h"
#include "tools/program/db/timestamp.h"
#include "tools/program/present/table.h"
#include "tools/program/results/results.h"

#include <inttypes.h>

enum {
    INFO_SCHEMA = 1
};

static const char *const journal_modes[] = {[HAIL_JOURNAL_BEFORE] = "before",
                                            [HAIL_JOURNAL_NOBEFORE] = "nobefore",
                                            [HAIL_JOURNAL_OFF] = "off"};

static void set_time(json_t *info, const char *name, int64_t unix_ns)
{
    if (unix_ns != 0)
        json_set_text(info, name, timestamp_format(unix_ns).text);
}

static json_t *describe_header(const hail_header_info *header, const char *path)
{
    json_t *info = json_object();
    json_set_count(info, "schema", INFO_SCHEMA);
    json_set_text(info, "file", path);
    json_set_text(info, "state",
                  header->has_writers ? "open"
                  : header->is_open   ? "crashed"
                                      : "closed");
    json_set_count(info, "format_version", header->format_version);
    json_set_count(info, "block_bytes", header->block_bytes);
    json_set_count(info, "blocks", header->blocks);
    json_set_count(info, "free_blocks", header->free_blocks);
    json_set_count(info, "large_values", header->large_values);

    g_autofree char *beside = g_path_get_dirname(path);
    g_autofree char *chain = g_strdup_printf("%08" PRIx32, (uint32_t)header->chain);
    json_set_text(info, "journal_mode", journal_modes[header->journal_mode]);
    json_set_bool(info, "journal_keep", header->journal_keep);
    json_set_text(info, "journal_directory",
                  *header->journal_directory ? header->journal_directory : beside);
    json_set_text(info, "journal_chain", chain);
    json_set_count(info, "journal_generation", header->generation);
    json_set_count(info, "journal_position", header->epoch_position);
    json_set_count(info, "epoch_position", header->epoch_position);
    set_time(info, "epoch_time", header->epoch_time_ns);

    json_set_bool(info, "is_backup", header->is_backup);
    if (header->is_backup) {
        json_set_count(info, "backup_position", header->backup_position);
        set_time(info, "backup_time", header->backup_time_ns);
    }
    if (header->backup_generation != 0)
        json_set_count(info, "journal_kept_for_backup_from", header->backup_generation);
    if (header->is_open && !header->has_writers)
        json_object_del(info, "journal_position"); /* only recovery can find the journal's end */
    return info;
}

/* The header is as of the last epoch. These are as of now. */
static int add_live_figures(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    json_t *info = context;
    hail_statistics now;
    if (hail_get_statistics(db, &now) != HAIL_OK)
        return db_failure(db);
    json_set_count(info, "journal_generation", now.journal_generation);
    json_set_count(info, "journal_position", now.journal_position);
    json_set_count(info, "durable_position", now.durable_position);
    json_set_count(info, "free_blocks", now.free_blocks);
    json_set_count(info, "large_values", now.large_values);
    json_set_count(info, "blocks", now.blocks);
    json_set_bool(info, "epoch_in_progress", now.epoch_in_progress);
    json_set_bool(info, "backup_in_progress", now.backup_in_progress);
    json_set_count(info, "writers", now.writers);
    json_set_count(info, "pool_blocks", now.pool_blocks);
    json_set_count(info, "pool_dirty_blocks", now.pool_dirty_blocks);
#define ADD_COUNTER(field, meaning)                                                                \
    json_set_count(json_child_object(info, "counters"), #field, now.field);
    HAIL_COUNTERS(ADD_COUNTER)
    return EXIT_OK;
}

static void print_counters(const json_t *counters)
{
    static const char *const rows[][2] = {
#define COUNTER_ROW(field, meaning) {#field, meaning},
        HAIL_COUNTERS(COUNTER_ROW)};
    struct table *table = table_new("Since the first writer opened it");
    table_column(table, "counter", TABLE_LEFT);
    table_column(table, "count", TABLE_RIGHT);
    table_column(table, "of", TABLE_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        table_cell(table, "%s", rows[i][0]);
        table_cell(table, "%s", format_count(json_get_count(counters, rows[i][0])).text);
        table_cell(table, "%s", rows[i][1]);
    }
    putchar('\n');
    table_print(table, stdout, TABLE_TEXT);
}

static void print_info(json_t *info)
{
    const char *name;
    json_t *value;
    json_object_del(info, "schema");
    json_object_foreach (info, name, value) {
        if (json_is_integer(value))
            printf("%-20s %" JSON_INTEGER_FORMAT "\n", name, json_integer_value(value));
        else if (json_is_boolean(value))
            printf("%-20s %s\n", name, json_is_true(value) ? "yes" : "no");
        else if (json_is_string(value))
            printf("%-20s %s\n", name, json_string_value(value));
    }
    if (json_object_get(info, "counters"))
        print_counters(json_object_get(info, "counters"));
}

static int info_main(const struct invocation *invocation)
{
    g_autofree char *path = db_file(invocation->operands[0]);
    hail_header_info header;
    hail_error error;
    if (hail_read_header(path, NULL, &header, &error) != HAIL_OK)
        return command_error(EXIT_FAILED, "%s", error.message);
    json_t *info = describe_header(&header, path);
    int code = header.has_writers ? db_run(invocation, DB_WATCH, add_live_figures, info) : EXIT_OK;
    if (((const struct db_options *)invocation->options)->json)
        results_print_json(stdout, info);
    else
        print_info(info);
    json_decref(info);
    return code;
}

static const struct setting info_options[] = {
    {FLAG_SETTING("json", struct db_options, json), .help = "Print it as JSON"},
    {0},
};

const struct command db_info_command = {
    .name = "info",
    .summary = "Show the header, the journal's state and, while it is open, the counters",
    .operands = "DATABASE",
    .description =
        "It changes nothing and holds nobody up, so it can look at a busy or a crashed database.",
    .examples = "collatzbench db info shop.hail",
    .min_operands = 1,
    .max_operands = 1,
    .options = info_options,
    .options_bytes = sizeof(struct db_options),
    .main = info_main,
};
