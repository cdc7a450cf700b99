/* Reads an entry of --mkfs. */
#include "tools/program/lab/recipe.h"

#include "workloads/support/memory.h"
#include "workloads/support/subprocess.h"

#include <stdlib.h>
#include <string.h>

/* By default ext4 leaves its inode tables to be zeroed in the background, during the run. */
#define EXT_OPTIONS "-q", "-F", "-E", "lazy_itable_init=0,lazy_journal_init=0"

static const struct kind {
    const char *type;
    const char *package;
    const char *options[5]; /* ask no questions, and finish the job */
} kinds[] = {
    {"ext2", "e2fsprogs", {EXT_OPTIONS}},   {"ext3", "e2fsprogs", {EXT_OPTIONS}},
    {"ext4", "e2fsprogs", {EXT_OPTIONS}},   {"xfs", "xfsprogs", {"-q"}},
    {"btrfs", "btrfs-progs", {"-q"}},       {"jfs", "jfsutils", {"-q"}},
    {"f2fs", "f2fs-tools", {"-q"}},         {"nilfs2", "nilfs-tools", {"-q"}},
    {"bcachefs", "bcachefs-tools", {"-q"}},
};

static const struct kind *find_kind(const char *type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_same_name(kinds[i].type, type))
            return &kinds[i];
    return NULL;
}

static bool parse_type(const char *text, struct recipe *recipe, struct failure *why)
{
    char *type = text_trimmed(text);
    const struct kind *kind = find_kind(type);
    if (kind) {
        recipe->type = text_copy(kind->type);
        recipe->label = text_copy(kind->type);
    } else {
        struct text_list types = {0};
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            text_list_add(&types, kinds[i].type);
        char *known = text_list_join(&types, ", ");
        failure_set(why, 0,
                    "'%s' is none of the lab's filesystems (%s); options are joined by '+', as in "
                    "ext3:data=journal+noatime",
                    type, known);
        free(known);
        text_list_free(&types);
    }
    free(type);
    return kind != NULL;
}

/* An external journal, or a second device, would have mkfs or mount write outside our image. (A
 * name without a slash is harmless: both run in a private directory.) */
static bool stays_in_the_image(const char *option, struct failure *why)
{
    static const char *const signs[] = {"/", "dev=", "device=", "LABEL=", "ID="};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(option, signs[i]))
            return failed(why,
                          "the option '%s' names a device or file, and the lab touches only images "
                          "that it creates",
                          option);
    return true;
}

static void add_mkfs_words(const char *option, struct recipe *recipe)
{
    struct text_list words = {0};
    text_list_split(&words, option, ' ');
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i])
            text_list_add(&recipe->mkfs_options, words.items[i]);
    text_list_free(&words);
}

static bool parse_options(const char *text, struct recipe *recipe, struct failure *why)
{
    struct text_list options = {0};
    text_list_split(&options, text, '+');
    bool valid = true;
    for (size_t i = 0; valid && i < options.count; i++) {
        const char *option = options.items[i];
        valid = (*option || failed(why, "an option of %s is empty", recipe->type)) &&
                stays_in_the_image(option, why);
        if (option[0] == '-')
            add_mkfs_words(option, recipe);
        else
            text_list_add(&recipe->mount_options, option);
        text_append(&recipe->label, "%c%s", i == 0 ? ':' : '+', option);
    }
    text_list_free(&options);
    return valid;
}

static bool parse_own_throttle(const char *text, struct recipe *recipe, struct failure *why)
{
    char *trimmed = text_trimmed(text);
    text_append(&recipe->label, "@%s", trimmed);
    free(trimmed);
    return throttle_parse(text, &recipe->throttle, why);
}

bool recipe_parse(const char *entry, const struct throttle *throttle, struct recipe *recipe,
                  struct failure *why)
{
    *recipe = (struct recipe){.throttle = *throttle};
    char *copy = text_copy(entry);
    char *own_throttle = copy;
    char *options = strsep(&own_throttle, "@");
    const char *type = strsep(&options, ":");
    bool valid =
        (!strchr(type, '/') ||
         failed(why, "'%s' is a path; the lab formats only images that it creates", type)) &&
        parse_type(type, recipe, why) && (!options || parse_options(options, recipe, why)) &&
        (!own_throttle || parse_own_throttle(own_throttle, recipe, why));
    free(copy);
    return valid;
}

void recipe_free(struct recipe *recipe)
{
    free(recipe->label);
    free(recipe->type);
    text_list_free(&recipe->mkfs_options);
    text_list_free(&recipe->mount_options);
}

/* mke2fs heeds only its last -E, so the user's join ours, which ends our options. */
void recipe_mkfs_command(const struct recipe *recipe, struct text_list *command)
{
    text_list_take(command, text_format("mkfs.%s", recipe->type));
    for (const char *const *option = find_kind(recipe->type)->options; *option; option++)
        text_list_add(command, *option);
    bool merges = text_list_contains(command, "-E");
    size_t extended = command->count - 1;
    const struct text_list *given = &recipe->mkfs_options;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        if (merges && text_starts_with(word, "-E") && (word[2] || i + 1 < given->count))
            text_append(&command->items[extended], ",%s", word[2] ? word + 2 : given->items[++i]);
        else
            text_list_add(command, word);
    }
}

bool recipe_has_mkfs(const struct recipe *recipe, struct failure *why)
{
    char *name = text_format("mkfs.%s", recipe->type);
    char *path = subprocess_find(name);
    bool found = path || failed(why, "%s is not installed (it is in the package %s)", name,
                                find_kind(recipe->type)->package);
    free(path);
    free(name);
    return found;
}
