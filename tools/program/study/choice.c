/* Lays the sections of a study, and the command line, over one another. */
#include "tools/program/study/choice.h"

#include "tools/program/lab/lab.h"
#include "tools/program/run/options.h"
#include "tools/program/run/run.h"
#include "workloads/workload.h"

#include <string.h>

enum {
    COMMAND_LINE = STUDY_FULL + 1
};

struct candidate {
    char *name; /* the proper one, whatever alias or spelling was used */
    char *word;
    int layer;    /* a section, or COMMAND_LINE */
    int workload; /* of the section STUDY_WORKLOAD */
    unsigned line;
    bool for_lab;
    bool dropped;
};

static void free_candidate(void *item)
{
    struct candidate *candidate = item;
    g_free(candidate->name);
    g_free(candidate->word);
    g_free(candidate);
}

static struct candidate *add(GPtrArray *all, const char *word, int layer, unsigned line)
{
    g_autofree char *name = argument_name(word);
    const struct setting *of_lab = setting_find(lab_command.options, name);
    struct candidate *candidate = g_new(struct candidate, 1);
    *candidate = (struct candidate){g_strdup(of_lab ? of_lab->name : name), g_strdup(word), layer,
                                    .line = line, .for_lab = of_lab != NULL};
    g_ptr_array_add(all, candidate);
    return candidate;
}

/* The name on every line is checked, so that a slip under [full] shows before it is needed. The
 * value of a run's setting depends on the workload, and so waits until the line is chosen. */
static bool add_from_file(GPtrArray *all, const struct study_option *option, struct failure *why)
{
    struct invocation alone;
    const char *const words[] = {option->word, NULL};
    bool valid =
        invocation_parse(&lab_command, words, &alone, why) && lab_check(alone.options, why);
    if (valid) {
        const char *word =
            g_strv_length(alone.run_arguments) ? alone.run_arguments[0] : option->word;
        struct candidate *added = add(all, word, (int)option->section, option->line);
        added->workload = option->workload;
        if (strcmp(added->name, "allow-system-changes") == 0)
            valid = failed(why, "only the command line can give --allow-system-changes");
        if (strcmp(added->name, "workload") == 0 && option->section == STUDY_WORKLOAD)
            valid = failed(why, "a [workload NAME] section cannot choose the workload");
    }
    invocation_free(&alone);
    return valid;
}

static void add_from_command_line(GPtrArray *all, const struct invocation *given)
{
    g_auto(GStrv) words = strv_new();
    lab_options_to_words(given->options, &words);
    for (char **word = words; *word; word++)
        add(all, *word, COMMAND_LINE, 0);
    for (char **word = given->run_arguments; *word; word++)
        add(all, *word, COMMAND_LINE, 0);
}

/* The latest layer that has the option; -1 if none has. */
static int top_layer(const GPtrArray *all, const char *name)
{
    int top = -1;
    for (size_t i = 0; i < all->len; i++) {
        const struct candidate *one = all->pdata[i];
        if (!one->dropped && one->layer > top && strcmp(one->name, name) == 0)
            top = one->layer;
    }
    return top;
}

static bool runs_workload(const GPtrArray *all, const char *name)
{
    int layer = top_layer(all, "workload");
    g_auto(GStrv) chosen = strv_new();
    for (size_t i = 0; i < all->len; i++) {
        const struct candidate *one = all->pdata[i];
        if (one->layer == layer && strcmp(one->name, "workload") == 0)
            list_split(argument_value(one->word), &chosen);
    }
    for (char **given = chosen; *given; given++)
        if (text_same_name(*given, name))
            return true;
    return layer < 0 && name == workload_names[0];
}

static bool choose_targets(GPtrArray *all, bool *in_lab, struct failure *why)
{
    int fs_layer = top_layer(all, "fs");
    *in_lab = fs_layer < 0 || (fs_layer < COMMAND_LINE && top_layer(all, "mkfs") == COMMAND_LINE);
    bool journal_given = top_layer(all, "journal-fs") == COMMAND_LINE;
    for (size_t i = 0; i < all->len; i++) {
        struct candidate *one = all->pdata[i];
        if (one->layer == COMMAND_LINE) {
            if (one->for_lab && !*in_lab)
                return failed(why, "--%s is for the lab, which is not used with --fs", one->name);
        } else if (strcmp(one->name, "fs") == 0 || strcmp(one->name, "fs-label") == 0) {
            one->dropped |= *in_lab || fs_layer == COMMAND_LINE;
        } else {
            one->dropped |= !*in_lab && (one->for_lab || one->layer == STUDY_LAB);
            one->dropped |= journal_given && strcmp(one->name, "journal-mkfs") == 0;
        }
    }
    return true;
}

static bool names_option(const char *message, const char *name)
{
    for (const char *at = strstr(message, "--"); at; at = strstr(at + 1, "--"))
        if (g_str_has_prefix(at + 2, name) && strchr(" :=,;'", at[2 + strlen(name)]))
            return true;
    return false;
}

/* A refusal names its option, and of several lines with that option may quote the guilty one. If it
 * names one from the command line, that is the likelier cause. */
static void blame_line(const struct study *study, const GPtrArray *all, struct failure *why)
{
    const struct candidate *guilty = NULL;
    for (size_t i = 0; i < all->len; i++) {
        const struct candidate *one = all->pdata[i];
        if (one->dropped || !names_option(why->text, one->name))
            continue;
        if (one->layer == COMMAND_LINE)
            return;
        const char *value = strchr(one->word, '=');
        if (!guilty || (value && strstr(why->text, value + 1)))
            guilty = one;
    }
    if (guilty)
        failure_prefix(why, "%s:%u", study->origin, guilty->line);
}

static bool check_choice(struct choice *choice, struct failure *why)
{
    if (!invocation_parse(&lab_command, (const char *const *)choice->words, &choice->invocation,
                          why))
        return false;
    GStrv arguments = choice->invocation.run_arguments;
    struct run_needs needs;
    return choice->in_lab ? lab_check_run(choice->invocation.options, arguments, why)
                          : run_check((const char *const *)arguments, &needs, why);
}

static bool choose(const struct study *study, GPtrArray *all, bool full, struct choice *choice,
                   struct failure *why)
{
    for (size_t i = 0; i < all->len; i++) {
        struct candidate *one = all->pdata[i];
        one->dropped = one->layer == STUDY_FULL && !full;
    }
    for (size_t i = 0; i < all->len; i++) {
        struct candidate *one = all->pdata[i];
        one->dropped |=
            one->layer == STUDY_WORKLOAD && !runs_workload(all, workload_names[one->workload]);
    }
    if (!choose_targets(all, &choice->in_lab, why))
        return false;
    for (size_t i = 0; i < all->len; i++) {
        struct candidate *one = all->pdata[i];
        one->dropped |= one->layer < top_layer(all, one->name);
        if (!one->dropped)
            strv_add(&choice->words, one->word);
    }
    if (check_choice(choice, why))
        return true;
    blame_line(study, all, why);
    return false;
}

bool choice_make(const struct study *study, bool full, const struct invocation *given,
                 struct choice *choice, struct failure *why)
{
    *choice = (struct choice){.words = strv_new()};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_candidate);
    for (size_t i = 0; i < study->option_count; i++)
        if (!add_from_file(all, &study->options[i], why))
            return failed_while(why, "%s:%u", study->origin, study->options[i].line);
    add_from_command_line(all, given);
    return choose(study, all, full, choice, why);
}

void choice_free(struct choice *choice)
{
    if (choice->invocation.command)
        invocation_free(&choice->invocation);
    g_strfreev(choice->words);
}
