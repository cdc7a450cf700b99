/*
 * Validates a result document. Fields may be absent and unknown ones are ignored, but a known
 * field of the wrong kind is refused: read as missing, it would silently change a ranking.
 */
#include "tools/program/results/validate.h"

#include "tools/program/results/field.h"
#include "tools/program/results/outcome.h"
#include "tools/program/results/results.h"
#include "tools/program/results/safety.h"

#include <math.h>
#include <string.h>

enum kind {
    TEXT,
    NAME,
    SWITCH,
    AMOUNT,
    WHOLE,
    OBJECT,
    LIST,
    OBJECTS,
};

static const char *const kind_names[] = {
    [TEXT] = "a string",        [NAME] = "a name in lower case, such as \"collatz\"",
    [SWITCH] = "true or false", [AMOUNT] = "a number that is not negative",
    [WHOLE] = "a whole number", [OBJECT] = "an object",
    [LIST] = "an array",        [OBJECTS] = "an array of objects",
};

struct rule {
    const char *name;
    enum kind kind;
    bool required;
    const struct rule *members; /* of the object, or of each one; ends with an empty rule */
};

static const struct rule metric_rules[] = {
    {"name", TEXT, true, NULL},
    {"phase", TEXT, false, NULL},
    {"unit", TEXT, false, NULL},
    {"value", AMOUNT, false, NULL},
    {"better", TEXT, false, NULL},
    {"rank", SWITCH, false, NULL},
    {0},
};

static const struct rule sample_rules[] = {
    {"t_s", AMOUNT, true, NULL},         {"starts", AMOUNT, false, NULL},
    {"reads", AMOUNT, false, NULL},      {"updates", AMOUNT, false, NULL},
    {"operations", AMOUNT, false, NULL}, {0},
};

static const struct rule span_rules[] = {
    {"start_s", AMOUNT, true, NULL},
    {"end_s", AMOUNT, true, NULL},
    {"timed", SWITCH, false, NULL},
    {0},
};

static const struct rule safety_rules[] = {
    {"verdict", TEXT, true, NULL},
    {"cuts", WHOLE, false, NULL},
    {"failed_cuts", WHOLE, false, NULL},
    {"reason", TEXT, false, NULL},
    {"most_commits_lost", AMOUNT, false, NULL},
    {"most_seconds_lost", AMOUNT, false, NULL},
    {"failures", OBJECTS, false, NULL},
    {0},
};

static const struct rule run_rules[] = {
    {"workload", NAME, true, NULL},
    {"status", TEXT, true, NULL},
    {"engine", TEXT, false, NULL},
    {"error", TEXT, false, NULL},
    {"verified", SWITCH, false, NULL},
    {"crash_safe", SWITCH, false, NULL},
    {"safety", OBJECT, false, safety_rules},
    {"turns", LIST, false, NULL},
    {"warmup", SWITCH, false, NULL},
    {"resumed", SWITCH, false, NULL},
    {"time_limited", SWITCH, false, NULL},
    {"fs", OBJECT, false, NULL},
    {"journal_fs", OBJECT, false, NULL},
    {"settings", OBJECT, false, NULL},
    {"first", WHOLE, false, NULL},
    {"last", WHOLE, false, NULL},
    {"requested_last", WHOLE, false, NULL},
    {"longest", WHOLE, false, NULL},
    {"longest_start", WHOLE, false, NULL},
    {"highest", WHOLE, false, NULL},
    {"reads", AMOUNT, false, NULL},
    {"updates", AMOUNT, false, NULL},
    {"elapsed_s", AMOUNT, false, NULL},
    {"close_s", AMOUNT, false, NULL},
    {"reads_per_s", AMOUNT, false, NULL},
    {"updates_per_s", AMOUNT, false, NULL},
    {"database_bytes", AMOUNT, false, NULL},
    {"journal_bytes", AMOUNT, false, NULL},
    {"time_split_s", OBJECT, false, NULL},
    {"counters", OBJECT, false, NULL},
    {"latency_us", OBJECT, false, NULL},
    {"samples", OBJECTS, false, sample_rules},
    {"milestones", OBJECTS, false, sample_rules},
    {"metrics", OBJECTS, false, metric_rules},
    {"ranks", OBJECTS, false, NULL},
    {"spans", OBJECTS, false, span_rules},
    {"warnings", LIST, false, NULL},
    {0},
};

static const struct rule document_rules[] = {
    {"plan", OBJECT, false, NULL},
    {"unfinished", OBJECTS, false, NULL},
    {"machine", OBJECT, false, NULL},
    {"study", OBJECT, false, NULL},
    {"warnings", LIST, false, NULL},
    {"runs", OBJECTS, true, run_rules},
    {0},
};

/*
 * Where a value stands: a member or an element of its parent. Jansson forgets positions, so after a
 * fault the text, which is known to be valid JSON, is walked to that place.
 */
struct place {
    const struct place *parent; /* NULL stands for the document */
    const char *name;           /* NULL for an element */
    size_t index;
};

struct walk {
    const char *text;
    struct failure *why;
};

static const char *skip_punctuation(const char *at)
{
    return at + strspn(at, " \t\r\n,:");
}

/* Moves `*at` to the next value, and returns the one that it passed. */
static json_t *step(const char **at, const char *end)
{
    json_error_t error;
    json_t *value =
        json_loadb(*at, (size_t)(end - *at), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    *at = value ? skip_punctuation(*at + error.position) : end;
    return value;
}

static const char *locate(const char *text, const char *end, const struct place *place)
{
    if (!place)
        return skip_punctuation(text);
    const char *parent = locate(text, end, place->parent);
    const char *at = skip_punctuation(parent + 1);
    for (size_t i = 0; i < place->index; i++)
        json_decref(step(&at, end));
    while (place->name && *at == '"') {
        json_auto_t *key = step(&at, end);
        if (g_strcmp0(json_string_value(key), place->name) == 0)
            return at;
        json_decref(step(&at, end));
    }
    return place->name ? parent : at;
}

/* Of the object at `place`, or of its member `name`. */
static int line_of(const struct walk *walk, const struct place *place, const char *name)
{
    const char *at = locate(walk->text, strchr(walk->text, '\0'),
                            name ? &(struct place){place, name, 0} : place);
    int line = 1;
    for (const char *c = walk->text; c < at; c++)
        line += *c == '\n';
    return line;
}

static bool is_kind(const json_t *object, const struct rule *rule)
{
    const json_t *value = field(object, rule->name);
    double number = field_number(object, rule->name);
    switch (rule->kind) {
    case TEXT:
        return json_is_string(value);
    case NAME:
        return json_string_length(value) > 0 &&
               strspn(json_string_value(value), "abcdefghijklmnopqrstuvwxyz0123456789-_") ==
                   json_string_length(value);
    case SWITCH:
        return json_is_boolean(value);
    case AMOUNT:
        return json_is_number(value) && number >= 0;
    case WHOLE:
        return !json_is_real(value) && number >= 0;
    case OBJECT:
        return json_is_object(value);
    default:
        return json_is_array(value);
    }
}

/* What a scored run cannot do without. */
static bool check_run(const struct walk *walk, const json_t *run, const struct place *at)
{
    const char *status = field_text(run, "status");
    if (strcmp(status, "ok") != 0 && strcmp(status, "failed") != 0 &&
        strcmp(status, "interrupted") != 0)
        return failed(walk->why, "line %d: \"status\" must be ok, failed or interrupted",
                      line_of(walk, at, "status"));

    enum safety_verdict verdict;
    if (field(run, "safety") && !safety_parse(field_text(run, "safety.verdict"), &verdict))
        return failed(walk->why,
                      "line %d: \"verdict\" must be survived, loses-commits, corrupts, at-risk "
                      "or untested",
                      line_of(walk, &(struct place){at, "safety", 0}, "verdict"));

    static const char *const needed[] = {"first", "last", "elapsed_s", NULL};
    for (const char *const *name = needed; *name; name++)
        if (run_display(run)->range_score && run_is_scored(run) && !field(run, *name))
            return failed(walk->why, "line %d: this run has no \"%s\"", line_of(walk, at, NULL),
                          *name);
    return true;
}

static bool check_object(const struct walk *walk, const json_t *object, const struct place *at,
                         const struct rule *rules)
{
    if (!json_is_object(object))
        return failed(walk->why, "line %d: expected an object, {...}", line_of(walk, at, NULL));

    for (const struct rule *rule = rules; rule && rule->name; rule++) {
        const json_t *value = field(object, rule->name);
        if (!value && rule->required)
            return failed(walk->why, "line %d: \"%s\" is missing from the object that begins here",
                          line_of(walk, at, NULL), rule->name);
        if (value && !is_kind(object, rule))
            return failed(walk->why, "line %d: \"%s\" must be %s", line_of(walk, at, rule->name),
                          rule->name, kind_names[rule->kind]);
        const struct place member = {at, rule->name, 0};
        if (value && rule->kind == OBJECT && !check_object(walk, value, &member, rule->members))
            return false;
        for (size_t i = 0; rule->kind == OBJECTS && i < json_array_size(value); i++)
            if (!check_object(walk, json_array_get(value, i), &(struct place){&member, NULL, i},
                              rule->members))
                return false;
    }
    return rules != run_rules || check_run(walk, object, at);
}

bool results_validate(const json_t *document, const char *text, struct failure *why)
{
    const struct walk walk = {text, why};
    const json_t *schema = field(document, "schema");
    if (!schema)
        return failed(why, "line %d: not a collatzbench result file: it has no \"schema\"",
                      line_of(&walk, NULL, NULL));
    if (json_number_value(schema) > RESULTS_SCHEMA)
        return failed(why,
                      "line %d: schema %g is from a newer collatzbench; this one reads schema %d",
                      line_of(&walk, NULL, "schema"), json_number_value(schema), RESULTS_SCHEMA);
    if (json_number_value(schema) != RESULTS_SCHEMA)
        return failed(why, "line %d: \"schema\" must be the number %d",
                      line_of(&walk, NULL, "schema"), RESULTS_SCHEMA);
    return check_object(&walk, document, NULL, document_rules);
}
