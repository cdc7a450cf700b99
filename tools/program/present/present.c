/* Puts the sections, plots and report together for a finished run. */
#include "tools/program/present/present.h"

#include "tools/program/present/plots.h"
#include "tools/program/present/report.h"
#include "tools/program/present/sections.h"

#include <stdlib.h>

void present_tables(FILE *out, const json_t *document, enum table_style style)
{
    struct page page = {out, style};
    json_t *parts = cases_split_workloads(document);
    if (json_array_size(parts) == 0)
        table_paragraph(out, style, "No run has finished.");
    section_document_warnings(page, document);

    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct cases cases = cases_from(json_array_get(parts, i));
        section_answers(page, &cases);
        section_scores(page, &cases);
        section_ranks(page, &cases);
        section_time_split(page, &cases);
        section_ranking(page, &cases);
        if (i == 0)
            section_published(page, document);
        section_notes(page, &cases);
        char *verdict = verdict_of(&cases);
        table_paragraph(out, style, verdict);
        free(verdict);
        cases_free(&cases);
    }
    json_decref(parts);
}

bool present_files(const json_t *document, const char *directory, bool plots, struct failure *why)
{
    bool drawn = !plots || plots_draw(document, directory, why);
    return report_write(document, directory, why) && drawn;
}
