/* Creates, saves and merges result documents. load.c reads them. */
#include "tools/program/results/results.h"

#include "tools/program/results/cases.h"
#include "tools/program/results/caveats.h"
#include "tools/program/results/csv.h"
#include "tools/program/results/field.h"
#include "tools/program/results/ranking.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <string.h>

#define JSON_LAYOUT (JSON_INDENT(2) | JSON_REAL_PRECISION(FIELD_DIGITS))
#define REPEATS_ALONE 6 /* the fewest whose interval assumes no distribution */
#define REPEATS_WITH_RIVALS 3

json_t *results_new(void)
{
    return json_pack("{s:i, s:{}, s:[]}", "schema", RESULTS_SCHEMA, "machine", "runs");
}

static bool save_text(const char *directory, const char *name, const char *text,
                      struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return file_replace(path, text, strlen(text), why);
}

bool results_save(const json_t *document, const char *directory, struct failure *why)
{
    g_autofree char *json = json_dumps(document, JSON_LAYOUT);
    if (!json)
        return failed(why, "cannot write the results as JSON");
    g_autofree char *lines = g_strconcat(json, "\n", NULL);
    g_autofree char *csv = csv_from_results(document);
    return save_text(directory, "results.json", lines, why) &&
           save_text(directory, "results.csv", csv, why);
}

bool results_print_json(FILE *out, const json_t *document)
{
    return json_dumpf(document, out, JSON_LAYOUT) == 0 && fputc('\n', out) != EOF &&
           fflush(out) == 0;
}

/* What is met twice, as when a directory is merged with an earlier merge of it, counts once. */
static void add_if_new(json_t *list, json_t *seen, json_t *member)
{
    json_auto_t *anonymous = json_copy(member);
    json_object_del(anonymous, "source");
    if (field_is_new(seen, anonymous))
        json_array_append(list, member);
}

static void merge_one(json_t *merged, json_t *seen, const json_t *document, const char *path)
{
    static const char *const inherited[] = {"machine", "version", "commit",  "build_type",
                                            "command", "started", "compiler"};
    json_auto_t *unfinished = caveats_unfinished(document);
    size_t index;
    json_t *member;
    json_array_foreach (unfinished, index, member) {
        if (!field(member, "source")) {
            json_set_text(member, "source", path);
            json_object_set(member, "started", field(document, "started"));
        }
        add_if_new(field(merged, "unfinished"), seen, member);
    }
    json_array_foreach (field(document, "runs"), index, member) {
        if (!field(member, "source")) {
            json_set_text(member, "source", path);
            for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
                json_object_set(member, inherited[i], field(document, inherited[i]));
        }
        add_if_new(field(merged, "runs"), seen, member);
    }
    json_array_foreach (field(document, "warnings"), index, member)
        add_if_new(json_child_array(merged, "warnings"), seen, member);
    if (results_are_sequential(document))
        json_set_bool(merged, "sequential", true);
    if (!field(merged, "study"))
        json_object_set(merged, "study", field(document, "study"));
}

json_t *results_load_merged(const char *const *paths, size_t count, struct failure *why)
{
    if (count == 1)
        return results_load(paths[0], why);

    json_auto_t *merged = results_new();
    json_auto_t *seen = json_object();
    json_set_bool(merged, "merged", true);
    json_child_array(merged, "unfinished");
    for (size_t i = 0; i < count; i++) {
        json_auto_t *document = results_load(paths[i], why);
        if (!document)
            return NULL;
        merge_one(merged, seen, document, paths[i]);
    }
    return json_incref(merged);
}

bool results_are_sequential(const json_t *document)
{
    return field_number(document, "plan.repeats") == 0 ||
           field_is_true(document, "plan.sequential") || field_is_true(document, "sequential");
}

/* No number of repeats gives a ratio to a score of zero, so that is not waited for. */
static bool is_decided(const struct ranking *ranking, double tolerance)
{
    if (ranking->count == 1)
        return json_array_size(ranking->places->item->scored) >= REPEATS_ALONE &&
               stats_is_tight(ranking->places->score, tolerance);
    for (const struct place *place = ranking->places; place < ranking->places + ranking->count;
         place++)
        if (json_array_size(place->item->scored) < REPEATS_WITH_RIVALS ||
            (place->verdict.kind == VERDICT_UNSETTLED && place->against_best.value > 0))
            return false;
    return true;
}

static bool is_settled(struct cases *cases, double tolerance)
{
    cases->standard.margin = tolerance;
    cases->standard.sequential = true;
    FOR_EACH_GROUP (group, cases)
        FOR_EACH_METRIC (metric, cases) {
            g_autofree struct ranking *ranking =
                metric->ranks ? ranking_new(cases, group, metric) : NULL;
            if (ranking && !is_decided(ranking, tolerance))
                return false;
        }
    return true;
}

bool results_settled(const json_t *document, double tolerance)
{
    g_autoptr(GPtrArray) workloads = cases_by_workload(document);
    for (size_t i = 0; i < workloads->len; i++)
        if (!is_settled(workloads->pdata[i], tolerance))
            return false;
    return true;
}
