/* `collatzbench lesson`: the list of lessons, and the course that each of them takes. */
#include "tools/program/lesson/lesson.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/cli/terminal.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/present/present.h"
#include "workloads/support/file.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXT_WIDTH = 88,
    NO_PREDICTION = -1,
};

#define OPTION(field) struct lesson_options, field

const struct setting lesson_settings[] = {
    {COUNT_SETTING("cut", OPTION(cut)), .min = 1, .preset_help = "chosen by the seed",
     .help = "Cut the power at this call to the disk"},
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
    {0},
};

unsigned lesson_width(void)
{
    unsigned width = terminal_width(stdout);
    return width && width < TEXT_WIDTH ? width : TEXT_WIDTH;
}

void lesson_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_wrap(stdout, text, 0, 0, lesson_width());
    putchar('\n');
}

struct formatted lesson_compare(double rate, double other_rate)
{
    /* One short run of each cannot tell closer rates apart. */
    const double clear = 1.2;
    struct formatted result = {"about as fast as"};
    double ratio = rate > other_rate ? rate / other_rate : other_rate / rate;
    int decimals = ratio < 10 ? 1 : 0;
    if (ratio >= clear)
        snprintf(result.text, sizeof result.text, "%.*f times %s", decimals, ratio,
                 rate > other_rate ? "as fast as" : "slower than");
    return result;
}

void lesson_drew(struct classroom *classroom, bool drawn, const char *name,
                 const struct failure *why)
{
    if (drawn)
        printf("Picture: %s/%s.png\n\n", classroom->pictures, name);
    else
        command_warning("%s", why->text);
}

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

static void give_answer(const struct classroom *classroom, int prediction)
{
    const struct lesson *lesson = classroom->lesson;
    int answer = 0;
    while (answer < LESSON_CHOICES - 1 && classroom->result >= lesson->choices[answer].below)
        answer++;
    printf("The answer here is %c) %s.", 'a' + answer, lesson->choices[answer].text);
    if (prediction == answer)
        fputs(" You predicted that.", stdout);
    else if (prediction != NO_PREDICTION)
        printf(" You predicted %c).", 'a' + prediction);
    printf("\nFunctions to read, and exercises: docs/lessons/%s.md\n"
           "(in the source, or where it was installed: share/doc/collatzbench)\n",
           lesson->command.name);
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
    if (options->no_plot)
        return true;
    if (!directory_create(options->out ? options->out : "results", why))
        return false;
    g_autofree char *prefix = g_strdup_printf("lesson-%s-", classroom->lesson->command.name);
    classroom->pictures =
        options->out ? g_strdup(options->out) : directory_create_fresh("results", prefix, why);
    return classroom->pictures != NULL;
}

static bool hold_class(struct classroom *classroom, struct failure *why)
{
    classroom->workspace = directory_create_fresh(classroom->options->fs, "collatzbench-", why);
    if (!classroom->workspace)
        return false;
    bool taught =
        make_picture_directory(classroom, why) && classroom->lesson->teach(classroom, why);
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

    pose_question(classroom.lesson);
    if (!options->prediction && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        prediction = ask_for_prediction();
        putchar('\n');
    }
    interrupt_catch();
    bool taught = hold_class(&classroom, &why);
    if (interrupt_count() > 0)
        return command_error(EXIT_INTERRUPTED, "interrupted");
    if (!taught)
        return command_error(EXIT_FAILED, "%s", why.text);
    give_answer(&classroom, prediction);
    return EXIT_OK;
}

static const struct command *const lessons[] = {
    &sequential_random_lesson.command,
    &sync_cost_lesson.command,
    &group_commit_lesson.command,
    &pool_size_lesson.command,
    &crash_lesson.command,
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
