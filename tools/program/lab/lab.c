/* Plans the images, makes them inside the enclosure (enclosure.h), runs on them and removes them.
 */
#include "tools/program/lab/lab.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/lab/cutter.h"
#include "tools/program/lab/enclosure.h"
#include "tools/program/lab/layout.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/run/options.h"

#include <stdio.h>

struct lab {
    struct layout layout;
    struct run_options given; /* the user's options for the run */
    struct cut_conditions cuts;
    json_t *extra;
    lab_body *body;
    void *context;
};

static bool parse_cuts(const struct lab_options *options, struct cut_conditions *cuts,
                       struct failure *why)
{
    static const struct setting count = {COUNT_SETTING("power-cuts", struct cut_conditions, cuts),
                                         .max = 1e6};
    return (!options->power_cuts || setting_parse(&count, options->power_cuts, cuts, why)) &&
           (!options->write_cache || write_cache_parse(options->write_cache, &cuts->cache, why));
}

bool lab_check(const struct lab_options *options, struct failure *why)
{
    struct layout layout;
    bool valid = layout_parse(options, &layout, why) &&
                 parse_cuts(options, &(struct cut_conditions){0}, why);
    layout_free(&layout);
    return valid;
}

static bool check_run_options(const struct lab_options *options, const struct run_options *given,
                              struct failure *why)
{
    if (run_options_include(given, "fs") || run_options_include(given, "fs-label"))
        return failed(why, "the lab makes its own targets, so it takes no --fs; --image-dir says "
                           "where their images go");
    if (given->keep || given->resume)
        return failed(why,
                      "the lab removes its filesystems, so it can neither --keep nor --resume");
    if (run_options_include(given, "journal-fs") && *options->journal_mkfs)
        return failed(why, "give either --journal-fs or --journal-mkfs");
    return true;
}

static void note_skipped(struct lab *lab, const struct image *image, const struct failure *reason)
{
    g_autofree char *message =
        g_strdup_printf("Skipped %s: %s.", image->recipe.label, reason->text);
    command_warning("%s", message);
    json_t *warning = json_pack("{ssso}", "code", "skipped", "message", json_text(message));
    json_array_append_new(json_child_array(lab->extra, "warnings"), warning);
}

static bool skip_impossible(struct lab *lab, struct failure *why)
{
    struct layout *layout = &lab->layout;
    size_t kept[2] = {0, layout->journal_beside}, skipped[2] = {0}; /* by for_journal */
    for (size_t i = 0; i < layout->count;) {
        const struct image *image = &layout->images[i];
        struct failure reason;
        if (image_is_possible(image, &reason)) {
            kept[image->for_journal]++;
            i++;
        } else {
            skipped[image->for_journal]++;
            note_skipped(lab, image, &reason);
            layout_drop(layout, i);
        }
    }
    if (kept[true] == 0 && skipped[true] > 0)
        return failed(why, "no filesystem of --journal-mkfs can be made here");
    return kept[false] > 0 || failed(why, "no filesystem of --mkfs can be made here");
}

static void describe(FILE *stream, const char *verb, const struct lab *lab,
                     const struct image *image)
{
    const struct throttle *throttle = &image->recipe.throttle;
    fprintf(stream, "%s %s%s on an image of %s", verb, image->recipe.label,
            image->for_journal ? " for the journal" : "", format_size(image->bytes).text);
    if (lab->layout.site.prefill_percent > 0)
        fprintf(stream, ", aged to %g%% full", lab->layout.site.prefill_percent);
    const struct disk_model *disk = &image->recipe.disk;
    if (disk_is_modelled(disk))
        fprintf(stream, ", on a modelled disk (%s rpm, mean seek %s, %s/s, %s of write cache)",
                format_count(disk->rpm).text, format_seconds(disk_model_mean_seek_s(disk)).text,
                format_size(disk->bytes_per_s).text, format_size(disk->cache_bytes).text);
    if (throttle->iops > 0)
        fprintf(stream, ", at most %s operations/s", format_count(throttle->iops).text);
    if (throttle->bytes_per_s > 0)
        fprintf(stream, ", at most %s/s", format_size(throttle->bytes_per_s).text);
    fputc('\n', stream);
}

static bool create_images(struct lab *lab, struct failure *why)
{
    for (size_t i = 0; i < lab->layout.count; i++) {
        if (interrupt_count() > 0)
            return failed(why, "interrupted");
        if (!lab->given.quiet)
            describe(stderr, "Making", lab, &lab->layout.images[i]);
        if (!image_create(&lab->layout.images[i], &lab->layout.site, why))
            return false;
    }
    return true;
}

static bool remove_images(struct layout *layout)
{
    bool all_removed = true;
    for (size_t i = 0; i < layout->count; i++) {
        struct failure why;
        if (!disk_server_kept_pace(&layout->images[i].server, &why))
            command_warning("%s was slower than its model: %s", layout->images[i].recipe.label,
                            why.text);
        if (!image_remove(&layout->images[i], &layout->site, &why)) {
            command_warning("%s", why.text);
            all_removed = false;
        }
    }
    throttler_close(&layout->site.throttler);
    filesystem_forget_annotations();
    return all_removed;
}

/* Until an image is mounted, the directory that will hold it stands in for it. A journal has no
 * label, so each spells that directory in its own way, or their cases would count as one. */
static GStrv arguments_with_targets(const struct lab *lab)
{
    const struct layout *layout = &lab->layout;
    GStrv arguments = g_strdupv(lab->given.arguments);
    if (layout->journal_beside)
        strv_add(&arguments, "--journal-fs=" JOURNAL_BESIDE);
    g_autoptr(GString) stand_in = g_string_new(layout->site.directory);
    for (size_t i = 0; i < layout->count; i++) {
        const struct image *image = &layout->images[i];
        const char *path = image->mounted ? image->mount_point : stand_in->str;
        if (image->for_journal) {
            strv_take(&arguments, g_strdup_printf("--journal-fs=%s", path));
            g_string_append_c(stand_in, '/');
        } else {
            strv_take(&arguments, g_strdup_printf("--fs=%s", path));
            strv_take(&arguments, g_strdup_printf("--fs-label=%s", image->recipe.label));
        }
    }
    return arguments;
}

static bool check_machine(const struct lab *lab, struct failure *why)
{
    g_auto(GStrv) arguments = arguments_with_targets(lab);
    return run_check_machine((const char *const *)arguments, why);
}

static int run_on_images(const struct lab *lab)
{
    g_auto(GStrv) arguments = arguments_with_targets(lab);
    struct examiner cutter = cutter_new(&lab->cuts);
    struct run_request request = {.arguments = (const char *const *)arguments,
                                  .extra = lab->extra,
                                  .examiner = lab->cuts.cuts ? &cutter : NULL};
    int code = lab->body(&request, lab->context);
    cutter_free(&cutter);
    return code;
}

static bool check_rights(const struct layout *layout, struct failure *why)
{
    bool throttled = false;
    for (size_t i = 0; i < layout->count; i++)
        throttled |= throttle_limits(&layout->images[i].recipe.throttle);
    return enclosure_is_possible(why) && loop_is_possible(why) &&
           (!throttled || throttle_is_possible(why));
}

/* A dry run needs no rights, but says if the real one would lack them. */
static int run_dry(struct lab *lab)
{
    struct failure why;
    if (!check_rights(&lab->layout, &why))
        command_warning("without --dry-run, %s", why.text);
    if (!skip_impossible(lab, &why))
        return command_error(EXIT_USAGE, "%s", why.text);
    for (size_t i = 0; i < lab->layout.count; i++) {
        const struct image *image = &lab->layout.images[i];
        describe(stderr, "Would make", lab, image);
        if (image->bytes < image->needed_bytes)
            command_warning("that is less than the %s that the largest case may need",
                            format_size(image->needed_bytes).text);
    }
    if (!layout_check_site(&lab->layout, &why))
        return command_error(EXIT_USAGE, "%s", why.text);
    if (lab->cuts.cuts)
        fprintf(stderr, "Would cut the power %s times for each case, with a %s write cache\n",
                format_count(lab->cuts.cuts).text, write_cache_names[lab->cuts.cache]);
    return run_on_images(lab);
}

static int make_and_run(struct lab *lab)
{
    struct failure why;
    lab->layout.site.private_directory = ENCLOSURE_DIRECTORY;
    if (!check_machine(lab, &why) || !skip_impossible(lab, &why) ||
        !layout_check_site(&lab->layout, &why))
        return command_error(EXIT_USAGE, "%s", why.text);
    if (create_images(lab, &why))
        return run_on_images(lab);
    if (interrupt_count() > 0)
        return command_error(EXIT_INTERRUPTED, "interrupted");
    return command_error(EXIT_FAILED, "%s", why.text);
}

static int run_enclosed(struct lab *lab)
{
    struct failure why;
    interrupt_catch();
    int code =
        enclosure_enter(&why) ? make_and_run(lab) : command_error(EXIT_USAGE, "%s", why.text);
    if (!remove_images(&lab->layout) && code == EXIT_OK)
        code = EXIT_FAILED;
    enclosure_leave();
    return code;
}

static bool plan_cuts(const struct lab_options *options, const struct run_needs *needs,
                      struct lab *lab, struct failure *why)
{
    const struct image_site *site = &lab->layout.site;
    lab->cuts = (struct cut_conditions){
        .sector_bytes = site->sector_bytes, .seed = lab->given.seed, .directory = site->directory};
    if (!parse_cuts(options, &lab->cuts, why))
        return false;
    if (lab->cuts.cuts == 0)
        return !options->write_cache ||
               failed(why, "--write-cache says what a power cut does, so it needs --power-cuts N");
    if (needs->storeless)
        return failed(why, "--power-cuts tests an --engine, and --workload %s uses none",
                      needs->storeless);
    for (char **journal = lab->given.journal_fs; *journal; journal++)
        if (!text_same_name(*journal, JOURNAL_BESIDE))
            return failed(why, "--power-cuts cuts only the lab's own disks; for the journal, give "
                               "--journal-mkfs in place of --journal-fs");
    return disk_is_possible(why) || failed_while(why, "--power-cuts");
}

/* Free the lab after a failure too. */
static bool plan(const struct lab_options *options, GStrv run_arguments, struct lab *lab,
                 struct failure *why)
{
    struct run_needs needs;
    if (!run_options_parse((const char *const *)run_arguments, &lab->given, why) ||
        !check_run_options(options, &lab->given, why) || !layout_parse(options, &lab->layout, why))
        return false;
    g_auto(GStrv) arguments = arguments_with_targets(lab);
    if (!run_check((const char *const *)arguments, &needs, why) ||
        !plan_cuts(options, &needs, lab, why))
        return false;
    layout_fit(&lab->layout, &needs);
    for (size_t i = 0; i < lab->layout.count; i++)
        if (disk_is_modelled(&lab->layout.images[i].recipe.disk))
            return disk_is_possible(why);
    return true;
}

static void lab_free(struct lab *lab)
{
    layout_free(&lab->layout);
    run_options_free(&lab->given);
    json_decref(lab->extra);
}

bool lab_check_run(const struct lab_options *options, GStrv run_arguments, struct failure *why)
{
    struct lab lab = {0};
    bool valid = plan(options, run_arguments, &lab, why);
    lab_free(&lab);
    return valid;
}

int lab_host(const struct lab_options *options, GStrv run_arguments, const json_t *extra,
             lab_body *body, void *context)
{
    struct lab lab = {
        .extra = extra ? json_deep_copy(extra) : json_object(), .body = body, .context = context};
    struct failure why;
    int code;
    if (plan(options, run_arguments, &lab, &why))
        code = lab.given.dry_run ? run_dry(&lab) : run_enclosed(&lab);
    else
        code = command_error(EXIT_USAGE, "%s", why.text);
    lab_free(&lab);
    return code;
}

static int run_once(const struct run_request *request, void *unused)
{
    (void)unused;
    return run_execute(request, NULL);
}

int lab_run(const struct lab_options *options, GStrv run_arguments, const json_t *extra)
{
    return lab_host(options, run_arguments, extra, run_once, NULL);
}
