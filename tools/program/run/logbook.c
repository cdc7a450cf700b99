/* Makes the result directory, and keeps plan.json in it. */
#include "tools/program/run/logbook.h"

#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PLAN_FILE "plan.json"
#define PROGRESS_FILE "progress.jsonl"

enum {
    PLAN_SCHEMA = 1
};

/* A JSON string is UTF-8, and a path need not be. Such a path is saved as an array of its bytes. */
static json_t *exact_to_json(const char *text)
{
    json_t *saved = json_string(text);
    if (saved)
        return saved;
    saved = json_array();
    for (const char *c = text; *c; c++)
        json_array_append_new(saved, json_integer((unsigned char)*c));
    return saved;
}

/* Allocated; "" if `saved` is neither form. */
static char *exact_from_json(const json_t *saved)
{
    GString *text = g_string_new(json_is_string(saved) ? json_string_value(saved) : "");
    for (size_t i = 0; i < json_array_size(saved); i++)
        g_string_append_c(text, (char)json_integer_value(json_array_get(saved, i)));
    return g_string_free(text, false);
}

static json_t *texts_to_json(GStrv texts)
{
    json_t *array = json_array();
    for (size_t i = 0; texts[i]; i++)
        json_array_append_new(array, exact_to_json(texts[i]));
    return array;
}

static GStrv texts_from_json(const json_t *array)
{
    GStrv texts = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        texts[i] = exact_from_json(json_array_get(array, i));
    return texts;
}

static json_t *identities(const struct plan *plan)
{
    json_t *array = json_array();
    for (size_t i = 0; i < plan->case_count; i++)
        json_array_append(array, plan->cases[i].identity);
    return array;
}

void logbook_begin(struct logbook *logbook, const struct plan *plan, const json_t *extra)
{
    g_autofree char *here = getcwd(NULL, 0);
    g_autofree char *token = g_strdup_printf(
        "%08" PRIx32, (uint32_t)random_mix(clock_now_ns() ^ ((uint64_t)getpid() << 40)));
    json_t *saved = logbook->saved = json_pack("{si}", "schema", PLAN_SCHEMA);
    json_object_set_new(saved, "arguments", texts_to_json(plan->options->arguments));
    json_object_set_new(saved, "working_directory", exact_to_json(here ? here : ""));
    json_set_count(saved, "cpus", plan->cpus);
    json_set_text(saved, "token", token);
    json_t *first_target = filesystem_to_json(&plan->targets[0].filesystem);
    json_set_bool(saved, "in_lab", json_object_get(first_target, "lab") != NULL);
    json_decref(first_target);
    json_object_set_new(saved, "cases", identities(plan));
    json_object_set_new(saved, "extra", extra ? json_deep_copy(extra) : json_object());
}

static bool save(const struct logbook *logbook, struct failure *why)
{
    if (!logbook->directory)
        return true;
    g_autofree char *path = g_build_filename(logbook->directory, PLAN_FILE, NULL);
    g_autofree char *text = json_dumps(logbook->saved, JSON_INDENT(1));
    return text ? file_replace(path, text, strlen(text), why) : failed(why, "out of memory");
}

/* A trial's processes inherit the lock, so it lasts until the last of them has gone. Those of a
 * run that was killed just now may need a moment. A filesystem without locks goes unguarded. */
static bool lock(struct logbook *logbook, struct failure *why)
{
    logbook->lock = fopen(logbook->directory, "re");
    if (!logbook->lock)
        return failed_errno(why, "cannot open %s", logbook->directory);
    uint64_t give_up_ns = clock_now_ns() + 3 * NS_PER_S;
    while (flock(fileno(logbook->lock), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (clock_now_ns() > give_up_ns)
            return failed(why, "a run is still going on in %s", logbook->directory);
        clock_sleep_until_ns(clock_now_ns() + 20 * NS_PER_MS);
    }
    return true;
}

static bool could_be_overwritten(const char *name)
{
    static const char *const names[] = {PLAN_FILE,     PROGRESS_FILE, "results.json", "results.csv",
                                        "report.html", "summary.csv", "summary.html"};
    static const char *const endings[] = {".svg", ".png", ".dat", ".gp", ".fio", ".perfetto.json"};
    bool could = g_str_has_prefix(name, "trace") && g_str_has_suffix(name, ".csv");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        could |= strcmp(name, names[i]) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        could |= g_str_has_suffix(name, endings[i]);
    return could;
}

static bool check_vacant(const char *directory, struct failure *why)
{
    g_auto(GStrv) names = strv_new();
    bool vacant = directory_list(directory, &names, why);
    if (strv_has(names, PLAN_FILE))
        vacant = failed(why, "%s holds an earlier run; name another directory, or use --resume",
                        directory);
    for (size_t i = 0; vacant && names[i]; i++)
        if (could_be_overwritten(names[i]))
            vacant =
                failed(why, "%s holds %s, which the run might overwrite; name another directory",
                       directory, names[i]);
    return vacant;
}

bool logbook_check_out(const char *out, struct failure *why)
{
    return !out || !path_exists(out) || check_vacant(out, why) || failed_while(why, "--out");
}

static char *create_dated(struct failure *why)
{
    char date[32] = "run";
    struct tm local;
    if (localtime_r(&(time_t){time(NULL)}, &local))
        strftime(date, sizeof date, "%Y-%m-%d_%H%M%S", &local);
    if (!directory_create("results", why))
        return NULL;
    for (unsigned attempt = 1;; attempt++) {
        g_autofree char *path = attempt == 1 ? g_strdup_printf("results/%s", date)
                                             : g_strdup_printf("results/%s_%u", date, attempt);
        if (mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        bool taken = errno == EEXIST;
        failure_set(why, errno, "cannot create the directory %s", path);
        if (!taken)
            return NULL;
    }
}

bool logbook_create(struct logbook *logbook, const char *out, struct failure *why)
{
    if (!out)
        logbook->directory = create_dated(why);
    else if (directory_create(out, why))
        logbook->directory = g_strdup(out);
    if (logbook->directory && lock(logbook, why) && check_vacant(logbook->directory, why) &&
        save(logbook, why))
        return true;
    return failed_while(why, "%s", out ? "--out" : "results need a directory (see --out)");
}

static bool load(struct logbook *logbook, const char *path, struct failure *why)
{
    g_autofree char *raw = file_read(path, NULL, why);
    if (!raw)
        return false;
    json_error_t error;
    logbook->saved = json_loads(raw + (g_str_has_prefix(raw, "\xef\xbb\xbf") ? 3 : 0), 0, &error);
    if (!logbook->saved)
        return failed(why, "%s:%d: %s", path, error.line, error.text);
    if (json_get_count(logbook->saved, "schema") > PLAN_SCHEMA)
        return failed(why, "%s was written by a newer version of collatzbench", path);
    if (!json_is_array(json_object_get(logbook->saved, "arguments")) || !*logbook_token(logbook))
        return failed(why, "%s is not the plan of a run", path);
    return true;
}

/* A kill may have cut the last line short; the trial that it told of then runs again. */
static bool replay_progress(struct logbook *logbook, struct failure *why)
{
    g_autofree char *path = g_build_filename(logbook->directory, PROGRESS_FILE, NULL);
    logbook->logged_runs = json_array();
    FILE *lines = fopen(path, "re");
    if (!lines)
        return errno == ENOENT || failed_errno(why, "cannot read %s", path);
    bool known = true;
    for (json_t *line; known && (line = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(line)) {
        known = json_get_count(line, "schema") == PLAN_SCHEMA;
        json_array_append(logbook->logged_runs, json_object_get(line, "run"));
        json_object_set(logbook->saved, "current", json_object_get(line, "current"));
    }
    bool read = !ferror(lines) || failed(why, "cannot read %s", path);
    fclose(lines);
    return read &&
           (known || failed(why, "%s was written by another version of collatzbench", path));
}

bool logbook_open(struct logbook *logbook, const char *directory, struct failure *why)
{
    logbook->directory = realpath(directory, NULL);
    if (!logbook->directory)
        return failed_errno(why, "--resume: cannot use %s", directory);
    g_autofree char *path = g_build_filename(logbook->directory, PLAN_FILE, NULL);
    bool opened = lock(logbook, why) && load(logbook, path, why) && replay_progress(logbook, why);
    g_autofree char *home = exact_from_json(json_object_get(logbook->saved, "working_directory"));
    if (opened && chdir(home) != 0)
        opened = failed_errno(why, "cannot return to the run's working directory %s", home);
    return opened || failed_while(why, "--resume");
}

GStrv logbook_arguments(const struct logbook *logbook)
{
    return texts_from_json(json_object_get(logbook->saved, "arguments"));
}

/* An option that is newer than the plan is missing from it, and has its default. Version 1.0
 * spelled a byte that is not UTF-8 as '?'. */
static bool is_same_case(const json_t *now, json_t *saved)
{
    const char *name;
    json_t *value;
    json_object_foreach (saved, name, value)
        if (!json_equal(value, json_object_get(now, name)) &&
            !(strchr(json_get_text(saved, name), '?') && strstr(json_get_text(now, name), "\\x")))
            return false;
    return json_object_size(saved) > 0;
}

bool logbook_matches(const struct logbook *logbook, const struct plan *plan, struct failure *why)
{
    const json_t *saved = json_object_get(logbook->saved, "cases");
    bool same = json_array_size(saved) == plan->case_count;
    for (size_t i = 0; same && i < plan->case_count; i++)
        same = is_same_case(plan->cases[i].identity, json_array_get(saved, i));
    return same || failed(why, "--resume: the saved options no longer give the saved cases; the "
                               "plan was edited, or made by another version or with other memory");
}

const char *logbook_token(const struct logbook *logbook)
{
    return json_get_text(logbook->saved, "token");
}

static bool append_progress(struct logbook *logbook, const char *name, json_t *value,
                            struct failure *why)
{
    if (!logbook->directory)
        return true;
    g_autofree char *path = g_build_filename(logbook->directory, PROGRESS_FILE, NULL);
    if (!logbook->progress)
        logbook->progress = fopen(path, "wxe");
    FILE *out = logbook->progress;
    json_t *line = json_pack("{sisO}", "schema", PLAN_SCHEMA, name, value);
    bool appended = (out && json_dumpf(line, out, JSON_COMPACT) == 0 && fputc('\n', out) != EOF &&
                     fflush(out) == 0 && fdatasync(fileno(out)) == 0) ||
                    failed_errno(why, "cannot write %s", path);
    json_decref(line);
    return appended;
}

bool logbook_set_bookmark(struct logbook *logbook, const struct bookmark *bookmark,
                          struct failure *why)
{
    json_t *current = json_child_object(logbook->saved, "current");
    json_set_count(current, "case", bookmark->case_index);
    json_set_count(current, "round", bookmark->round);
    json_object_set_new(current, "directories", texts_to_json(bookmark->directories));
    return append_progress(logbook, "current", current, why);
}

bool logbook_add_run(struct logbook *logbook, json_t *run, struct failure *why)
{
    return append_progress(logbook, "run", run, why);
}

bool logbook_fold(struct logbook *logbook, struct failure *why)
{
    if (!logbook->directory)
        return true;
    g_autofree char *path = g_build_filename(logbook->directory, PROGRESS_FILE, NULL);
    g_clear_pointer(&logbook->progress, fclose); /* every line was synced */
    return save(logbook, why) &&
           (unlink(path) == 0 || errno == ENOENT || failed_errno(why, "cannot remove %s", path));
}

struct bookmark logbook_bookmark(const struct logbook *logbook)
{
    const json_t *current = json_object_get(logbook->saved, "current");
    return (struct bookmark){json_get_count(current, "case"), json_get_count(current, "round"),
                             texts_from_json(json_object_get(current, "directories"))};
}

void logbook_close(struct logbook *logbook)
{
    if (logbook->lock)
        fclose(logbook->lock);
    g_clear_pointer(&logbook->progress, fclose);
    json_decref(logbook->logged_runs);
    json_decref(logbook->saved);
    free(logbook->directory);
    *logbook = (struct logbook){0};
}
