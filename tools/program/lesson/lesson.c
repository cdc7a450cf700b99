/* `collatzbench lesson`: the list of lessons, and the course that each of them takes. */
#include "tools/program/lesson/lesson.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/cli/terminal.h"
#include "tools/program/lesson/display.h"
#include "tools/program/lesson/power_cut.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/present/present.h"
#include "tools/program/results/results.h"
#include "workloads/support/file.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LESSON_SCHEMA = 1,
    NO_ANSWER = -1,
    NO_PREDICTION = -1,
};

#define OPTION(field) struct lesson_options, field

const struct setting lesson_settings[] = {
    {COUNT_SETTING("cut", OPTION(cut)), .min = 1, .preset_help = "chosen by the seed",
     .help = "Cut the power at this call to the disk"},
    {CHOICE_SETTING("break", OPTION(broken_rule)), .choices = rule_names, .preset = "none",
     .help = "A rule that the engine goes without; `lesson write-ahead` explains them"},
    {TEXT_SETTING("html", OPTION(html)), .value_name = "FILE",
     .help = "In place of the lesson, write a page on which to step through a crash"},
    {TEXT_SETTING("fs", OPTION(fs)), .value_name = "DIR", .preset = ".",
     .help = "Where to measure; work goes into a fresh subdirectory, removed afterwards"},
    {TEXT_SETTING("out", OPTION(out)), .value_name = "DIR",
     .preset_help = "a new directory under results/", .help = "Where the pictures go"},
    {TEXT_SETTING("predict", OPTION(prediction)), .value_name = "a|b|c",
     .preset_help = "asked for on a terminal", .help = "Your answer to the lesson's question"},
    {REAL_SETTING("scale", OPTION(scale)), .preset = "1", .min = 0.01, .max = 100,
     .help = "Multiply the data and the time by this"},
    {COUNT_SETTING("seed", OPTION(seed)), .preset = "1", .help = "Seed of all random choices"},
    {FLAG_SETTING("no-plot", OPTION(no_plot)), .help = "Do not run gnuplot"},
    {FLAG_SETTING("json", OPTION(json)),
     .help = "Print the figures and the text as JSON, and ask nothing"},
    {0},
};

/* Takes "b", "B", "b)" and "2" alike. */
static int parse_prediction(const char *text)
{
    text += strspn(text, " \t(");
    if (*text == '\0' || text[1 + strspn(text + 1, " \t\r\n).")] != '\0')
        return NO_PREDICTION;
    int choice = isdigit((unsigned char)*text) ? *text - '1' : tolower((unsigned char)*text) - 'a';
    return choice >= 0 && choice < LESSON_CHOICES ? choice : NO_PREDICTION;
}

/* Asks until the answer is a choice, a blank line or the end of the input. */
static int ask_for_prediction(void)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    int prediction = NO_PREDICTION;
    while (prediction == NO_PREDICTION) {
        fputs("Your prediction (a, b or c; Enter to skip): ", stdout);
        fflush(stdout);
        if (getline(&line, &capacity, stdin) < 0) {
            putchar('\n'); /* the terminal echoed none */
            break;
        }
        if (line[strspn(line, " \t\r\n")] == '\0')
            break;
        prediction = parse_prediction(line);
        if (prediction == NO_PREDICTION)
            puts("That is not one of the choices.");
    }
    return prediction;
}

static void pose_question(const struct lesson *lesson)
{
    printf(terminal_has_colour(stdout) ? "\033[1m%s\033[0m\n\n" : "%s\n\n",
           lesson->command.summary);
    lesson_say("%s", lesson->command.description);
    lesson_say("%s", lesson->question);
    for (int i = 0; i < LESSON_CHOICES; i++)
        printf("  %c) %s\n", 'a' + i, lesson->choices[i].text);
    putchar('\n');
}

/* The choice that all rounds, or all but one of five, came to. */
static int agreed_answer(const struct lesson *lesson, const double *results, size_t rounds)
{
    size_t votes[LESSON_CHOICES] = {0};
    for (size_t round = 0; round < rounds; round++) {
        int choice = 0;
        while (choice < LESSON_CHOICES - 1 && results[round] >= lesson->choices[choice].below)
            choice++;
        if (++votes[choice] == rounds - rounds / SHEET_ROUNDS)
            return choice;
    }
    return NO_ANSWER;
}

static void give_answer(const struct lesson *lesson, int answer, int prediction)
{
    if (answer == NO_ANSWER)
        fputs("The rounds gave different answers, so this run cannot tell. The machine may be "
              "busy, or\n"
              "the truth close to a boundary; --scale 3 measures for longer.",
              stdout);
    else
        printf("The answer here is %c) %s.", 'a' + answer, lesson->choices[answer].text);
    if (prediction != NO_PREDICTION && prediction == answer)
        fputs(" You predicted that.", stdout);
    else if (prediction != NO_PREDICTION)
        printf(" You predicted %c).", 'a' + prediction);
    printf("\nFunctions to read, and exercises: docs/lessons/%s.md\n"
           "(in the source, or where it was installed: share/doc/collatzbench)\n",
           lesson->command.name);
}

static json_t *letter_of(int choice)
{
    return choice >= 0 ? json_sprintf("%c", 'a' + choice) : json_null();
}

static void print_document(json_t *document, const struct lesson *lesson, int answer,
                           int prediction)
{
    json_set_text(document, "question", lesson->question);
    for (int i = 0; i < LESSON_CHOICES; i++)
        json_set_text(json_child_object(document, "choices"), (char[]){(char)('a' + i), 0},
                      lesson->choices[i].text);
    json_object_set_new(document, "answer", letter_of(answer));
    json_object_set_new(document, "prediction", letter_of(prediction));
    results_print_json(stdout, document);
}

static bool check_target(struct classroom *classroom, struct failure *why)
{
    struct filesystem filesystem;
    if (!filesystem_describe(classroom->options->fs, &filesystem, why))
        return false;
    if (access(classroom->options->fs, W_OK) != 0)
        return failed_errno(why, "cannot write to %s; name another directory with --fs",
                            filesystem.path);
    classroom->has_direct_io = filesystem.direct_io;
    if (!strcmp(filesystem.type, "tmpfs") || !strcmp(filesystem.type, "ramfs"))
        command_warning("%s is on %s, which has no disk behind it; --fs names another directory",
                        filesystem.path, filesystem.type);
    if (filesystem.outside_cache)
        command_warning(
            "%s is on %s, whose own cache may answer reads that a lesson sends to the disk",
            filesystem.path, filesystem.type);
    g_autofree char *caveat = present_caveat_here();
    if (*caveat)
        command_warning("%s Its system calls are slow, so its times are not a real machine's.",
                        caveat);
    return true;
}

static bool make_picture_directory(struct classroom *classroom, struct failure *why)
{
    const struct lesson_options *options = classroom->options;
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot && !options->no_plot)
        command_warning("gnuplot is not installed, so there will be no pictures");
    if (!gnuplot || options->no_plot)
        return true;
    if (!directory_create(options->out ? options->out : "results", why))
        return false;
    g_autofree char *prefix = g_strdup_printf("lesson-%s-", classroom->lesson->command.name);
    classroom->pictures =
        options->out ? g_strdup(options->out) : directory_create_fresh("results", prefix, why);
    return classroom->pictures != NULL;
}

static bool teach(struct classroom *classroom, int *answer, struct failure *why)
{
    const struct lesson *lesson = classroom->lesson;
    struct sheet sheet = {.form = lesson->form};
    double results[SHEET_ROUNDS];
    const size_t rounds = lesson->is_simulated ? 1 : SHEET_ROUNDS;
    for (classroom->round = 0; classroom->round < rounds; classroom->round++) {
        sheet.row_count = 0;
        if (!lesson->measure(classroom, &sheet, why))
            return false;
        results[classroom->round] = classroom->result;
        sheet_end_round(&sheet);
    }
    *answer = agreed_answer(lesson, results, rounds);
    sheet_show(&sheet, classroom);
    return lesson->explain(&sheet, classroom, why);
}

static bool hold_class(struct classroom *classroom, int *answer, struct failure *why)
{
    classroom->workspace = directory_create_fresh(classroom->options->fs, "collatzbench-", why);
    if (!classroom->workspace)
        return false;
    bool taught = make_picture_directory(classroom, why) && teach(classroom, answer, why);
    struct failure leftover;
    if (!directory_remove(classroom->workspace, &leftover))
        command_warning("%s", leftover.text);
    if (!taught && classroom->pictures && !classroom->options->out)
        (void)rmdir(classroom->pictures); /* unless something was drawn */
    free(classroom->pictures);
    free(classroom->workspace);
    return taught;
}

int lesson_main(const struct invocation *invocation)
{
    const struct lesson_options *options = invocation->options;
    struct classroom classroom = {.lesson = (const struct lesson *)invocation->command,
                                  .options = options};
    int prediction = options->prediction ? parse_prediction(options->prediction) : NO_PREDICTION;
    if (options->prediction && prediction == NO_PREDICTION)
        return command_error(EXIT_USAGE, "--predict: '%s' is not a, b or c", options->prediction);
    struct failure why;
    if (!check_target(&classroom, &why))
        return command_error(EXIT_USAGE, "%s", why.text);

    json_auto_t *document = json_pack("{sisssI}", "schema", LESSON_SCHEMA, "lesson",
                                      invocation->command->name, "seed", (json_int_t)options->seed);
    if (options->json)
        blackboard_collect(document);
    else
        pose_question(classroom.lesson);
    if (!options->json && !options->prediction && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        prediction = ask_for_prediction();
        putchar('\n');
    }
    interrupt_catch();
    int answer = NO_ANSWER;
    bool taught = hold_class(&classroom, &answer, &why);
    if (interrupt_count() > 0)
        return command_error(EXIT_INTERRUPTED, "interrupted");
    if (options->json)
        print_document(document, classroom.lesson, answer, prediction);
    else if (taught)
        give_answer(classroom.lesson, answer, prediction);
    return taught ? EXIT_OK : command_error(EXIT_FAILED, "%s", why.text);
}

static const struct command *const lessons[] = {
    &sequential_random_lesson.command,
    &sync_cost_lesson.command,
    &group_commit_lesson.command,
    &pool_size_lesson.command,
    &eviction_lesson.command,
    &crash_lesson.command,
    &write_ahead_lesson.command,
    &torn_writes_lesson.command,
    &epoch_length_lesson.command,
    &sync_io_lesson.command,
    &full_block_writes_lesson.command,
    &engines_lesson.command,
    NULL,
};

static int list_lessons(const struct invocation *invocation)
{
    lesson_say("%s", invocation->command->description);
    for (const struct command *const *lesson = lessons; *lesson; lesson++)
        printf("  %-19s%s\n", (*lesson)->name, (*lesson)->summary);
    printf("\nStart with: collatzbench lesson %s\n", sequential_random_lesson.command.name);
    return EXIT_OK;
}

const struct command lesson_command = {
    .name = "lesson",
    .summary = "Learn database I/O from short experiments",
    .description = "Each lesson changes one thing, asks for your prediction, measures it on this "
                   "machine and explains what it found. None needs root, or as much as a minute.",
    .examples = "collatzbench lesson sync-cost\n"
                "collatzbench lesson crash --seed 7",
    .subcommands = lessons,
    .main = list_lessons,
};
