/* Finds what a sweep lacks of its plan, and whether it was made in a guest. */
#include "tools/program/results/caveats.h"

#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#include <glib.h>

/* A run that was cut off measured nothing. One that failed did, and is reported as that. */
static bool was_made(const json_t *run)
{
    return !field_is_true(run, "warmup") && !field_is(run, "status", "interrupted");
}

static json_t *cases_not_run(const json_t *document)
{
    json_t *labels = json_copy(field(document, "plan.cases"));
    size_t index;
    json_t *member;
    json_array_foreach (field(document, "runs"), index, member)
        if (!field_is_true(member, "warmup") || field_is(member, "status", "failed"))
            json_array_set_new(labels, json_get_count(member, "case"), json_null());
    json_t *not_run = json_array();
    json_array_foreach (labels, index, member)
        if (json_is_string(member))
            json_array_append(not_run, member);
    json_decref(labels);
    return not_run;
}

json_t *caveats_unfinished(const json_t *document)
{
    if (field(document, "unfinished"))
        return json_deep_copy(field(document, "unfinished"));
    size_t made = 0;
    bool interrupted = false; /* all that tells of it in a result without a plan */
    size_t index;
    const json_t *run;
    json_array_foreach (field(document, "runs"), index, run) {
        made += was_made(run);
        interrupted |= field_is(run, "status", "interrupted");
    }
    if (field(document, "plan") ? field_is_true(document, "plan.finished") : !interrupted)
        return json_array();

    json_t *sweep =
        json_pack("{s:I, s:o}", "made", (json_int_t)made, "not_run", cases_not_run(document));
    uint64_t repeats = json_get_count(field(document, "plan"), "repeats");
    if (repeats > 0)
        json_set_count(sweep, "planned", repeats * json_array_size(field(document, "plan.cases")));
    return json_pack("[o]", sweep);
}

char *caveats_progress(const json_t *unfinished)
{
    double made = field_number(unfinished, "made");
    double planned = field_number(unfinished, "planned");
    if (planned > 0)
        return g_strdup_printf("%.0f of %.0f planned run%s", made, planned,
                               planned == 1 ? "" : "s");
    return g_strdup_printf("%.0f run%s", made, made == 1 ? "" : "s");
}

const char *caveats_guest(const json_t *document)
{
    size_t index;
    const json_t *run;
    json_array_foreach (field(document, "runs"), index, run)
        if (field(run, "machine.guest"))
            return field_text(run, "machine.guest");
    return field_text(document, "machine.guest");
}

char *caveats_brief(const json_t *document)
{
    GString *text = g_string_new("");
    json_auto_t *unfinished = caveats_unfinished(document);
    if (json_array_size(unfinished) > 0 && field(json_array_get(unfinished, 0), "source")) {
        g_string_append(text, "Includes an unfinished sweep. ");
    } else if (json_array_size(unfinished) > 0) {
        g_autofree char *progress = caveats_progress(json_array_get(unfinished, 0));
        g_string_append_printf(text, "Unfinished sweep: only %s. ", progress);
    }
    if (*caveats_guest(document))
        g_string_append_printf(text, "%s in a guest (%s).",
                               field(document, "machine.guest") ? "Measured" : "Includes runs made",
                               caveats_guest(document));
    return g_strchomp(g_string_free(text, false));
}
