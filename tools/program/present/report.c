/* Writes report.html. */
#include "tools/program/present/report.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/present/figure.h"
#include "tools/program/present/format.h"
#include "tools/program/present/output.h"
#include "tools/program/present/sections.h"
#include "tools/program/results/field.h"
#include "workloads/support/file.h"
#include "workloads/support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define REPORT_SIGNATURE "<!DOCTYPE html>\n<!-- Made by collatzbench. -->\n"

typedef void section_function(struct page page, const struct cases *cases);

static const struct chapter {
    const char *anchor;
    const char *title;
    section_function *sections[4];
    /* The figures whose names hold one of these words, in this order; "" takes all the rest. */
    const char *figures[6];
} chapters[] = {
    {"results",
     "Results",
     {section_scores, section_ranking, section_answers, section_ranks},
     {"scores", "elapsed", "reads", "updates", "by-", "timeline"}},
    {"over-time", "Over time", {NULL}, {"throughput", "over-time", "device", "iowait"}},
    {"latency", "Latency", {section_latency}, {"latency"}},
    {"why",
     "Time and bytes",
     {section_time_split, section_amplification, section_load},
     {"time-split"}},
    {"more", "More plots", {NULL}, {""}},
    {"environment", "Environment", {section_environment}, {NULL}},
};

struct report {
    const json_t *document;
    const char *directory;
    struct cases *workloads;
    size_t workload_count;
    struct text_list figures; /* a name is emptied once it is shown */
};

static void find_figures(struct report *report)
{
    struct text_list names = {0};
    struct failure ignored; /* writing the page into the same directory will say what is wrong */
    (void)figures_list(report->directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        char *picture = text_format("%s/%s.svg", report->directory, names.items[i]);
        if (path_exists(picture))
            text_list_add(&report->figures, names.items[i]);
        free(picture);
    }
    text_list_free(&names);
}

static void print_element(FILE *out, const char *opening, const char *text, const char *closing)
{
    if (!*text)
        return;
    fputs(opening, out);
    format_html(out, text);
    fputs(closing, out);
}

/* A trace's pictures do not name their case, so with several cases a caption must. */
static void print_caption(FILE *out, const struct cases *cases, const char *file)
{
    FOR_EACH_CASE (item, cases)
        for (size_t i = 0; cases->count > 1 && i < json_array_size(item->runs); i++) {
            size_t index;
            const json_t *traced;
            json_array_foreach (field(json_array_get(item->runs, i), "trace.files"), index, traced)
                if (json_is_string(traced) && strcmp(json_string_value(traced), file) == 0)
                    print_element(out, "<figcaption>", item->label, "</figcaption>");
        }
}

/* As an image rather than inline, a picture can neither run a script nor clash with another. */
static void print_figure(FILE *out, const struct report *report, const char *name)
{
    struct failure ignored; /* a picture that cannot be read is left out */
    char *path = text_format("%s/%s.svg", report->directory, name);
    char *svg = file_read(path, NULL, &ignored);
    if (!svg) {
        free(path);
        return;
    }
    fputs("<figure tabindex=\"0\">", out); /* so that a tap can enlarge it: see report.css */
    for (size_t i = 0; i < report->workload_count; i++)
        print_caption(out, &report->workloads[i], strrchr(path, '/') + 1);
    fputs("<img alt=\"Plot: ", out);
    format_html(out, name);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (const unsigned char *c = (const unsigned char *)svg; *c; c++)
        if (isalnum(*c) || strchr(" .,-=/:'()", *c))
            fputc(*c, out);
        else
            fprintf(out, "%%%02X", *c);
    fputs("\"></figure>\n", out);
    free(svg);
    free(path);
}

static void print_figures(FILE *out, struct report *report, const struct chapter *chapter)
{
    for (size_t word = 0; word < COUNT_OF(chapter->figures) && chapter->figures[word]; word++)
        for (size_t i = 0; i < report->figures.count; i++) {
            char *name = report->figures.items[i];
            if (*name && strstr(name, chapter->figures[word])) {
                print_figure(out, report, name);
                *name = '\0';
            }
        }
}

static void print_sections(FILE *out, const struct chapter *chapter, const struct cases *cases,
                           bool name_workload)
{
    struct output tables;
    output_open(&tables);
    for (size_t i = 0; i < COUNT_OF(chapter->sections) && chapter->sections[i]; i++)
        chapter->sections[i]((struct page){tables.stream, TABLE_HTML}, cases);
    if (fflush(tables.stream) == 0 && tables.bytes > 0) {
        if (name_workload)
            print_element(out, "<p class=\"workload\">Workload: ",
                          field_text(cases->items->run, "workload"), "</p>\n");
        fputs(tables.text, out);
    }
    output_discard(&tables);
}

/* A chapter with nothing in it gets neither a heading nor a link. */
static void print_chapter(FILE *body, FILE *links, struct report *report,
                          const struct chapter *chapter)
{
    struct output content;
    output_open(&content);
    struct page page = {content.stream, TABLE_HTML};
    for (size_t i = 0; i < report->workload_count; i++)
        print_sections(content.stream, chapter, &report->workloads[i], report->workload_count > 1);
    if (chapter == chapters)
        section_published(page, report->document);
    print_figures(content.stream, report, chapter);

    if (fflush(content.stream) == 0 && content.bytes > 0) {
        fprintf(links, "<a href=\"#%s\">%s</a>\n", chapter->anchor, chapter->title);
        fprintf(body, "<h2 id=\"%s\">%s</h2>\n%s", chapter->anchor, chapter->title, content.text);
    }
    output_discard(&content);
}

static void print_opening(FILE *out, const struct report *report)
{
    const json_t *document = report->document;
    const char *title = field(document, "study.title") ? field_text(document, "study.title")
                                                       : "collatzbench report";
    const struct resource *style = resource_find("tools/program/present/report.css");
    fputs(REPORT_SIGNATURE
          "<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    print_element(out, "<title>", title, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n<header>\n", style ? style->text : "");
    print_element(out, "<h1>", title, "</h1>\n");
    print_element(out, "<p>", field_text(document, "study.question"), "</p>\n");
    print_element(out, "<p><code>", field_text(document, "command"), "</code></p>\n");

    fputs("</header>\n<div class=\"verdict\">\n", out);
    for (size_t i = 0; i < report->workload_count; i++) {
        char *verdict = verdict_of(&report->workloads[i]);
        table_paragraph(out, TABLE_HTML, verdict);
        free(verdict);
    }
    if (report->workload_count == 0)
        table_paragraph(out, TABLE_HTML, "No run has finished.");

    fputs("</div>\n<div class=\"notes\">\n", out);
    section_document_warnings((struct page){out, TABLE_HTML}, document);
    for (size_t i = 0; i < report->workload_count; i++)
        section_notes((struct page){out, TABLE_HTML}, &report->workloads[i]);
    fputs("</div>\n", out);
    if (report->figures.count == 0 && report->workload_count > 0)
        fputs("<p class=\"aside\">No plots were drawn. With gnuplot installed, "
              "<code>collatzbench plot</code> on this directory adds them.</p>\n",
              out);
}

static bool print_page(FILE *out, struct report *report)
{
    print_opening(out, report);
    struct output body;
    output_open(&body);
    fputs("<nav>\n", out);
    for (size_t i = 0; i < COUNT_OF(chapters); i++)
        print_chapter(body.stream, out, report, &chapters[i]);
    bool complete = fflush(body.stream) == 0;
    if (complete)
        fprintf(out, "</nav>\n%s</body>\n</html>\n", body.text);
    output_discard(&body);
    return complete;
}

bool report_write(const json_t *document, const char *directory, struct failure *why)
{
    json_t *parts = cases_split_workloads(document);
    struct report report = {document, directory, NULL, json_array_size(parts), {0}};
    report.workloads = memory_allocate(report.workload_count + 1, sizeof *report.workloads);
    for (size_t i = 0; i < report.workload_count; i++)
        report.workloads[i] = cases_from(json_array_get(parts, i));
    find_figures(&report);

    char *path = path_join(directory, "report.html");
    struct output page;
    output_open(&page);
    bool written;
    if (path_exists(path) && !output_is_signed(path, REPORT_SIGNATURE))
        written = output_refuse(path, why);
    else if (!print_page(page.stream, &report))
        written = failed(why, "out of memory while writing %s", path);
    else
        written = output_save(&page, path, why);

    output_discard(&page);
    free(path);
    for (size_t i = 0; i < report.workload_count; i++)
        cases_free(&report.workloads[i]);
    free(report.workloads);
    text_list_free(&report.figures);
    json_decref(parts);
    return written;
}
