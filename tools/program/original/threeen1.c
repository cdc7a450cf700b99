/* `collatzbench threeen1`: the input and output lines of the original 3n+1 program. */
#include "tools/program/machine/machine.h"
#include "tools/program/run/options.h"
#include "tools/program/run/run.h"
#include "workloads/extracts/lines.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A number that the program may correct. 0 is asked for by leaving it out. */
struct corrected {
    uint64_t asked, used;
};

struct problem {
    struct range range;
    struct corrected streams, block;
};

static bool parse_problem(const char *line, struct problem *problem, struct failure *why)
{
    *problem = (struct problem){0};
    uint64_t *numbers[] = {&problem->range.first, &problem->range.last, &problem->streams.asked,
                           &problem->block.asked};
    g_auto(GStrv) words = g_regex_split_simple("(?:\\s|\\xc2\\xa0)+", line, G_REGEX_RAW, 0);
    size_t count = g_strv_length(words);
    if (count < 2 || count > G_N_ELEMENTS(numbers))
        return failed(why, "expected FIRST LAST STREAMS, and perhaps BLOCK");
    for (size_t i = 0; i < count; i++)
        if (!parse_count(words[i], numbers[i], why))
            return false;
    struct range range = problem->range;
    if (range.first == 0 || range.last < range.first)
        return failed(why, "FIRST must be from 1 to LAST");

    problem->streams.used = MAX(problem->streams.asked, 2 * (uint64_t)machine_cpus());
    uint64_t one_block_each = (range.last - range.first) / problem->streams.used + 1;
    uint64_t asked = problem->block.asked;
    problem->block.used = asked > 0 && asked <= one_block_each ? asked : one_block_each;
    return true;
}

static void print_corrected(struct corrected number)
{
    if (number.asked == number.used)
        printf(" %s", format_count(number.used).text);
    else
        printf(" (%s->%s)", format_count(number.asked).text, format_count(number.used).text);
}

/* The highest number can exceed 64 bits, so the results have it as digits. */
static void print_digits(const char *digits)
{
    putchar(' ');
    for (size_t left = strlen(digits); left-- > 0; digits++)
        printf("%c%s", *digits, left > 0 && left % 3 == 0 ? "," : "");
}

/* As in the original, the time is in whole seconds, and the rates follow from that. */
static void print_answer(const struct problem *problem, const json_t *run)
{
    uint64_t updates = json_get_count(run, "updates"), reads = json_get_count(run, "reads");
    uint64_t seconds = (uint64_t)llround(json_get_real(run, "elapsed_s"));
    printf("%s %s", format_count(problem->range.first).text,
           format_count(json_get_count(run, "last")).text);
    print_corrected(problem->streams);
    print_corrected(problem->block);
    printf(" %s", format_count(json_get_count(run, "longest")).text);
    print_digits(json_get_text(run, "highest"));
    printf(" %s %s %s", format_count(seconds).text, format_count(updates).text,
           format_count(reads).text);
    if (seconds > 0)
        printf(" %s %s", format_count((updates + seconds / 2) / seconds).text,
               format_count((reads + seconds / 2) / seconds).text);
    putchar('\n');
}

static int solve(const struct problem *problem, GStrv given, uint64_t line_number)
{
    g_auto(GStrv) arguments = strv_new();
    for (; *given; given++) {
        bool needs_own_directory = line_number > 1 && g_str_has_prefix(*given, "--out=");
        strv_take(&arguments, needs_own_directory
                                  ? g_strdup_printf("%s/line-%" PRIu64, *given, line_number)
                                  : g_strdup(*given));
    }
    strv_take(&arguments, g_strdup_printf("--range=%" PRIu64 ":%" PRIu64, problem->range.first,
                                          problem->range.last));
    strv_take(&arguments, g_strdup_printf("--workers=%" PRIu64, problem->streams.used));
    strv_take(&arguments, g_strdup_printf("--block=%" PRIu64, problem->block.used));

    struct run_outcome outcome;
    struct run_request request = {.arguments = (const char *const *)arguments, .no_tables = true};
    int code = run_execute(&request, &outcome);
    size_t index;
    const json_t *run;
    json_array_foreach (json_object_get(outcome.document, "runs"), index, run) {
        if (json_is_true(json_object_get(run, "verified")))
            print_answer(problem, run);
    }
    run_outcome_free(&outcome);
    if (fflush(stdout) != 0)
        return command_error(EXIT_FAILED, "cannot write to standard output");
    return code;
}

static int check_arguments(GStrv arguments)
{
    static const char *const settled[] = {"range",  "workers", "block",    "workload", "steps",
                                          "resume", "json",    "markdown", NULL};
    for (; *arguments; arguments++) {
        g_autofree char *name = argument_name(*arguments);
        if (g_strv_contains(settled, name))
            return command_error(EXIT_USAGE,
                                 "threeen1 takes no --%s: its input and output are the original's "
                                 "lines; use `collatzbench run`",
                                 name);
    }
    return EXIT_OK;
}

static int threeen1_main(const struct invocation *invocation)
{
    struct lines lines = {.in = stdin};
    struct failure why;
    int code = check_arguments(invocation->run_arguments);
    while (code == EXIT_OK && lines_next(&lines, &why)) {
        g_autofree char *line = text_trimmed(lines.text->str);
        struct problem problem;
        if (*line == '\0')
            break;
        lines.has_failed = !parse_problem(line, &problem, &why);
        if (!lines.has_failed)
            code = solve(&problem, invocation->run_arguments, lines.number);
    }
    if (lines.has_failed)
        code = command_error(EXIT_USAGE, "standard input, line %" PRIu64 ": %s", lines.number,
                             why.text);
    lines_free(&lines);
    return code;
}

const struct command threeen1_command = {
    .name = "threeen1",
    .summary = "Run 3n+1 with the original program's input and output lines",
    .description =
        "Reads lines of FIRST LAST STREAMS [BLOCK] from standard input, until an empty one or the "
        "end. For each it prints: first, last, streams, block, most steps, highest number, "
        "seconds, updates, reads, updates/s and reads/s. A value that it corrected is shown as "
        "(ASKED->USED).\n\n"
        "It takes the settings of `run`, and each line leaves a result directory.",
    .examples = "collatzbench threeen1 --fs /mnt/xfs --sync-io on",
    .run_options = run_option_groups,
    .main = threeen1_main,
};
