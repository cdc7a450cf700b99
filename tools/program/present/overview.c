/* What a command prints: everything if that fits two screens, and otherwise what matters most. */
#include "tools/program/present/findings.h"

#include "tools/program/present/format.h"
#include "tools/program/present/output.h"
#include "tools/program/present/sections.h"

#include <string.h>

#define TWO_SCREENS 60 /* lines */

/* How much of each part is shown when the whole is too long. */
enum {
    MOST_ROWS = 12,
    MOST_RANGES = 3,
    MOST_EFFECTS = 5,
    MOST_NOTES = 3,
    MOST_FAULTS = 3,
};

void page_say_list(struct page page, const json_t *sentences, size_t most)
{
    size_t count = json_array_size(sentences);
    for (size_t i = 0; i < MIN(count, most); i++)
        page_say(page, "%s", json_string_value(json_array_get(sentences, i)));
    if (count > most)
        page_say(page, "The report has %zu more of this kind.", count - most);
}

/* `explained` adds the tables that only say why. */
static void print_tables(struct page page, const json_t *document, const GPtrArray *workloads,
                         bool explained)
{
    for (size_t i = 0; i < workloads->len; i++) {
        const struct cases *cases = workloads->pdata[i];
        section_answers(page, cases);
        section_scores(page, cases);
        if (explained) {
            section_ranks(page, cases);
            section_time_split(page, cases);
        }
        section_ranking(page, cases);
        section_effects(page, cases);
        section_safety(page, cases);
    }
    section_published(page, document);
    section_notes(page, document, workloads);
    section_verdicts(page, workloads);
}

static void print_digest(struct page page, const json_t *document, const GPtrArray *workloads)
{
    size_t rows = MAX(MOST_ROWS / MAX(workloads->len, 1), 3);
    for (size_t i = 0; i < workloads->len; i++) {
        const struct cases *cases = workloads->pdata[i];
        if (cases->group_count <= MOST_RANGES)
            section_answers(page, cases);
        section_standings(page, cases, rows);
        section_main_effects(page, cases, MOST_EFFECTS);
        if (cases->count <= rows)
            section_safety(page, cases);
    }
    for (size_t i = 0; i < workloads->len; i++) {
        json_auto_t *notes = notes_on_cases(workloads->pdata[i]);
        page_say_list(page, notes, MOST_NOTES);
    }
    json_auto_t *caveats = notes_on_document(document);
    page_say_list(page, caveats, MOST_NOTES);
    for (size_t i = 0; i < workloads->len; i++)
        section_verdict(page, workloads->pdata[i], MOST_FAULTS);
}

/* A line that is wider than the terminal will be folded. */
static bool tables_fit(FILE *out, const json_t *document, const GPtrArray *workloads,
                       bool explained)
{
    struct output trial;
    output_open(&trial);
    print_tables((struct page){trial.stream, TABLE_TEXT}, document, workloads, explained);
    g_autofree char *text = output_close(&trial);
    size_t lines = 0;
    for (char *rest = text; rest && lines <= TWO_SCREENS;)
        lines += 1 + (format_width(strsep(&rest, "\n")) > table_line_width(out));
    return lines <= TWO_SCREENS;
}

void section_overview(struct page page, const json_t *document, const GPtrArray *workloads,
                      bool whole)
{
    size_t count = 0;
    for (size_t i = 0; i < workloads->len; i++)
        count += ((const struct cases *)workloads->pdata[i])->count;
    bool may_fit = count < TWO_SCREENS;
    if (whole || page.style != TABLE_TEXT ||
        (may_fit && tables_fit(page.out, document, workloads, true))) {
        print_tables(page, document, workloads, true);
        return;
    }
    if (may_fit && tables_fit(page.out, document, workloads, false))
        print_tables(page, document, workloads, false);
    else
        print_digest(page, document, workloads);
    page_say(page, "report.html has the rest, and `collatzbench report DIR` prints it.");
}
