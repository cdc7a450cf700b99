/*
 * Lays out summary.html. Two things keep it to one sheet, whether A4 or Letter: the words are cut
 * to a number of lines (digest.h), and the picture shrinks to the room that they leave
 * (report.css).
 */
#include "tools/program/present/one_page.h"

#include "tools/program/cli/command.h"
#include "tools/program/present/answer.h"
#include "tools/program/present/digest.h"
#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/present/html.h"
#include "tools/program/present/output.h"
#include "tools/program/present/plots.h"
#include "tools/program/present/short_names.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"
#include "workloads/support/file.h"
#include "workloads/workload.h"

#include <math.h>
#include <string.h>

#define LINES_OF_WORDS 31
#define TITLE_WIDTH 100
#define NAMES_MAX 6

struct sheet {
    FILE *out;
    const json_t *document;
    const GPtrArray *measured;
    const json_t *short_names; /* on paper, where all is cut short; otherwise NULL */
};

char *one_page_title(const json_t *document, const GPtrArray *measured)
{
    if (field(document, "study.title"))
        return g_strdup(field_text(document, "study.title"));
    if (field(document, "advice"))
        return g_strdup("Which filesystem and settings should the database have?");
    if (measured->len != 1)
        return g_strdup("collatzbench report");
    const struct cases *cases = measured->pdata[0];
    if (cases->count == 1)
        return g_strdup_printf("%s on %s", plots_title(cases), cases->items->label);
    return g_strdup_printf("%s: %zu cases compared", plots_title(cases), cases->count);
}

/* Adds a workload's figures that could stand for a lone case, the most telling first. */
static void add_lone_figures(GStrv *names, const struct cases *cases)
{
    const struct canvas canvas = {.cases = cases};
    for (const struct display_curve *curve = cases->display->curves; curve && curve->name; curve++)
        if (curve->count)
            strv_take(names, canvas_name(&canvas, curve->name, ""));
    static const char *const words[] = {"scores", "throughput", "time-split"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        strv_take(names, canvas_name(&canvas, words[i], ""));
}

static bool was_cut(const struct cases *cases)
{
    FOR_EACH_CASE (item, cases->headline)
        if (item->safety.cuts > 0)
            return true;
    return false;
}

char *one_page_figure(const json_t *document, const GPtrArray *measured, const char *directory)
{
    g_auto(GStrv) wanted = strv_new();
    if (study_question(document, "agreement"))
        strv_add(&wanted, AGREEMENT_PLOT);
    const struct cases *only = measured->len == 1 ? measured->pdata[0] : NULL;
    if (only && was_cut(only) && group_differs_in_safety(only->headline))
        strv_take(&wanted, canvas_name(&(struct canvas){.cases = only}, "safety", ""));
    strv_add(&wanted, RANKING_PLOT);
    for (size_t i = 0; i < measured->len; i++)
        add_lone_figures(&wanted, measured->pdata[i]);

    g_autoptr(GPtrArray) drawn = figures_list(directory, true);
    for (char **name = wanted; *name; name++)
        if (g_ptr_array_find_with_equal_func(drawn, *name, g_str_equal, NULL))
            return g_strdup(*name);
    return drawn->len ? g_strdup(drawn->pdata[0]) : NULL;
}

static void print_text(const struct sheet *sheet, const char *opening, const char *text,
                       size_t width, const char *closing)
{
    g_autofree char *brief = short_names_apply(sheet->short_names, text);
    g_autofree char *shown = digest_cut(brief, sheet->short_names ? width : SIZE_MAX);
    html_element(sheet->out, opening, shown, closing);
}

/* For a reader who has not met the workloads. */
static char *what_was_run(const struct sheet *sheet)
{
    if (field(sheet->document, "study.question"))
        return g_strdup(field_text(sheet->document, "study.question"));
    GString *text = g_string_new("");
    for (size_t i = 0; i < sheet->measured->len; i++) {
        const struct cases *cases = sheet->measured->pdata[i];
        for (const struct workload *const *known = workloads; *known; known++)
            if (strcmp((*known)->name, cases->workload) == 0)
                g_string_append_printf(text, "%s%s: %s.", text->len ? " " : "",
                                       sheet->measured->len > 1 ? plots_title(cases)
                                                                : "The workload",
                                       (*known)->summary);
    }
    return g_string_free(text, false);
}

static void print_block(FILE *out, const json_t *block)
{
    fprintf(out, "<section class=\"%s\">\n<h2>", field_text(block, "class"));
    format_html(out, field_text(block, "title"));
    if (field_number(block, "left_out") > 0)
        fprintf(out, " <small>%.0f more in report.html</small>", field_number(block, "left_out"));
    fputs("</h2>\n", out);
    size_t index;
    const json_t *sentence;
    json_array_foreach (field(block, "sentences"), index, sentence)
        html_element(out, "<p>", json_string_value(sentence), "</p>\n");
    html_element(out, "<p class=\"published\">Published: ", field_text(block, "published"),
                 "</p>\n");
    fputs("</section>\n", out);
}

static void add_fact(GString *text, const char *before, const char *fact, const char *after)
{
    if (*fact)
        g_string_append_printf(text, "%s%s%s%s", text->len ? ", " : "", before, fact, after);
}

static char *describe_machine(const json_t *machine)
{
    GString *text = g_string_new("");
    add_fact(text, "", field_text(machine, "hostname"), "");
    add_fact(text, "", format_quantity(field_number(machine, "cpus"), "").text, " CPUs");
    add_fact(text, "", field_text(machine, "cpu"), "");
    add_fact(text, "", format_quantity(field_number(machine, "memory_bytes"), "B").text,
             " of memory");
    add_fact(text, "Linux ", field_text(machine, "kernel"), "");
    add_fact(text, "", field_is_true(machine, "virtual") ? "virtual" : "", "");
    return g_string_free(text, false);
}

static char *describe_target(const json_t *fs)
{
    const char *name = field_text(fs, field(fs, "label") ? "label" : "path");
    g_autoptr(GString) facts = g_string_new("");
    add_fact(facts, "",
             g_str_has_prefix(name, field_text(fs, "type")) ? "" : field_text(fs, "type"), "");
    add_fact(facts, "",
             field(fs, "emulated")                    ? "emulated disk"
             : field_is_true(fs, "block_device.loop") ? "loop image"
                                                      : field_text(fs, "device"),
             "");
    return facts->len ? g_strdup_printf("%s (%s)", name, facts->str) : g_strdup(name);
}

/* Takes the text. */
static void add_once(json_t *list, json_t *seen, char *text)
{
    json_auto_t *item = json_text(text);
    if (*text && field_is_new(seen, item))
        json_array_append(list, item);
    g_free(text);
}

/* With its paths as they were typed. */
static void print_command(const struct sheet *sheet, const char *title, const char *command,
                          size_t width)
{
    g_autofree char *opening = g_strdup_printf("<p><b>%s</b> <code>", title);
    g_autofree char *shown = digest_cut(command, sheet->short_names ? width : SIZE_MAX);
    html_element(sheet->out, opening, shown, "</code></p>\n");
}

static bool has_intervals(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->measured->len; i++)
        if (((const struct cases *)sheet->measured->pdata[i])->repeated)
            return true;
    return false;
}

static void print_footer(const struct sheet *sheet)
{
    const json_t *document = sheet->document;
    json_auto_t *machines = json_array();
    json_auto_t *targets = json_array();
    json_auto_t *seen = json_object();
    add_once(machines, seen, describe_machine(field(document, "machine")));
    for (size_t i = 0; i < sheet->measured->len; i++)
        FOR_EACH_CASE (item, (const struct cases *)sheet->measured->pdata[i]) {
            add_once(machines, seen, describe_machine(field(item->run, "machine")));
            add_once(targets, seen, describe_target(field(item->run, "fs")));
            add_once(targets, seen, describe_target(field(item->run, "journal_fs")));
        }
    g_autofree char *machine_names = format_names(machines, NAMES_MAX);
    g_autofree char *target_names = format_names(targets, NAMES_MAX);
    g_autofree char *day = g_strndup(field_text(document, "started"), strlen("2000-01-01"));
    g_autofree char *caveats = caveats_brief(document);
    g_autoptr(GString) origin = g_string_new("collatzbench");
    if (field(document, "version"))
        g_string_append_printf(origin, " %s", field_text(document, "version"));
    add_fact(origin, "", day, "");
    g_string_append_printf(
        origin, ". %s%s",
        has_intervals(sheet) ? "A range in brackets, or a whisker, is a 95% interval. " : "",
        caveats);

    const size_t width = 2 * DIGEST_LINE_WIDTH;
    fputs("<footer>\n", sheet->out);
    print_text(sheet, "<p><b>Machine</b> ", machine_names, width, "</p>\n");
    print_text(sheet, "<p><b>Storage</b> ", target_names, width, "</p>\n");
    print_text(sheet, "<p><b>Measured by</b> ", origin->str, width, "</p>\n");
    print_command(sheet, "Command", field_text(document, "command"), width);
    print_command(sheet, "To reproduce", field_text(document, "advice.command"), 2 * width);
    fputs("</footer>\n", sheet->out);
}

static void print_sheet(const struct sheet *sheet, const char *directory)
{
    g_autofree char *title = one_page_title(sheet->document, sheet->measured);
    g_autofree char *subject = what_was_run(sheet);
    fputs("<div class=\"sheet\">\n<header>\n", sheet->out);
    print_text(sheet, "<h1>", title, TITLE_WIDTH, "</h1>\n");
    print_text(sheet, "<p>", subject, 2 * DIGEST_LINE_WIDTH, "</p>\n");
    fputs("</header>\n", sheet->out);

    json_auto_t *blocks = digest_of(sheet->document, sheet->measured, sheet->short_names != NULL);
    if (sheet->short_names)
        digest_fit(blocks, sheet->short_names, LINES_OF_WORDS);
    for (size_t i = 0; i < json_array_size(blocks); i++)
        print_block(sheet->out, json_array_get(blocks, i));

    g_autofree char *figure = one_page_figure(sheet->document, sheet->measured, directory);
    if (figure)
        html_figure(sheet->out, directory, figure, "");
    print_footer(sheet);
    fputs("</div>\n", sheet->out);
}

void one_page_print(FILE *out, const json_t *document, const GPtrArray *measured,
                    const char *directory)
{
    print_sheet(&(struct sheet){out, document, measured, NULL}, directory);
}

bool one_page_write(const json_t *document, const GPtrArray *measured, const char *directory,
                    struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, "summary.html", NULL);
    /* No failure, since a directory from before there were summaries may hold one by right. */
    if (path_exists(path) && !output_is_signed(path, HTML_SIGNATURE)) {
        command_warning("%s is not a file that collatzbench made, so it was left as it is", path);
        return true;
    }

    json_auto_t *short_names = short_names_of(document);
    struct output page;
    output_open(&page);
    g_autofree char *title = one_page_title(document, measured);
    html_begin(page.stream, title, "summary");
    print_sheet(&(struct sheet){page.stream, document, measured, short_names}, directory);
    fputs(HTML_ENDING, page.stream);
    g_autofree char *html = output_close(&page);
    return file_replace(path, html, strlen(html), why);
}
