/* Cuts each subject once, however many cases share it, and keeps the recordings that failed. */
#include "tools/program/lab/cutter.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/lab/series.h"
#include "workloads/support/clock.h"

struct cutter {
    const struct cut_conditions *conditions;
    GPtrArray *series;       /* one for each subject; their recordings are freed early */
    struct series **of_case; /* borrowed from those; NULL where the cuts could not be made */
};

static void tell_outcome(const struct series *series, const char *name, double took_s)
{
    const struct cut_outcome *outcome = &series->outcome;
    uint64_t failed_cuts = outcome->corrupting + outcome->losing;
    fprintf(stderr, "%s: %s, ", name, format_seconds(took_s).text);
    if (failed_cuts == 0) {
        fprintf(stderr, "survived %s of %s\n", format_count(outcome->cuts).text,
                format_count(outcome->cuts).text);
        return;
    }
    const json_t *worst = json_array_get(series->failures, 0);
    fprintf(stderr, "failed %s of %s. With seed %" G_GUINT64_FORMAT ", %s\n",
            format_count(failed_cuts).text, format_count(outcome->cuts).text,
            json_get_count(worst, "seed"), json_get_text(worst, "what"));
}

static void keep_recording(struct series *series, unsigned number, const char *result_directory,
                           bool quiet)
{
    g_autofree char *name = g_strdup_printf("cuts-%u", number);
    g_autofree char *path = g_build_filename(result_directory, name, NULL);
    g_autofree char *quoted = text_shell_quoted(path);
    struct failure why;
    size_t index;
    json_t *failure;
    if (!recording_save(&series->recording, series->failures, path, &why)) {
        command_warning("the failed cuts cannot be replayed: %s", why.text);
        return;
    }
    json_array_foreach (series->failures, index, failure)
        json_set_text(failure, "recording", name);
    if (!quiet)
        fprintf(stderr,
                "    To replay it: collatzbench lab --replay %s --seed %" G_GUINT64_FORMAT "\n",
                quoted, json_get_count(json_array_get(series->failures, 0), "seed"));
}

struct assignment {
    json_t *subject;
    const char *label; /* of its first case */
    size_t count;      /* of all subjects */
    const char *result_directory;
    bool quiet;
};

static struct series *cut_subject(struct cutter *cutter, const struct assignment *assignment)
{
    struct series *series = g_new0(struct series, 1);
    g_ptr_array_add(cutter->series, series);
    unsigned number = cutter->series->len;
    g_autofree char *title = g_strdup_printf("[power cuts %u/%zu]", number, assignment->count);
    g_autofree char *name =
        g_strconcat(title, *assignment->label ? " " : "", assignment->label, NULL);
    struct failure why;
    uint64_t start_ns = clock_now_ns();
    series->title = assignment->quiet ? NULL : title;
    bool done = series_run(series, assignment->subject, cutter->conditions, &why);
    series->title = NULL;
    if (!done && !interrupt_count())
        command_error(EXIT_FAILED, "%s could not be made: %s", name, why.text);
    if (done && !assignment->quiet)
        tell_outcome(series, name, clock_seconds_since(start_ns));
    if (done && json_array_size(series->failures) && assignment->result_directory)
        keep_recording(series, number, assignment->result_directory, assignment->quiet);
    recording_free(&series->recording);
    return done ? series : NULL;
}

/* Returns the distinct subjects, and for each case the first case with the same one. */
static json_t *find_subjects(const struct cutter *cutter, const struct plan *plan, size_t *first)
{
    json_t *subjects = json_array();
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < plan->case_count; i++) {
        json_auto_t *subject = subject_of(&plan->cases[i], cutter->conditions);
        g_autofree char *key = json_dumps(subject, JSON_COMPACT);
        if (!json_object_get(seen, key)) {
            json_set_count(seen, key, i);
            json_array_append(subjects, subject);
        }
        first[i] = json_get_count(seen, key);
    }
    return subjects;
}

static bool examine(void *context, const struct plan *plan, const char *result_directory)
{
    struct cutter *cutter = context;
    size_t *first = g_new0(size_t, plan->case_count);
    json_auto_t *subjects = find_subjects(cutter, plan, first);
    bool all_done = true;
    if (!plan->options->quiet)
        fprintf(
            stderr, "The power cuts come first, and add about %s to that.\n",
            format_seconds((double)json_array_size(subjects) * series_guess_s(cutter->conditions))
                .text);
    g_ptr_array_set_size(cutter->series, 0); /* of an earlier sweep */
    cutter->of_case = g_renew(struct series *, cutter->of_case, plan->case_count);
    for (size_t i = 0; i < plan->case_count; i++) {
        struct assignment assignment = {json_array_get(subjects, cutter->series->len),
                                        plan->cases[i].label, json_array_size(subjects),
                                        result_directory, plan->options->quiet};
        cutter->of_case[i] = interrupt_count() ? NULL
                             : first[i] < i    ? cutter->of_case[first[i]]
                                               : cut_subject(cutter, &assignment);
        all_done &= cutter->of_case[i] != NULL;
    }
    g_free(first);
    return all_done;
}

static void annotate(void *context, size_t case_index, json_t *run)
{
    const struct series *series = ((const struct cutter *)context)->of_case[case_index];
    if (series)
        safety_record_cuts(run, &series->outcome);
}

static void release_series(void *series)
{
    series_free(series);
    g_free(series);
}

struct examiner cutter_new(const struct cut_conditions *conditions)
{
    struct cutter *cutter = g_new0(struct cutter, 1);
    cutter->conditions = conditions;
    cutter->series = g_ptr_array_new_with_free_func(release_series);
    return (struct examiner){examine, annotate, cutter};
}

void cutter_free(struct examiner *examiner)
{
    struct cutter *cutter = examiner->context;
    g_ptr_array_unref(cutter->series);
    g_free(cutter->of_case);
    g_free(cutter);
}
