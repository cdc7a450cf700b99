/* Creates, saves and merges result documents. load.c reads them. */
#include "tools/program/results/results.h"

#include "tools/program/results/cases.h"
#include "tools/program/results/csv.h"
#include "tools/program/results/field.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define JSON_LAYOUT (JSON_INDENT(2) | JSON_REAL_PRECISION(15))
#define REPEATS_TO_SETTLE 6 /* the fewest whose interval assumes no distribution */

json_t *results_new(void)
{
    return json_pack("{s:i, s:{}, s:[]}", "schema", RESULTS_SCHEMA, "machine", "runs");
}

/* Takes `text`. */
static bool save_text(const char *directory, const char *name, char *text, struct failure *why)
{
    char *path = path_join(directory, name);
    bool saved = file_replace(path, text, strlen(text), why);
    free(path);
    free(text);
    return saved;
}

bool results_save(const json_t *document, const char *directory, struct failure *why)
{
    char *json = json_dumps(document, JSON_LAYOUT);
    if (!json)
        return failed(why, "cannot write the results as JSON");
    text_append(&json, "\n");
    return save_text(directory, "results.json", json, why) &&
           save_text(directory, "results.csv", csv_from_results(document), why);
}

bool results_print_json(FILE *out, const json_t *document)
{
    return json_dumpf(document, out, JSON_LAYOUT) == 0 && fputc('\n', out) != EOF &&
           fflush(out) == 0;
}

/* A run met twice, as when a directory is merged with an earlier merge of it, is no repeat. */
static bool is_new(json_t *seen, const json_t *run)
{
    json_t *anonymous = json_copy((json_t *)run);
    json_object_del(anonymous, "source");
    char *saved_form = json_dumps(anonymous, JSON_LAYOUT | JSON_SORT_KEYS);
    bool added = !json_object_get(seen, saved_form);
    json_object_set_new(seen, saved_form, json_true());
    free(saved_form);
    json_decref(anonymous);
    return added;
}

static void merge_one(json_t *merged, json_t *seen, const json_t *document, const char *path)
{
    static const char *const inherited[] = {"machine", "version", "build_type",
                                            "command", "started", "compiler"};
    size_t index;
    json_t *member;
    json_array_foreach (field(document, "runs"), index, member) {
        if (!field(member, "source")) {
            json_set_text(member, "source", path);
            for (size_t i = 0; i < COUNT_OF(inherited); i++)
                if (field(document, inherited[i]))
                    json_object_set(member, inherited[i], field(document, inherited[i]));
        }
        if (is_new(seen, member))
            json_array_append(field(merged, "runs"), member);
    }
    json_array_foreach (field(document, "warnings"), index, member)
        field_intern(json_child_array(merged, "warnings"), member);
    if (!field(merged, "study") && field(document, "study"))
        json_object_set(merged, "study", field(document, "study"));
}

json_t *results_load_merged(const char *const *paths, size_t count, struct failure *why)
{
    if (count == 1)
        return results_load(paths[0], why);

    json_t *merged = results_new();
    json_t *seen = json_object();
    json_set_bool(merged, "merged", true);
    for (size_t i = 0; i < count && merged; i++) {
        json_t *document = results_load(paths[i], why);
        if (document) {
            merge_one(merged, seen, document, paths[i]);
        } else {
            json_decref(merged);
            merged = NULL;
        }
        json_decref(document);
    }
    json_decref(seen);
    return merged;
}

bool results_settled(const json_t *document, double tolerance)
{
    struct cases cases = cases_from(document);
    bool settled = true;
    FOR_EACH_CASE (item, &cases)
        FOR_EACH_METRIC (metric, &cases) {
            struct estimate median = case_median(item, metric);
            if (metric->ranks && !isnan(median.value))
                settled = settled && json_array_size(item->scored) >= REPEATS_TO_SETTLE &&
                          stats_is_tight(median, tolerance);
        }
    cases_free(&cases);
    return settled;
}
