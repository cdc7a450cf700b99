/* `db block`: one block of the database, explained. */
#include "tools/program/db/db.h"

#include <inttypes.h>

struct listing {
    const hail_block_info *info;
    const struct db_options *options;
    uint32_t count;
    uint64_t key_bytes, shared_bytes;
};

static void print_fence(const char *label, hail_bytes fence, const struct db_options *options)
{
    printf("  %-13s", label);
    if (fence.size > 0)
        db_print_key(fence, options);
    else
        fputs("no bound", stdout);
    putchar('\n');
}

static void print_head(const hail_block_info *info, uint64_t block_bytes,
                       const struct db_options *options)
{
    printf("Block %" PRIu32 "%s is ", info->block,
           info->block == HAIL_ROOT_BLOCK ? ", the root," : "");
    if (info->level == 0)
        puts("a leaf: it holds keys and their values.");
    else
        printf("an inner node at level %" PRIu32 ": it says which child holds a key.\n",
               info->level);
    printf("  file offset  %" PRIu64 "\n", info->file_offset);
    printf("  in use       %" PRIu32 " of %" PRIu64 " bytes (%.0f%%)\n  entries      %" PRIu32 "\n",
           info->used_bytes, block_bytes, 100.0 * info->used_bytes / (double)block_bytes,
           info->entries);
    printf("  stamp        %" PRIu64 ": it may be written once the journal is durable that far\n",
           info->stamp);
    print_fence("keys above", info->low, options);
    print_fence("and up to", info->high, options);
    printf("\n%5s  %6s  %s\n", "entry", "shared", info->level ? "child" : "key = value");
}

static int print_entry(void *context, const hail_block_entry *entry)
{
    struct listing *listing = context;
    printf("%5" PRIu32 "  %6" PRIu32 "  ", listing->count++, entry->shared_bytes);
    if (listing->info->level > 0)
        printf("block %" PRIu32 " for keys up to ", entry->child);
    db_print_key(entry->key, listing->options);
    if (listing->info->level == 0 && entry->child != 0) {
        printf(" = a large value of %s, from block %" PRIu32, format_size(entry->value.size).text,
               entry->child);
    } else if (listing->info->level == 0) {
        fputs(" = ", stdout);
        db_print_value(entry->value, listing->options);
    }
    putchar('\n');
    listing->key_bytes += entry->key.size;
    listing->shared_bytes += entry->shared_bytes;
    return HAIL_OK;
}

static int explain(hail_db *db, const struct invocation *invocation, void *context)
{
    const struct db_options *options = invocation->options;
    const uint32_t *block = context;
    hail_statistics statistics;
    hail_block_info info;
    int status = hail_get_statistics(db, &statistics);
    if (status == HAIL_OK)
        status = hail_inspect_block(db, *block, &info, NULL, NULL);
    if (status == HAIL_ENOTFOUND)
        return command_error(EXIT_FAILED, "there is no block %" PRIu32 "; `db tree` lists some",
                             *block);
    if (status != HAIL_OK)
        return db_failure(db);
    if (info.is_free) {
        printf("Block %" PRIu32 " is free: the tree will take it before it grows the file.\n",
               *block);
        return EXIT_OK;
    }
    if (info.is_overflow) {
        printf("Block %" PRIu32 " is an overflow block: it holds a piece of a large value.\n",
               *block);
        if (info.link != 0)
            printf("The next piece is in block %" PRIu32 ".\n", info.link);
        return EXIT_OK;
    }

    print_head(&info, statistics.block_bytes, options);
    struct listing listing = {.info = &info, .options = options};
    if (hail_inspect_block(db, *block, &info, print_entry, &listing) != HAIL_OK)
        return db_failure(db);
    if (info.level > 0)
        printf("%15sblock %" PRIu32 " for the rest\n", "", info.link);
    printf("\nOf %" PRIu64 " bytes of keys, %" PRIu64
           " are shared with the key before, and so are not stored.\n",
           listing.key_bytes, listing.shared_bytes);
    return EXIT_OK;
}

static int block_main(const struct invocation *invocation)
{
    const char *text = invocation->operands[1];
    uint64_t number = HAIL_ROOT_BLOCK;
    struct failure why;
    if (text && !parse_count(text, &number, &why))
        return command_error(EXIT_USAGE, "the block: %s", why.text);
    if (number < HAIL_ROOT_BLOCK || number > UINT32_MAX)
        return command_error(EXIT_USAGE, "blocks are numbered from %d to %" PRIu32, HAIL_ROOT_BLOCK,
                             UINT32_MAX);
    uint32_t block = (uint32_t)number;
    return db_run(invocation, DB_READ, explain, &block);
}

const struct command db_block_command = {
    .name = "block",
    .summary = "Explain one block, entry by entry",
    .operands = "DATABASE [BLOCK]",
    .description = "Without a number it shows the root, which is block 1.",
    .examples = "collatzbench db block memo.hail 2 --numbers",
    .min_operands = 1,
    .max_operands = 2,
    .options = db_key_options,
    .options_bytes = sizeof(struct db_options),
    .main = block_main,
};
