/* Puts the sections, plots and report together for a finished run. */
#include "tools/program/present/present.h"

#include "tools/program/machine/machine.h"
#include "tools/program/present/answer.h"
#include "tools/program/present/figure.h"
#include "tools/program/present/findings.h"
#include "tools/program/present/gnuplot.h"
#include "tools/program/present/one_page.h"
#include "tools/program/present/plots.h"
#include "tools/program/present/report.h"
#include "tools/program/present/sections.h"
#include "tools/program/present/study_page.h"
#include "tools/program/present/summary.h"
#include "tools/program/results/caveats.h"

void present_tables(FILE *out, const json_t *document, enum table_style style)
{
    struct page page = {out, style};
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    if (style == TABLE_TEXT && study_asks(document))
        study_page_lead_in(page, document, workloads);
    else
        section_overview(page, document, workloads, false);
    study_page_answers(page, document);
}

void present_all_tables(FILE *out, const json_t *document, enum table_style style)
{
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    section_overview((struct page){out, style}, document, workloads, true);
    study_page_answers((struct page){out, style}, document);
}

enum presented present_files(const json_t *document, const char *directory, bool plots,
                             struct failure *why)
{
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    struct failure no_summary, no_plot;
    bool summarised = summary_write(document, workloads, directory, &no_summary);
    bool drawn = !plots || plots_draw(document, directory, &no_plot);
    summarised = one_page_write(document, workloads, directory, &no_summary) && summarised;
    if (!report_write(document, workloads, directory, drawn ? NULL : no_plot.text, why))
        return PRESENTED_IN_PART;
    if (summarised && drawn)
        return PRESENTED_ALL;
    *why = summarised ? no_plot : no_summary;
    return summarised && !gnuplot_is_able() ? PRESENTED_WITHOUT_GNUPLOT : PRESENTED_IN_PART;
}

char *present_caveat_here(void)
{
    json_auto_t *document = json_pack("{s:o}", "machine", machine_to_json());
    return caveats_brief(document);
}

bool present_has_plots(const char *directory)
{
    g_autoptr(GPtrArray) names = figures_list(directory, true);
    return names->len > 0;
}

bool present_forget(const char *directory, struct failure *why)
{
    return figures_remove(directory, "trace", why);
}
