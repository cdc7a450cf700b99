/* Lays the sections of a study, and the command line, over one another. */
#include "tools/program/study/choice.h"

#include "tools/program/lab/lab.h"
#include "tools/program/run/options.h"
#include "tools/program/run/run.h"
#include "workloads/support/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMMAND_LINE = STUDY_FULL + 1
};

struct candidate {
    char *name; /* the proper one, whatever alias or spelling was used */
    char *word;
    int layer; /* a section, or COMMAND_LINE */
    unsigned line;
    bool for_lab;
    bool dropped;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

static const struct candidate *add(struct candidates *all, const char *word, int layer,
                                   unsigned line)
{
    char *name = argument_name(word);
    const struct setting *of_lab = setting_find(lab_command.options, name);
    if (of_lab) {
        free(name);
        name = text_copy(of_lab->name);
    }
    all->items = memory_resize(all->items, all->count + 1, sizeof *all->items);
    all->items[all->count] =
        (struct candidate){name, text_copy(word), layer, line, .for_lab = of_lab != NULL};
    return &all->items[all->count++];
}

/* The name on every line is checked, so that a slip under [full] shows before it is needed. The
 * value of a run's setting depends on the workload, and so waits until the line is chosen. */
static bool add_from_file(struct candidates *all, const struct study_option *option,
                          struct failure *why)
{
    struct invocation alone;
    const char *const words[] = {option->word, NULL};
    bool valid =
        invocation_parse(&lab_command, words, &alone, why) && lab_check(alone.options, why);
    if (valid) {
        const char *word =
            g_strv_length(alone.run_arguments) ? alone.run_arguments[0] : option->word;
        const struct candidate *added = add(all, word, (int)option->section, option->line);
        if (strcmp(added->name, "allow-system-changes") == 0)
            valid = failed(why, "only the command line can give --allow-system-changes");
    }
    invocation_free(&alone);
    return valid;
}

static void add_from_command_line(struct candidates *all, const struct invocation *given)
{
    struct text_list words = {0};
    lab_options_to_words(given->options, &words);
    for (size_t i = 0; given->run_arguments[i]; i++)
        text_list_add(&words, given->run_arguments[i]);
    for (size_t i = 0; i < words.count; i++)
        add(all, words.items[i], COMMAND_LINE, 0);
    text_list_free(&words);
}

/* The latest layer that has the option; -1 if none has. */
static int top_layer(const struct candidates *all, const char *name)
{
    int top = -1;
    for (const struct candidate *one = all->items; one != END_OF(all->items, all->count); one++)
        if (!one->dropped && one->layer > top && strcmp(one->name, name) == 0)
            top = one->layer;
    return top;
}

static bool choose_targets(struct candidates *all, bool *in_lab, struct failure *why)
{
    int fs_layer = top_layer(all, "fs");
    *in_lab = fs_layer < 0 || (fs_layer < COMMAND_LINE && top_layer(all, "mkfs") == COMMAND_LINE);
    bool journal_given = top_layer(all, "journal-fs") == COMMAND_LINE;
    for (struct candidate *one = all->items; one != END_OF(all->items, all->count); one++) {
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
        if (text_starts_with(at + 2, name) && strchr(" :=,;'", at[2 + strlen(name)]))
            return true;
    return false;
}

/* A refusal names its option, and of several lines with that option may quote the guilty one. If it
 * names one from the command line, that is the likelier cause. */
static void blame_line(const struct study *study, const struct candidates *all, struct failure *why)
{
    const struct candidate *guilty = NULL;
    for (const struct candidate *one = all->items; one != END_OF(all->items, all->count); one++) {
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
    if (!invocation_parse(&lab_command, (const char *const *)choice->words.items,
                          &choice->invocation, why))
        return false;
    GStrv arguments = choice->invocation.run_arguments;
    struct run_needs needs;
    return choice->in_lab ? lab_check_run(choice->invocation.options, arguments, why)
                          : run_check((const char *const *)arguments, &needs, why);
}

static bool choose(const struct study *study, struct candidates *all, bool full,
                   struct choice *choice, struct failure *why)
{
    for (size_t i = 0; i < all->count; i++)
        all->items[i].dropped = all->items[i].layer == STUDY_FULL && !full;
    if (!choose_targets(all, &choice->in_lab, why))
        return false;
    for (struct candidate *one = all->items; one != END_OF(all->items, all->count); one++) {
        one->dropped |= one->layer < top_layer(all, one->name);
        if (!one->dropped)
            text_list_add(&choice->words, one->word);
    }
    if (check_choice(choice, why))
        return true;
    blame_line(study, all, why);
    return false;
}

bool choice_make(const struct study *study, bool full, const struct invocation *given,
                 struct choice *choice, struct failure *why)
{
    *choice = (struct choice){0};
    struct candidates all = {0};
    bool valid = true;
    for (size_t i = 0; valid && i < study->option_count; i++)
        valid = add_from_file(&all, &study->options[i], why) ||
                failed_while(why, "%s:%u", study->origin, study->options[i].line);
    add_from_command_line(&all, given);
    valid = valid && choose(study, &all, full, choice, why);
    for (size_t i = 0; i < all.count; i++) {
        free(all.items[i].name);
        free(all.items[i].word);
    }
    free(all.items);
    return valid;
}

void choice_free(struct choice *choice)
{
    if (choice->invocation.command)
        invocation_free(&choice->invocation);
    text_list_free(&choice->words);
}
