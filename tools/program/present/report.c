/* Writes report.html. */
#include "tools/program/present/report.h"

#include "tools/program/present/figure.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/html.h"
#include "tools/program/present/one_page.h"
#include "tools/program/present/output.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <string.h>

typedef void section_function(struct page page, const struct cases *cases);

static const struct chapter {
    const char *anchor;
    const char *title;
    section_function *sections[6];
    /*
     * The figures whose names, after the workload's, begin with one of these words, in this order.
     * The first chapter also takes all that no other does.
     */
    const char *figures[4];
} chapters[] = {
    {"results",
     "Results",
     {section_scores, section_ranking, section_effects, section_safety, section_answers,
      section_ranks},
     {"ranking", "safety", "scores"}},
    {"over-time", "Over time", {NULL}, {"throughput", "latency-over-time", "device", "iowait"}},
    {"latency", "Latency", {section_latency}, {"latency"}},
    {"why",
     "Time and bytes",
     {section_time_split, section_amplification, section_load},
     {"time-split"}},
    {"trace", "Trace", {NULL}, {"trace"}},
    {"environment", "Environment", {section_environment}, {NULL}},
};

#define WORDS_MAX G_N_ELEMENTS(chapters->figures)

struct report {
    const json_t *document;
    const GPtrArray *workloads;
    const char *directory;
    const char *plot_failure;
    json_t *figures;  /* for each name, WORDS_MAX times its chapter plus its place in that */
    json_t *captions; /* by file */
};

static size_t place_of_figure(const struct report *report, const char *name)
{
    for (size_t i = 0; i < report->workloads->len; i++) {
        const struct cases *cases = report->workloads->pdata[i];
        if (g_str_has_prefix(name, cases->workload) && name[strlen(cases->workload)] == '-')
            name += strlen(cases->workload) + 1;
    }
    for (size_t place = 0; place < G_N_ELEMENTS(chapters) * WORDS_MAX; place++) {
        const char *word = chapters[place / WORDS_MAX].figures[place % WORDS_MAX];
        if (word && g_str_has_prefix(name, word))
            return place;
    }
    return WORDS_MAX - 1;
}

/* The picture of the opening page is not shown twice. */
static void find_figures(const struct report *report)
{
    g_autofree char *shown =
        one_page_figure(report->document, report->workloads, report->directory);
    g_autoptr(GPtrArray) names = figures_list(report->directory, true);
    for (size_t i = 0; i < names->len; i++)
        if (g_strcmp0(names->pdata[i], shown) != 0)
            json_set_count(report->figures, names->pdata[i],
                           place_of_figure(report, names->pdata[i]));
}

/* A trace's pictures do not name their case, so with several cases a caption must. */
static void find_captions(const struct report *report, const struct cases *cases)
{
    FOR_EACH_CASE (item, cases)
        for (size_t i = 0; cases->count > 1 && i < json_array_size(item->runs); i++) {
            size_t index;
            const json_t *file;
            json_array_foreach (field(json_array_get(item->runs, i), "trace.files"), index, file)
                json_set_text(report->captions, json_string_value(file), item->label);
        }
}

static void print_figure(FILE *out, const struct report *report, const char *name)
{
    g_autofree char *file = g_strconcat(name, ".svg", NULL);
    html_figure(out, report->directory, name, json_get_text(report->captions, file));
}

static void print_figures(FILE *out, const struct report *report, const struct chapter *chapter)
{
    for (size_t word = 0; word < WORDS_MAX; word++) {
        const char *name;
        const json_t *place;
        json_object_foreach (report->figures, name, place)
            if ((size_t)json_integer_value(place) ==
                (size_t)(chapter - chapters) * WORDS_MAX + word)
                print_figure(out, report, name);
    }
}

static void print_sections(FILE *out, const struct chapter *chapter, const struct cases *cases,
                           bool name_workload)
{
    struct output tables;
    output_open(&tables);
    for (size_t i = 0; i < G_N_ELEMENTS(chapter->sections) && chapter->sections[i]; i++)
        chapter->sections[i]((struct page){tables.stream, TABLE_HTML}, cases);
    g_autofree char *html = output_close(&tables);
    if (*html) {
        if (name_workload)
            html_element(out, "<p class=\"workload\">Workload: ", cases->workload, "</p>\n");
        fputs(html, out);
    }
}

/* A chapter with nothing in it gets neither a heading nor a link. */
static void print_chapter(FILE *body, FILE *links, const struct report *report,
                          const struct chapter *chapter)
{
    struct output content;
    output_open(&content);
    struct page page = {content.stream, TABLE_HTML};
    for (size_t i = 0; i < report->workloads->len; i++)
        print_sections(content.stream, chapter, report->workloads->pdata[i],
                       report->workloads->len > 1);
    if (chapter == chapters)
        section_published(page, report->document);
    print_figures(content.stream, report, chapter);

    g_autofree char *html = output_close(&content);
    if (*html) {
        fprintf(links, "<a href=\"#%s\">%s</a>\n", chapter->anchor, chapter->title);
        fprintf(body, "<h2 id=\"%s\">%s</h2>\n%s", chapter->anchor, chapter->title, html);
    }
}

static void print_opening(FILE *out, const struct report *report)
{
    const json_t *document = report->document;
    g_autofree char *title = one_page_title(document, report->workloads);
    html_begin(out, title, "report");
    one_page_print(out, document, report->workloads, report->directory);

    struct page page = {out, TABLE_HTML};
    fputs("<div class=\"notes\">\n", out);
    section_notes(page, document, report->workloads);
    if (report->plot_failure)
        page_say(page, "Plots are missing: %s", report->plot_failure);
    fputs("</div>\n", out);
    if (!present_has_plots(report->directory) && !report->plot_failure &&
        report->workloads->len > 0)
        fputs(
            "<p class=\"aside\">No plots were drawn. With gnuplot installed, "
            "<code>collatzbench plot</code> on this directory adds any that the runs allow.</p>\n",
            out);
}

bool report_write(const json_t *document, const GPtrArray *workloads, const char *directory,
                  const char *plot_failure, struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, "report.html", NULL);
    if (path_exists(path) && !output_is_signed(path, HTML_SIGNATURE))
        return output_refuse(path, why);

    json_auto_t *figures = json_object();
    json_auto_t *captions = json_object();
    const struct report report = {document, workloads, directory, plot_failure, figures, captions};
    find_figures(&report);
    for (size_t i = 0; i < workloads->len; i++)
        find_captions(&report, workloads->pdata[i]);

    struct output page, body;
    output_open(&page);
    output_open(&body);
    print_opening(page.stream, &report);
    fputs("<nav>\n", page.stream);
    for (size_t i = 0; i < G_N_ELEMENTS(chapters); i++)
        print_chapter(body.stream, page.stream, &report, &chapters[i]);
    g_autofree char *chapters_text = output_close(&body);
    fprintf(page.stream, "</nav>\n%s" HTML_ENDING, chapters_text);
    g_autofree char *html = output_close(&page);
    return file_replace(path, html, strlen(html), why);
}
