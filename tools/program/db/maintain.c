/* `db integ`, `db backup` and `db reorg`: looking after a database that may be in use. */
#include "tools/program/db/db.h"
#include "tools/program/present/table.h"
#include "workloads/support/clock.h"

static double fill_percent(const hail_integ_report *report, uint32_t level)
{
    const hail_level_report *row = &report->levels[level];
    return 100.0 * (double)row->used_bytes / ((double)row->nodes * report->block_bytes);
}

static void print_integ(const hail_integ_report *report)
{
    struct table *table = table_new(NULL);
    table_column(table, "level", TABLE_LEFT);
    table_column(table, "blocks", TABLE_RIGHT);
    table_column(table, "entries", TABLE_RIGHT);
    table_column(table, "in use", TABLE_RIGHT);
    table_column(table, "fill", TABLE_RIGHT);
    for (uint32_t level = report->depth; level-- > 0;) {
        const hail_level_report *row = &report->levels[level];
        const char *role = level + 1 == report->depth ? " (root)" : "";
        table_cell(table, "%u%s", level, level == 0 ? " (leaves)" : role);
        table_cell(table, "%s", format_count(row->nodes).text);
        table_cell(table, "%s", format_count(row->entries).text);
        table_cell(table, "%s", format_size(row->used_bytes).text);
        table_cell(table, "%.1f%%", fill_percent(report, level));
    }
    table_print(table, stdout, TABLE_TEXT);

    printf("depth   %u\n", report->depth);
    printf("keys    %s (%s, and %s of values)\n", format_count(report->keys).text,
           format_size(report->key_bytes).text, format_size(report->value_bytes).text);
    printf("blocks  %s of %s, %s free\n", format_count(report->blocks).text,
           format_size(report->block_bytes).text, format_count(report->free_blocks).text);
    if (report->large_values > 0)
        printf("large   %s of the values, in %s overflow blocks\n",
               format_count(report->large_values).text, format_count(report->overflow_blocks).text);
    puts("No errors found.");
}

/* `context` is NULL on the last attempt; otherwise it is told if writers got in the way. */
static int integ(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    bool *busy = context;
    hail_integ_report report;
    int status = hail_integ(db, &report);
    if (status == HAIL_OK)
        print_integ(&report);
    else if (status == HAIL_EBUSY && busy)
        *busy = true;
    else
        return db_failure(db);
    return EXIT_OK;
}

static int integ_main(const struct invocation *invocation)
{
    bool busy = false;
    int code = db_run(invocation, DB_READ, integ, &busy);
    /* Only a handle that can write is able to hold the writers off. */
    return busy ? db_run(invocation, DB_WRITE, integ, NULL) : code;
}

static int backup(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)context;
    const char *path = invocation->operands[1];
    uint64_t start_ns = clock_now_ns();
    if (hail_backup(db, path) != HAIL_OK)
        return db_failure(db);
    printf("Backed up to %s in %s.\n", path, format_seconds(clock_seconds_since(start_ns)).text);
    hail_statistics statistics;
    if (hail_get_statistics(db, &statistics) != HAIL_OK)
        return db_failure(db);
    if (statistics.journal_mode == HAIL_JOURNAL_OFF)
        puts("It can never be rolled forward, because the original has no journal.");
    else if (!statistics.journal_is_kept)
        puts("It can be rolled forward only through a journal that is kept, and the original's is "
             "not: see --journal-keep.");
    return EXIT_OK;
}

static int backup_main(const struct invocation *invocation)
{
    return db_run(invocation, DB_WRITE, backup, NULL);
}

static int reorg(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    (void)context;
    hail_reorg_report report;
    uint64_t start_ns = clock_now_ns();
    if (hail_reorg(db, &report) != HAIL_OK)
        return db_failure(db);
    printf("Visited %s nodes and freed %s blocks for reuse, in %s.\n",
           format_count(report.nodes_visited).text, format_count(report.blocks_freed).text,
           format_seconds(clock_seconds_since(start_ns)).text);
    return EXIT_OK;
}

static int reorg_main(const struct invocation *invocation)
{
    return db_run(invocation, DB_WRITE, reorg, NULL);
}

const struct command db_integ_command = {
    .name = "integ",
    .summary = "Check every block, and report the tree's depth and fill",
    .operands = "DATABASE",
    .description = "Checks each block's checksum and layout, the order of all keys, and that every "
                   "block is in the tree, in a large value or free, exactly once. On damage it "
                   "names the block, and "
                   "the exit code is 1.",
    .min_operands = 1,
    .max_operands = 1,
    .options = db_working_options,
    .options_bytes = sizeof(struct db_options),
    .main = integ_main,
};

const struct command db_backup_command = {
    .name = "backup",
    .summary = "Copy a consistent state to a new file, while writers go on",
    .operands = "DATABASE NEW-FILE",
    .description = "The copy is a database in its own right. To be able to roll it forward with "
                   "`db recover`, give --journal-keep from now on whenever the original changes.",
    .examples = "collatzbench db backup shop.hail monday.hail --journal-keep",
    .min_operands = 2,
    .max_operands = 2,
    .options = db_working_options,
    .options_bytes = sizeof(struct db_options),
    .main = backup_main,
};

const struct command db_reorg_command = {
    .name = "reorg",
    .summary = "Pack the tree into fewer blocks, while others go on working",
    .operands = "DATABASE",
    .description = "The file keeps its size: the tree takes the freed blocks before it grows it.",
    .min_operands = 1,
    .max_operands = 1,
    .options = db_working_options,
    .options_bytes = sizeof(struct db_options),
    .main = reorg_main,
};
