/* `db tree`: the B+tree as an outline on the terminal, and as a picture. */
#include "tools/program/db/db.h"
#include "tools/program/present/figure.h"
#include "workloads/support/file.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    CHILDREN_OUTLINED = 3, /* the first two and the last */
    BOXES_PER_LEVEL = 600, /* narrower nodes are drawn together */
    LABELS_PER_LEVEL = 14,
};

struct node {
    hail_block_info info;
    uint32_t *children;
    size_t child_count;
};

static int add_child(void *context, const hail_block_entry *entry)
{
    struct node *node = context;
    if (node->info.level > 0) {
        node->children = g_realloc_n(node->children, node->child_count + 1, sizeof(uint32_t));
        node->children[node->child_count++] = entry->child;
    }
    return HAIL_OK;
}

/* Free node->children afterwards. Levels must fall on the way down, so every walk ends. */
static bool read_node(hail_db *db, uint32_t block, uint32_t parent_level, struct node *node,
                      struct failure *why)
{
    *node = (struct node){0};
    if (hail_inspect_block(db, block, &node->info, add_child, node) != HAIL_OK)
        return failed(why, "%s", hail_message(db));
    if (node->info.is_free || node->info.is_overflow || node->info.level >= parent_level)
        return failed(why, "block %" PRIu32 " moved while the tree was being read", block);
    add_child(node, &(hail_block_entry){.child = node->info.link});
    return true;
}

struct walk {
    hail_db *db;
    uint64_t block_bytes;
    const struct db_options *options;
    struct failure why;

    /* For the picture. A node is as wide as the leaves below it. */
    struct figure *figure;
    double leaves_per_box, leaves_per_label;
    uint64_t leaves;
    struct box {
        uint64_t first_leaf, nodes, used_bytes;
    } boxes[HAIL_MAX_DEPTH];
};

static double fill_percent(const struct walk *walk, uint64_t used_bytes, uint64_t nodes)
{
    return 100.0 * (double)used_bytes / (double)(nodes * walk->block_bytes);
}

static void print_node(const struct walk *walk, const struct node *node)
{
    const hail_block_info *info = &node->info;
    static const char *const nouns[2][2] = {{"keys", "key"}, {"children", "child"}};
    size_t count = info->level ? node->child_count : info->entries;
    printf("block %" PRIu32 ": %zu %s, %.0f%% full", info->block, count,
           nouns[info->level > 0][count == 1], fill_percent(walk, info->used_bytes, 1));
    if (info->high.size > 0) {
        fputs(", up to ", stdout);
        db_print_key(info->high, walk->options);
    }
    putchar('\n');
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the tree */
static bool outline(struct walk *walk, uint32_t block, uint32_t parent_level, const char *indent)
{
    struct node node;
    bool ok = read_node(walk->db, block, parent_level, &node, &walk->why);
    if (ok)
        print_node(walk, &node);
    for (size_t i = 0; ok && i < node.child_count; i++) {
        size_t last = node.child_count - 1;
        if (i == CHILDREN_OUTLINED - 1 && last > CHILDREN_OUTLINED) {
            printf("%s├─ … %zu more\n", indent, last - i);
            i = last;
        }
        printf("%s%s", indent, i == last ? "└─ " : "├─ ");
        char *deeper = g_strdup_printf("%s%s", indent, i == last ? "   " : "│  ");
        ok = outline(walk, node.children[i], node.info.level, deeper);
        free(deeper);
    }
    free(node.children);
    return ok;
}

/* `block` labels the box; 0 for none. */
static void draw_box(struct walk *walk, uint32_t level, uint32_t block)
{
    struct box *box = &walk->boxes[level];
    if (box->nodes > 0)
        FIGURE_ROW(walk->figure, level, (double)box->first_leaf, (double)walk->leaves,
                   fill_percent(walk, box->used_bytes, box->nodes), block);
    *box = (struct box){.first_leaf = walk->leaves};
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the tree */
static bool draw_subtree(struct walk *walk, uint32_t block, uint32_t parent_level)
{
    struct node node;
    bool ok = read_node(walk->db, block, parent_level, &node, &walk->why);
    for (size_t i = 0; ok && i < node.child_count; i++)
        ok = draw_subtree(walk, node.children[i], node.info.level);
    free(node.children);
    if (!ok)
        return false;

    walk->leaves += node.info.level == 0;
    struct box *box = &walk->boxes[node.info.level];
    box->nodes++;
    box->used_bytes += node.info.used_bytes;
    double width = (double)(walk->leaves - box->first_leaf);
    if (width >= walk->leaves_per_box)
        draw_box(walk, node.info.level,
                 box->nodes == 1 && width >= walk->leaves_per_label ? block : 0);
    return true;
}

static bool draw(struct walk *walk, const char *directory)
{
    hail_integ_report report;
    if (hail_integ(walk->db, &report) != HAIL_OK)
        return failed(&walk->why, "%s", hail_message(walk->db));
    if (!directory_create(directory, &walk->why))
        return false;
    walk->leaves_per_box = (double)report.levels[0].nodes / BOXES_PER_LEVEL;
    walk->leaves_per_label = (double)report.levels[0].nodes / LABELS_PER_LEVEL;
    walk->figure = figure_new(directory, "tree", "tree");
    if (!draw_subtree(walk, HAIL_ROOT_BLOCK, HAIL_MAX_DEPTH)) {
        figure_discard(walk->figure);
        return false;
    }
    for (uint32_t level = 0; level < report.depth; level++) {
        draw_box(walk, level, 0);
        figure_append_number(walk->figure, "nodes", (double)report.levels[level].nodes);
    }
    char *heading = g_strdup_printf("A B+tree of %s keys", format_count(report.keys).text);
    figure_text(walk->figure, "heading", heading);
    free(heading);
    figure_size(walk->figure, 960, 170 + 70 * (int)report.depth);
    if (!figure_draw(walk->figure, &walk->why))
        return false;
    printf("\nDrawn as tree.svg and tree.png in %s\n", directory);
    return true;
}

static int show_tree(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)context;
    const struct db_options *options = invocation->options;
    hail_statistics statistics;
    if (hail_get_statistics(db, &statistics) != HAIL_OK)
        return db_failure(db);
    struct walk walk = {.db = db, .block_bytes = statistics.block_bytes, .options = options};
    if (outline(&walk, HAIL_ROOT_BLOCK, HAIL_MAX_DEPTH, "") &&
        (!options->out || draw(&walk, options->out)))
        return EXIT_OK;
    return command_error(EXIT_FAILED, "%s", walk.why.text);
}

static int tree_main(const struct invocation *invocation)
{
    return db_run(invocation, DB_READ, show_tree, NULL);
}

static const struct setting tree_options[] = {
    {TEXT_SETTING("out", struct db_options, out), .value_name = "DIR",
     .help = "Also draw the whole tree there, each block shaded by its fill"},
    DB_NUMBERS_OPTION,
    DB_JOURNAL_FS_OPTION,
    DB_JOURNAL_KEEP_OPTION,
    {0},
};

const struct command db_tree_command = {
    .name = "tree",
    .summary = "Outline the B+tree, or draw all of it",
    .operands = "DATABASE",
    .description = "The outline shows each node's first and last children.",
    .examples = "collatzbench db tree memo.hail --out pictures",
    .min_operands = 1,
    .max_operands = 1,
    .options = tree_options,
    .options_bytes = sizeof(struct db_options),
    .main = tree_main,
};
