/* Failures, warnings and caveats. Each is said once, with the cases that it concerns. */
#include "tools/program/present/sections.h"

#include "tools/program/present/format.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <string.h>

#define NAMES_MAX 6

PRINTF_LIKE(2) static void add(json_t *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(sentences, json_vsprintf(format, arguments));
    va_end(arguments);
}

/*
 * `notes` maps a kind, then a gist, to the first "message" with that gist, the "cases" that it is
 * true of, and the "others", whose messages differ from it in their figures.
 */
static void note_gist(json_t *notes, const char *kind, const char *gist, const char *message,
                      const struct result_case *item)
{
    if (!*message)
        return;
    json_t *entry = json_child_object(json_child_object(notes, kind), gist);
    if (!field(entry, "message"))
        json_set_text(entry, "message", message);
    if (field_is(entry, "latest", item->label))
        return;
    json_set_text(entry, "latest", item->label);
    json_array_append_new(
        json_child_array(entry, field_is(entry, "message", message) ? "cases" : "others"),
        json_text(item->label));
}

static void note(json_t *notes, const char *kind, const char *message,
                 const struct result_case *item)
{
    note_gist(notes, kind, message, message, item);
}

static void note_warning(json_t *notes, const json_t *warning, const struct result_case *item)
{
    static GRegex *quantity;
    if (!quantity)
        quantity = g_regex_new("\\b[0-9][0-9.,]*([kMG]\\b| ?([KMGT]?i?B|[nµm]?s)\\b)?", 0, 0, NULL);
    g_autofree char *gist =
        g_regex_replace_literal(quantity, warning_text(warning), -1, 0, "", 0, NULL);
    note_gist(notes, "Warning", gist, warning_text(warning), item);
}

static void note_outcome(json_t *notes, const struct cases *cases, const struct result_case *item,
                         const json_t *run)
{
    const char *error = field(run, "error") ? field_text(run, "error") : "no cause was recorded";
    const json_t *verified = field(run, "verified");
    g_autofree char *limited =
        g_strconcat("The time limit ended the run early. ", cases->display->time_limit_note, NULL);
    if (!field_is(run, "status", "ok"))
        note(notes, field_is(run, "status", "failed") ? "Failed" : "Interrupted", error, item);
    else if (json_is_false(verified))
        note(notes, "Failed", "A run did not pass its own check, so it has no score.", item);
    else if (field_is_true(run, "resumed"))
        note(notes, "Note", "A resumed run has incomplete counts, so it is not ranked.", item);
    else if (field_is_true(run, "time_limited"))
        note(notes, "Note", g_strchomp(limited), item);
}

static void note_conditions(json_t *notes, const struct cases *cases,
                            const struct result_case *item, const json_t *run)
{
    bool told_of_throttle = false;
    size_t index;
    const json_t *warning;
    json_array_foreach (field(run, "warnings"), index, warning) {
        note_warning(notes, warning, item);
        told_of_throttle |= strstr(warning_text(warning), "emulated") != NULL;
    }

    if (cases_vary(cases, "engine") && case_is_acceptable(item))
        note(notes, "Durability", field_text(run, "durability"), item);

    if (field_number(run, "counters.batches_by_threads") > 0)
        note(notes, "Note", "io_uring is forbidden or missing here, so --async-io used threads.",
             item);

    if (field(run, "fs.emulated") && !told_of_throttle) {
        g_autofree char *text =
            g_strdup_printf("A %s stood in for the device. Not modelled: %s",
                            field(run, "fs.emulated.disk") ? "model" : "throttle",
                            field_text(run, "fs.emulated.not_modelled"));
        note(notes, "Emulated", text, item);
    }
}

static json_t *collect_notes(const struct cases *cases)
{
    json_t *notes = json_pack("{s:{}, s:{}, s:{}}", "Failed", "Interrupted", "Warning");
    FOR_EACH_CASE (item, cases) {
        if (case_is_scored(item)) /* first, so that the figures are those that the tables show */
            note_conditions(notes, cases, item, item->run);
        size_t index;
        const json_t *run;
        json_array_foreach (item->runs, index, run) {
            note_outcome(notes, cases, item, run);
            if (field_is(run, "status", "ok"))
                note_conditions(notes, cases, item, run);
        }
    }
    return notes;
}

json_t *notes_on_cases(const struct cases *cases)
{
    json_t *sentences = json_array();
    json_auto_t *notes = collect_notes(cases);
    const char *kind, *gist;
    json_t *entries, *entry;
    json_object_foreach (notes, kind, entries)
        json_object_foreach (entries, gist, entry) {
            g_autofree char *names = format_names(field(entry, "cases"), NAMES_MAX);
            g_autofree char *others = format_names(field(entry, "others"), NAMES_MAX);
            const char *message = field_text(entry, "message");
            if (json_array_size(field(entry, "cases")) == cases->count)
                add(sentences, "%s: %s", kind, message);
            else if (*others)
                add(sentences, "%s (%s): %s Likewise, with other figures: %s.", kind, names,
                    message, others);
            else
                add(sentences, "%s (%s): %s", kind, names, message);
        }
    return sentences;
}

static void tell_unfinished(json_t *sentences, const json_t *sweep)
{
    g_autofree char *progress = caveats_progress(sweep);
    g_autofree char *names = format_names(field(sweep, "not_run"), 2 * NAMES_MAX);
    add(sentences, "Unfinished%s%s: the sweep did not run to its end, and has only %s.%s%s%s",
        field(sweep, "source") ? " in " : "", field_text(sweep, "source"), progress,
        *names ? " Never run: " : "", names, *names ? "." : "");
}

static size_t count_sources(const json_t *document)
{
    json_auto_t *sources = json_object();
    size_t index;
    const json_t *run;
    json_array_foreach (field(document, "runs"), index, run)
        field_number_key(sources, field_text(run, "source"));
    return json_object_size(sources);
}

json_t *notes_on_document(const json_t *document)
{
    json_t *sentences = json_array();
    size_t index;
    const json_t *member;
    json_array_foreach (field(document, "warnings"), index, member)
        add(sentences, "Warning: %s", warning_text(member));
    if (count_sources(document) > 1)
        add(sentences,
            "Merged: these runs come from %zu sweeps. The intervals do not allow for the "
            "machine's drift between them.",
            count_sources(document));
    if (*caveats_guest(document))
        add(sentences,
            "Guest: %s in a guest (%s). Counts of I/O hold, but a guest's times compare "
            "only with each other, and only where the device is the limit.",
            field(document, "machine.guest") ? "this was measured" : "some runs were made",
            caveats_guest(document));
    json_auto_t *unfinished = caveats_unfinished(document);
    json_array_foreach (unfinished, index, member)
        tell_unfinished(sentences, member);
    return sentences;
}

void section_notes(struct page page, const json_t *document, const GPtrArray *workloads)
{
    for (size_t i = 0; i <= workloads->len; i++) {
        const struct cases *cases = i < workloads->len ? workloads->pdata[i] : NULL;
        json_auto_t *sentences = cases ? notes_on_cases(cases) : notes_on_document(document);
        for (size_t j = 0; j < json_array_size(sentences); j++)
            if (cases && workloads->len > 1)
                page_say(page, "In %s. %s", cases->workload,
                         json_string_value(json_array_get(sentences, j)));
            else
                page_say(page, "%s", json_string_value(json_array_get(sentences, j)));
    }
}
