/* From a case's targets to recipes for their twins. */
#include "tools/program/lab/subject.h"

#include "tools/program/cut/writer.h"
#include "tools/program/machine/kernel.h"
#include "workloads/stores/settings.h"

#include <inttypes.h>
#include <sys/sysmacros.h>

const char *const write_cache_names[] = {
    [WRITE_CACHE_VOLATILE] = "volatile",
    [WRITE_CACHE_PROTECTED] = "protected",
    [WRITE_CACHE_LYING] = "lying",
    NULL,
};

bool write_cache_parse(const char *name, enum write_cache *cache, struct failure *why)
{
    const struct setting row = {
        .name = "write-cache", .kind = SETTING_CHOICE, .choices = write_cache_names};
    return setting_parse(&row, name, cache, why);
}

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* Options that belong to the device or to this one mount, which a fresh image would refuse. */
static bool is_particular(const char *option)
{
    return g_regex_match_simple("[/+@]|dev=|device=|quota|^(rw|idmapped|seclabel|degraded)$|"
                                "^(subvolid|sunit|swidth|jqfmt|dax|fatal_errors)\\b",
                                option, 0, 0);
}

static bool lacks_journal(const struct filesystem *filesystem)
{
    g_autofree char *device = g_strdup_printf("/sys/dev/block/%u:%u", major(filesystem->device),
                                              minor(filesystem->device));
    g_autofree char *link = g_file_read_link(device, NULL);
    g_autofree char *name = g_path_get_basename(link ? link : "");
    g_autofree char *directory = g_build_filename("/sys/fs/ext4", name, NULL);
    g_autofree char *task = kernel_text(directory, "journal_task");
    return task && g_str_has_prefix(task, "<none>");
}

static char *recipe_like(const struct filesystem *filesystem)
{
    g_auto(GStrv) given = text_split(filesystem->mount_options, ',');
    g_auto(GStrv) options = strv_new();
    if (g_str_has_prefix(filesystem->type, "ext"))
        strv_take(&options, g_strdup_printf("-b %" PRIu64, filesystem->block_bytes));
    if (strcmp(filesystem->type, "ext4") == 0 && lacks_journal(filesystem))
        strv_add(&options, "-O ^has_journal");
    if (strcmp(filesystem->type, "btrfs") == 0 && !filesystem->copy_on_write)
        strv_add(&options, "nodatacow"); /* it may be the directory's attribute */
    for (char **option = given; *option; option++)
        if (**option && !is_particular(*option))
            strv_add(&options, *option);
    g_autofree char *joined = g_strjoinv("+", options);
    return g_strconcat(filesystem->type, *joined ? ":" : "", joined, NULL);
}

/* An image's label is its recipe, then perhaps its disk's speed, and a number among twins. */
static json_t *recipe_of(const struct target *target)
{
    json_auto_t *facts = filesystem_to_json(&target->filesystem);
    g_autofree char *recipe = json_object_get(facts, "lab")
                                  ? replaced(json_get_text(facts, "label"), "@.*| \\(\\d+\\)$", "")
                                  : recipe_like(&target->filesystem);
    /* A damaged image must not stop the machine that mounts it. */
    g_autofree char *calmer = replaced(recipe, "(?<=fatal_errors=)panic", "bug");
    g_autofree char *calm = replaced(calmer, "panic", "remount-ro");
    return json_text(calm);
}

json_t *subject_of(const struct run_case *run_case, const struct cut_conditions *conditions)
{
    json_t *subject = json_object();
    json_object_set_new(subject, "database", recipe_of(run_case->targets));
    if (run_case->journal)
        json_object_set_new(subject, "journal", recipe_of(run_case->journal));
    json_object_set_new(subject, "settings", store_settings_save(&run_case->store));
    json_set_count(subject, "workers", MIN(run_case->common.workers, WRITER_WORKERS_MAX));
    json_set_count(subject, "sector_bytes", conditions->sector_bytes);
    json_set_text(subject, "write_cache", write_cache_names[conditions->cache]);
    json_set_count(subject, "seed", conditions->seed);
    return subject;
}
