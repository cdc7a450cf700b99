/* Reads an entry of --mkfs. */
#include "tools/program/lab/recipe.h"

#include "workloads/support/subprocess.h"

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
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (text_same_name(kinds[i].type, type))
            return &kinds[i];
    return NULL;
}

static bool parse_type(const char *text, struct recipe *recipe, struct failure *why)
{
    g_autofree char *type = text_trimmed(text);
    const struct kind *kind = find_kind(type);
    if (kind) {
        recipe->type = kind->type;
        return true;
    }
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", kinds[i].type);
    return failed(why,
                  "'%s' is none of the lab's filesystems (%s); options are joined by '+', as in "
                  "ext3:data=journal+noatime",
                  type, known->str);
}

/* An external journal, or a second device, would have mkfs or mount write outside our image. (A
 * name without a slash is harmless: both run in a private directory.) */
static bool stays_in_the_image(const char *option, struct failure *why)
{
    static const char *const signs[] = {"/", "dev=", "device=", "LABEL=", "ID="};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(option, signs[i]))
            return failed(why,
                          "the option '%s' names a device or file, and the lab touches only images "
                          "that it creates",
                          option);
    return true;
}

static void add_mkfs_words(const char *option, struct recipe *recipe)
{
    g_auto(GStrv) words = text_split(option, ' ');
    for (char **word = words; *word; word++)
        if (**word)
            strv_add(&recipe->mkfs_options, *word);
}

static bool parse_options(const char *text, struct recipe *recipe, GString *label,
                          struct failure *why)
{
    g_auto(GStrv) options = text_split(text, '+');
    for (char **option = options; *option; option++) {
        if (**option == '\0')
            return failed(why, "an option of %s is empty", recipe->type);
        if (!stays_in_the_image(*option, why))
            return false;
        if (**option == '-')
            add_mkfs_words(*option, recipe);
        else
            strv_add(&recipe->mount_options, *option);
        g_string_append_printf(label, "%c%s", option == options ? ':' : '+', *option);
    }
    return true;
}

/* What follows the first '@': a throttle, a disk, or one of each. */
static bool parse_device(char *text, struct recipe *recipe, GString *label, struct failure *why)
{
    bool names_throttle = false;
    for (char *part; (part = strsep(&text, "@"));) {
        g_autofree char *trimmed = text_trimmed(part);
        g_string_append_printf(label, "@%s", trimmed);
        char *model = part;
        g_autofree char *name = text_trimmed(strsep(&model, "="));
        bool is_disk = model && text_same_name(name, "disk");
        bool *named = is_disk ? &recipe->names_disk : &names_throttle;
        if (*named)
            return failed(why, "%s names more than one %s", label->str,
                          is_disk ? "disk" : "throttle");
        *named = true;
        if (is_disk ? !disk_model_parse(model, &recipe->disk, why)
                    : !throttle_parse(trimmed, &recipe->throttle, why))
            return false;
    }
    return true;
}

bool recipe_parse(const char *entry, const struct throttle *throttle, struct recipe *recipe,
                  struct failure *why)
{
    *recipe = (struct recipe){
        .mkfs_options = strv_new(), .mount_options = strv_new(), .throttle = *throttle};
    g_autofree char *copy = g_strdup(entry);
    char *device = copy;
    char *options = strsep(&device, "@");
    const char *type = strsep(&options, ":");
    if (strchr(type, '/'))
        return failed(why, "'%s' is a path; the lab formats only images that it creates", type);
    if (!parse_type(type, recipe, why))
        return false;
    GString *label = g_string_new(recipe->type);
    bool valid = (!options || parse_options(options, recipe, label, why)) &&
                 parse_device(device, recipe, label, why);
    recipe->label = g_string_free(label, false);
    return valid;
}

void recipe_free(struct recipe *recipe)
{
    g_free(recipe->label);
    g_strfreev(recipe->mkfs_options);
    g_strfreev(recipe->mount_options);
}

/* mke2fs heeds only its last -E, so the user's join ours, which ends our options. */
GStrv recipe_mkfs_command(const struct recipe *recipe)
{
    GStrv command = strv_new();
    strv_take(&command, g_strdup_printf("mkfs.%s", recipe->type));
    for (const char *const *option = find_kind(recipe->type)->options; *option; option++)
        strv_add(&command, *option);
    bool merges = strv_has(command, "-E");
    size_t extended = g_strv_length(command) - 1;
    for (char **given = recipe->mkfs_options; *given; given++) {
        const char *word = *given;
        if (merges && g_str_has_prefix(word, "-E") && (word[2] || given[1])) {
            g_autofree char *ours = command[extended];
            command[extended] = g_strconcat(ours, ",", word[2] ? word + 2 : *++given, NULL);
        } else {
            strv_add(&command, word);
        }
    }
    return command;
}

bool recipe_has_mkfs(const struct recipe *recipe, struct failure *why)
{
    g_autofree char *name = g_strdup_printf("mkfs.%s", recipe->type);
    g_autofree char *path = subprocess_find(name);
    return path || failed(why, "%s is not installed (it is in the package %s)", name,
                          find_kind(recipe->type)->package);
}
