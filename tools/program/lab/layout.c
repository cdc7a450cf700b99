/* From the lab's options to a list of images. */
#include "tools/program/lab/layout.h"

#include "tools/program/machine/filesystem.h"
#include "tools/program/run/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_PREFILL_PERCENT 90
/* What filesystems keep for themselves: a share, and a fixed part. mkfs.xfs wants 300 MiB. */
#define OVERHEAD_FACTOR 1.25
#define OVERHEAD_BYTES (512 * MIB)

/* The same entry twice is a fair question: how far do two equal filesystems differ? */
static void make_label_unique(struct layout *layout, struct image *image)
{
    g_autofree char *numbered = g_strdup_printf("%s (", image->recipe.label);
    unsigned twins = 0;
    for (const struct image *other = layout->images; other < image; other++)
        twins += other->for_journal == image->for_journal &&
                 (strcmp(other->recipe.label, image->recipe.label) == 0 ||
                  g_str_has_prefix(other->recipe.label, numbered));
    if (twins > 0) {
        g_free(image->recipe.label);
        image->recipe.label = g_strdup_printf("%s%u)", numbered, twins + 1);
    }
}

static bool add_image(struct layout *layout, const char *entry, const struct image *model,
                      struct failure *why)
{
    if (model->for_journal && text_same_name(entry, JOURNAL_BESIDE)) {
        layout->journal_beside = true;
        return true;
    }
    layout->images = g_realloc_n(layout->images, layout->count + 1, sizeof *layout->images);
    struct image *image = &layout->images[layout->count++];
    *image = *model;
    if (!recipe_parse(entry, &model->recipe.throttle, &image->recipe, why))
        return failed_while(why, model->for_journal ? "--journal-mkfs" : "--mkfs");
    if (!image->recipe.names_disk)
        image->recipe.disk = model->recipe.disk;
    make_label_unique(layout, image);
    return true;
}

static bool add_images(struct layout *layout, GStrv lists, const struct image *model,
                       struct failure *why)
{
    g_auto(GStrv) entries = strv_new();
    for (size_t i = 0; lists[i]; i++)
        list_split(lists[i], &entries);
    if (!*entries && !model->for_journal)
        list_split(LAB_FILESYSTEMS, &entries);
    bool valid = true;
    for (size_t i = 0; valid && entries[i]; i++)
        valid = add_image(layout, entries[i], model, why);
    return valid;
}

static bool parse_site(const struct lab_options *options, struct image_site *site,
                       struct failure *why)
{
    const char *usual = getenv("COLLATZBENCH_IMAGE_DIR");
    site->directory = options->image_directory;
    if (!site->directory)
        site->directory = usual && *usual ? usual : ".";
    if (*site->directory == '\0')
        return failed(why, "--image-dir needs a value");
    site->sector_bytes = (uint32_t)options->sector_bytes;
    if (site->sector_bytes & (site->sector_bytes - 1))
        return failed(why, "--sector-size must be 512, 1k, 2k or 4k");
    if (options->prefill && !parse_real(options->prefill, &site->prefill_percent, why))
        return failed_while(why, "--prefill");
    return site->prefill_percent <= MOST_PREFILL_PERCENT ||
           failed(why, "--prefill is a percentage, at most %d", MOST_PREFILL_PERCENT);
}

bool layout_parse(const struct lab_options *options, struct layout *layout, struct failure *why)
{
    *layout = (struct layout){0};
    struct image model = {.bytes = options->image_bytes};
    if (options->throttle && !throttle_parse(options->throttle, &model.recipe.throttle, why))
        return failed_while(why, "--throttle");
    if (options->disk && !disk_model_parse(options->disk, &model.recipe.disk, why))
        return failed_while(why, "--disk");
    if (!parse_site(options, &layout->site, why) || !add_images(layout, options->mkfs, &model, why))
        return false;
    model.for_journal = true;
    return add_images(layout, options->journal_mkfs, &model, why);
}

void layout_drop(struct layout *layout, size_t index)
{
    recipe_free(&layout->images[index].recipe);
    layout->count--;
    memmove(&layout->images[index], &layout->images[index + 1],
            (layout->count - index) * sizeof *layout->images);
}

void layout_free(struct layout *layout)
{
    for (size_t i = 0; i < layout->count; i++)
        recipe_free(&layout->images[i].recipe);
    g_free(layout->images);
    *layout = (struct layout){0};
}

void layout_fit(struct layout *layout, const struct run_needs *needs)
{
    double free_share = 1 - layout->site.prefill_percent / 100;
    for (size_t i = 0; i < layout->count; i++) {
        struct image *image = &layout->images[i];
        double payload = (double)(image->for_journal ? needs->journal_bytes : needs->disk_bytes);
        double bytes = payload * OVERHEAD_FACTOR / free_share + OVERHEAD_BYTES;
        image->needed_bytes = (uint64_t)fmin(payload / free_share, 0x1p63);
        if (image->bytes == 0)
            image->bytes = (uint64_t)ceil(bytes / MIB) * MIB;
    }
}

bool layout_check_site(const struct layout *layout, struct failure *why)
{
    struct filesystem host;
    if (!filesystem_describe(layout->site.directory, &host, why))
        return failed_while(why, "--image-dir");
    if (access(host.path, W_OK) != 0)
        return failed(why, "%s is not writable; choose another --image-dir", host.path);
    double total_bytes = 0;
    for (size_t i = 0; i < layout->count; i++)
        total_bytes += (double)layout->images[i].bytes;
    if (total_bytes > (double)host.free_bytes)
        return failed(why, "the images need %s, but %s has %s free; choose another --image-dir",
                      format_size((uint64_t)fmin(total_bytes, 0x1p63)).text, host.path,
                      format_size(host.free_bytes).text);
    return host.direct_io ||
           failed(why,
                  "the images need direct I/O, so that nothing is cached twice, but %s (%s) cannot "
                  "be written that way; choose another --image-dir",
                  host.path, host.type);
}
