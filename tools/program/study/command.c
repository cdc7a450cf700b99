/* The `study` command: finds a study, built in or in a file, and runs it. */
#include "tools/program/cli/command.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/lab/lab.h"
#include "tools/program/run/run.h"
#include "tools/program/study/choice.h"
#include "workloads/support/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BUILT_IN_DIRECTORY "tools/program/study/studies/"
#define EXTENSION ".study"
#define LARGEST_FILE_BYTES ((off_t)MIB)

struct study_options {
    struct lab_options lab;
    bool full;
    bool show;
};

static const struct setting study_settings[] = {
    {FLAG_SETTING("full", struct study_options, full),
     .help = "Run at the published scale, which can take hours"},
    {FLAG_SETTING("show", struct study_options, show),
     .help = "Print the study's file, to read or to start your own from"},
    LAB_SETTINGS,
    {0},
};

/* "tuning" for ".../tuning.study". */
static char *name_of(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, EXTENSION))
        name[strlen(name) - strlen(EXTENSION)] = '\0';
    return name;
}

static int list_studies(void)
{
    for (const struct resource *file = resources; file->path; file++) {
        if (!g_str_has_prefix(file->path, BUILT_IN_DIRECTORY))
            continue;
        struct study study;
        struct failure why;
        g_autofree char *name = name_of(file->path);
        bool valid = study_parse(file->path, file->text, file->bytes, &study, &why);
        printf("  %-18s %s\n", name, valid ? json_get_text(study.about, "title") : why.text);
        study_free(&study);
    }
    printf("\nRun one with `collatzbench study NAME`: on each --fs DIR, or without any, in the "
           "lab.\n`collatzbench study NAME --show` prints its file, and `collatzbench study FILE` "
           "runs yours.\n");
    return EXIT_OK;
}

static const struct resource *find_built_in(const char *typed, GStrv *other_names)
{
    for (const struct resource *file = resources; file->path; file++) {
        if (!g_str_has_prefix(file->path, BUILT_IN_DIRECTORY))
            continue;
        char *name = name_of(file->path);
        strv_take(other_names, name);
        if (text_same_name(typed, name))
            return file;
    }
    return NULL;
}

static char *read_own_file(const char *path, GStrv built_in, size_t *bytes, struct failure *why)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        int error = errno;
        const char *meant = text_closest(path, (const char *const *)built_in);
        if (error != ENOENT)
            failure_set(why, error, "cannot read %s", path);
        else if (meant)
            failure_set(why, 0, "there is no study or file '%s'; did you mean %s?", path, meant);
        else
            failure_set(why, 0, "there is no study or file '%s'; `collatzbench study` lists them",
                        path);
        return NULL;
    }
    if (status.st_size > LARGEST_FILE_BYTES || S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)) {
        failure_set(why, 0, "%s is no study: a study is a small text file", path);
        return NULL;
    }
    return file_read(path, bytes, why);
}

/* A built-in name wins over a file of that name, which can be given as ./NAME. */
static char *read_study(const char *typed, size_t *bytes, struct failure *why)
{
    g_auto(GStrv) names = strv_new();
    const struct resource *built_in = find_built_in(typed, &names);
    char *contents = built_in ? g_strdup(built_in->text) : read_own_file(typed, names, bytes, why);
    if (built_in)
        *bytes = built_in->bytes;
    return contents;
}

static int run_choice(const struct study *study, bool full, const struct choice *choice)
{
    g_autofree char *name = name_of(study->origin);
    json_set_text(study->about, "name", name);
    json_set_bool(study->about, "full", full);
    if (*json_get_text(study->about, "title") == '\0')
        json_set_text(study->about, "title", name);
    json_auto_t *extra = json_pack("{sO}", "study", study->about);
    GStrv arguments = choice->invocation.run_arguments;
    struct run_request request = {.arguments = (const char *const *)arguments, .extra = extra};
    return choice->in_lab ? lab_run(choice->invocation.options, arguments, extra)
                          : run_execute(&request, NULL);
}

static int run_study(const struct invocation *invocation, const char *contents, size_t bytes)
{
    const struct study_options *options = invocation->options;
    struct failure why;
    struct study study;
    struct choice choice = {0};
    int code = study_parse(invocation->operands[0], contents, bytes, &study, &why) &&
                       choice_make(&study, options->full, invocation, &choice, &why)
                   ? run_choice(&study, options->full, &choice)
                   : command_error(EXIT_USAGE, "%s", why.text);
    choice_free(&choice);
    study_free(&study);
    return code;
}

static int show_study(const char *contents, size_t bytes)
{
    if (fwrite(contents, 1, bytes, stdout) != bytes || fflush(stdout) != 0)
        return command_error(EXIT_FAILED, "cannot print the study: %s", strerror(errno));
    return EXIT_OK;
}

static int study_main(const struct invocation *invocation)
{
    if (!*invocation->operands)
        return list_studies();
    struct failure why;
    size_t bytes = 0;
    g_autofree char *contents = read_study(invocation->operands[0], &bytes, &why);
    if (!contents)
        return command_error(EXIT_USAGE, "%s", why.text);
    const struct study_options *options = invocation->options;
    return options->show ? show_study(contents, bytes) : run_study(invocation, contents, bytes);
}

const struct command study_command = {
    .name = "study",
    .summary = "Redo a published study, or run your own",
    .operands = "[NAME|FILE]",
    .max_operands = 1,
    .description =
        "A study is a small file of options, with any published figures to draw beside yours. "
        "Without a name, this lists the built-in ones.\n\n"
        "It runs on each --fs DIR; without one, in the lab, which needs root. An option on the "
        "command line replaces the study's own.",
    .examples = "collatzbench study filesystems\n"
                "collatzbench study tuning --fs /mnt/xfs --fs /mnt/ext4\n"
                "collatzbench study tuning --show > mine.study\n"
                "collatzbench study mine.study --repeat 5",
    .options = study_settings,
    .options_bytes = sizeof(struct study_options),
    .run_options = run_option_groups,
    .main = study_main,
};
