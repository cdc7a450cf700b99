/* Judges a run's safety, and reads the judgement back. */
#include "tools/program/results/safety.h"

#include "tools/program/results/field.h"
#include "tools/program/results/identity.h"
#include "tools/program/results/risk.h"
#include "workloads/store.h"
#include "workloads/support/json.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define UNTESTED "The power was not cut, and nothing that was recorded speaks against it."
#define UNSAFE_SETTINGS "Its settings are not crash-safe."

static const char *const names[] = {
    [SAFETY_UNTESTED] = "untested", [SAFETY_SURVIVED] = "survived",
    [SAFETY_AT_RISK] = "at-risk",   [SAFETY_LOSES_COMMITS] = "loses-commits",
    [SAFETY_CORRUPTS] = "corrupts",
};

/* The fields in which an engine states what it guarantees, given storage that keeps its word. */
static const char *const promise_fields[] = {"crash_safe", "crash_loses", "durability"};

const char *safety_name(enum safety_verdict verdict)
{
    return names[verdict];
}

bool safety_parse(const char *name, enum safety_verdict *verdict)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcmp(name, names[i]) == 0) {
            *verdict = (enum safety_verdict)i;
            return true;
        }
    return false;
}

bool safety_is_acceptable(enum safety_verdict verdict)
{
    return verdict == SAFETY_UNTESTED || verdict == SAFETY_SURVIVED;
}

/* The object that holds the engine's own promise, which the run's fields may have overruled. */
static const json_t *promise_of(const json_t *run)
{
    const json_t *overruled = field(run, "safety.engine_promise");
    return overruled ? overruled : run;
}

static bool cache_was(const json_t *run, const char *kind)
{
    return field_is(run, "safety.write_cache", kind);
}

/* Why a cut can fail, whether or not one did; NULL if nothing says so. */
static const char *doubt_about(const json_t *run)
{
    struct risk risk = risk_of_run(run);
    if (risk.kind == RISK_STORAGE || (risk.kind == RISK_NO_FLUSH && !cache_was(run, "protected")))
        return risk.reason;
    if (cache_was(run, "lying"))
        return "Its disk answers a flush without emptying its cache.";
    if (!json_is_false(field(promise_of(run), "crash_safe")))
        return NULL;
    const char *admission = field_text(promise_of(run), "durability");
    return *admission ? admission : UNSAFE_SETTINGS;
}

struct safety safety_of(const json_t *run)
{
    const json_t *recorded = field(run, "safety");
    struct safety safety = {.cuts = json_get_count(recorded, "cuts"),
                            .failed_cuts = json_get_count(recorded, "failed_cuts"),
                            .reason = field_text(recorded, "reason"),
                            .most_commits_lost = field_number(recorded, "most_commits_lost"),
                            .most_seconds_lost = field_number(recorded, "most_seconds_lost")};
    if (!safety_parse(field_text(recorded, "verdict"), &safety.verdict)) {
        const char *doubt = doubt_about(run);
        safety.verdict = doubt ? SAFETY_AT_RISK : SAFETY_UNTESTED;
        safety.reason = doubt ? doubt : UNTESTED;
    }
    return safety;
}

static void overrule_promise(json_t *run, enum safety_verdict verdict, const char *reason)
{
    json_t *kept = json_child_object(field(run, "safety"), "engine_promise");
    for (size_t i = 0; i < G_N_ELEMENTS(promise_fields); i++)
        json_object_set(kept, promise_fields[i], field(run, promise_fields[i]));
    json_set_bool(run, "crash_safe", false);
    json_set_text(run, "crash_loses",
                  verdict == SAFETY_LOSES_COMMITS ? STORE_LOSES_RECENT : STORE_LOSES_ALL);
    json_set_text(run, "durability", reason);
}

static void record_verdict(json_t *run, enum safety_verdict verdict, const char *reason)
{
    json_t *safety = json_child_object(run, "safety");
    json_set_text(safety, "verdict", safety_name(verdict));
    json_set_count(safety, "cuts", json_get_count(safety, "cuts"));
    json_set_count(safety, "failed_cuts", json_get_count(safety, "failed_cuts"));
    json_set_text(safety, "reason", reason);

    json_object_update(run, field(safety, "engine_promise"));
    json_object_del(safety, "engine_promise");
    if (!safety_is_acceptable(verdict) && field_is_true(run, "crash_safe"))
        overrule_promise(run, verdict, field_text(safety, "reason"));
}

void safety_judge(json_t *run)
{
    if (field_number(run, "safety.cuts") > 0)
        return;
    const char *doubt = doubt_about(run);
    record_verdict(run, doubt ? SAFETY_AT_RISK : SAFETY_UNTESTED, doubt ? doubt : UNTESTED);
}

static void describe_failures(GString *text, const struct cut_outcome *outcome)
{
    g_string_printf(text, "Of %" PRIu64 " power cut%s, ", outcome->cuts,
                    outcome->cuts == 1 ? "" : "s");
    if (outcome->corrupting)
        g_string_append_printf(text, "%" PRIu64 " left the filesystem or the database damaged%s",
                               outcome->corrupting, outcome->losing ? " and " : "");
    if (outcome->losing)
        g_string_append_printf(text, "%" PRIu64 " lost commits that should have been durable",
                               outcome->losing);
    const json_t *worst = json_array_get(outcome->failures, 0);
    if (worst) {
        g_autofree char *seed = identity_value("", field(worst, "seed"));
        g_string_append_printf(text, " (seed %s%s%s: %s)", seed,
                               field(worst, "recording") ? " of " : "",
                               field_text(worst, "recording"), field_text(worst, "what"));
    }
    g_string_append_c(text, '.');
}

static void describe_survival(GString *text, const json_t *run, uint64_t cuts)
{
    g_string_printf(text, "In %" PRIu64 " power cut%s it lost nothing that it promises to keep.",
                    cuts, cuts == 1 ? "" : "s");
    if (cache_was(run, "protected"))
        g_string_append(text, " That holds only for a drive whose cache is protected.");
}

void safety_record_cuts(json_t *run, const struct cut_outcome *outcome)
{
    safety_judge(run);
    if (outcome->cuts == 0)
        return;
    uint64_t failed_cuts = outcome->corrupting + outcome->losing;
    json_t *safety = field(run, "safety");
    json_set_count(safety, "cuts", outcome->cuts);
    json_set_count(safety, "failed_cuts", failed_cuts);
    json_set_text(safety, "write_cache", outcome->write_cache);
    json_set_real(safety, "most_commits_lost", outcome->most_commits_lost);
    json_set_real(safety, "most_seconds_lost", outcome->most_seconds_lost);
    json_object_set_new(safety, "failures",
                        outcome->failures ? json_deep_copy(outcome->failures) : json_array());

    g_autoptr(GString) reason = g_string_new("");
    if (failed_cuts)
        describe_failures(reason, outcome);
    else
        describe_survival(reason, run, outcome->cuts);
    const char *doubt = doubt_about(run);
    if (doubt)
        g_string_append_printf(reason, " %s%s", failed_cuts ? "" : "That may be luck. ", doubt);
    record_verdict(run,
                   outcome->corrupting ? SAFETY_CORRUPTS
                   : outcome->losing   ? SAFETY_LOSES_COMMITS
                   : doubt             ? SAFETY_AT_RISK
                                       : SAFETY_SURVIVED,
                   reason->str);
}

const char *run_crash_loses(const json_t *run)
{
    enum safety_verdict verdict = safety_of(run).verdict;
    enum risk_kind risk = risk_of_run(run).kind;
    if (verdict == SAFETY_LOSES_COMMITS)
        return "commits that should be durable";
    if (verdict == SAFETY_CORRUPTS && field_number(run, "safety.most_commits_lost") == 0)
        return "the use of the database, until someone repairs it";
    if (verdict == SAFETY_AT_RISK && risk == RISK_NO_FLUSH &&
        !json_is_false(field(promise_of(run), "crash_safe")))
        return "whatever is in the device's cache, synced or not";
    if (!safety_is_acceptable(verdict))
        return field(run, "crash_safe") ? STORE_LOSES_ALL : "the data";
    if (field(run, "crash_loses") || !field(run, "crash_safe"))
        return field_text(run, "crash_loses");
    /* Older results hold only the facts that it follows from. */
    return field_is(run, "settings.commit", "sync") ? STORE_LOSES_NOTHING : STORE_LOSES_RECENT;
}
