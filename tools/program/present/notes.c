/* Failures, warnings and caveats. Each is said once, with the cases that it concerns. */
#include "tools/program/present/sections.h"

#include "tools/program/results/field.h"
#include "workloads/support/json.h"
#include "workloads/support/text.h"

#include <stdlib.h>
#include <string.h>

#define NAMES_MAX 6

/* `notes` maps a kind, then a message, to the labels of the cases. */
static void note(json_t *notes, const char *kind, const char *message,
                 const struct result_case *item)
{
    json_t *label = json_text(item->label);
    if (*message)
        field_intern(json_child_array(json_child_object(notes, kind), message), label);
    json_decref(label);
}

static const char *warning_text(const json_t *warning)
{
    if (json_is_string(warning))
        return json_string_value(warning);
    return field_text(warning, *field_text(warning, "message") ? "message" : "code");
}

static void note_outcome(json_t *notes, const struct result_case *item, const json_t *run)
{
    const char *status = field_text(run, "status");
    const char *error = field(run, "error") ? field_text(run, "error") : "no cause was recorded";
    const json_t *verified = field(run, "verified");
    if (strcmp(status, "ok") != 0)
        note(notes, strcmp(status, "failed") == 0 ? "Failed" : "Interrupted", error, item);
    else if (json_is_false(verified))
        note(notes, "Failed", "The run did not pass its own check, so it has no score.", item);
    else if (field_is_true(run, "resumed"))
        note(notes, "Note", "A resumed run has incomplete counts, so it is not ranked.", item);
    else if (field_is_true(run, "time_limited"))
        note(notes, "Note",
             "The time limit ended the run. Its speed is starts per second over the part that it "
             "completed, which flatters it, since later starts cost more.",
             item);
}

static void note_conditions(json_t *notes, const struct cases *cases,
                            const struct result_case *item, const json_t *run)
{
    size_t index;
    const json_t *warning;
    json_array_foreach (field(run, "warnings"), index, warning)
        note(notes, "Warning", warning_text(warning), item);

    const json_t *crash_safe = field(run, "crash_safe");
    const char *durability = field_text(run, "durability");
    if (json_is_false(crash_safe))
        note(notes, "Not crash-safe", *durability ? durability : "A power cut may lose the data.",
             item);
    else if (cases_vary(cases, "engine"))
        note(notes, "Durability", durability, item);

    /* A run that has been warned of its emulated device needs no second note. */
    bool warned = false;
    json_array_foreach (field(run, "warnings"), index, warning)
        warned = warned || strstr(warning_text(warning), "emulated");
    if (field(run, "fs.emulated") && !warned) {
        char *text = text_format("A throttle stood in for the device. Not modelled: %s",
                                 field_text(run, "fs.emulated.not_modelled"));
        note(notes, "Emulated", text, item);
        free(text);
    }
}

static void print_note(struct page page, const struct cases *cases, const char *kind,
                       const char *message, const json_t *labels)
{
    char *text = text_copy(kind);
    size_t count = json_array_size(labels);
    if (count < cases->count) {
        for (size_t i = 0; i < count && i < NAMES_MAX; i++)
            text_append(&text, "%s%s", i ? ", " : " (",
                        json_string_value(json_array_get(labels, i)));
        if (count > NAMES_MAX)
            text_append(&text, " and %zu more", count - NAMES_MAX);
        text_append(&text, ")");
    }
    text_append(&text, ": %s", message);
    table_paragraph(page.out, page.style, text);
    free(text);
}

void section_notes(struct page page, const struct cases *cases)
{
    json_t *notes = json_pack("{s:{}, s:{}, s:{}}", "Failed", "Interrupted", "Warning");
    FOR_EACH_CASE (item, cases) {
        size_t index;
        const json_t *run;
        json_array_foreach (item->runs, index, run) {
            note_outcome(notes, item, run);
            if (strcmp(field_text(run, "status"), "ok") == 0)
                note_conditions(notes, cases, item, run);
        }
    }

    const char *kind;
    json_t *messages;
    json_object_foreach (notes, kind, messages) {
        const char *message;
        const json_t *labels;
        json_object_foreach (messages, message, labels)
            print_note(page, cases, kind, message, labels);
    }
    json_decref(notes);
}

void section_document_warnings(struct page page, const json_t *document)
{
    size_t index;
    const json_t *warning;
    json_array_foreach (field(document, "warnings"), index, warning) {
        char *text = text_format("Warning: %s", warning_text(warning));
        table_paragraph(page.out, page.style, text);
        free(text);
    }
}
