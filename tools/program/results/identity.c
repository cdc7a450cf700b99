/* What makes runs repeats of one case, and how those facts read in a label. */
#include "tools/program/results/identity.h"

#include "tools/program/results/field.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <math.h>
#include <string.h>

static void set_if_known(json_t *identity, const char *key, json_t *value)
{
    if (value)
        json_object_set(identity, key, value);
}

/* 40000000 is "40M", but 1234567 keeps all its digits, so that distinct ranges read differently. */
static char *range_end(const json_t *end)
{
    if (!json_is_integer(end))
        return identity_value("", end);
    uint64_t number = (uint64_t)json_integer_value(end);
    struct formatted brief = format_brief((double)number);
    struct failure why;
    uint64_t read_back;
    bool exact = parse_count(brief.text, &read_back, &why) && read_back == number;
    return g_strdup(exact ? brief.text : format_count(number).text);
}

static void add_range(json_t *identity, const json_t *run)
{
    const json_t *requested = field(run, "requested_last");
    if (!field(run, "first") || (!requested && !field(run, "last")))
        return;
    g_autofree char *first = range_end(field(run, "first"));
    g_autofree char *last = range_end(requested ? requested : field(run, "last"));
    json_object_set_new(identity, "range", json_sprintf("%s:%s", first, last));
    json_set_text(identity, "_first", first);
}

static void add_targets(json_t *identity, const json_t *run)
{
    static const char *const keys[][2] = {{"fs", "_path"}, {"journal_fs", "_journal_path"}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *target = field(run, keys[i][0]);
        if (!target)
            target = field(run, "fs"); /* the journal lies beside the database */
        json_t *label = field(target, "label");
        set_if_known(identity, keys[i][0], label ? label : field(target, "type"));
        if (!label)
            set_if_known(identity, keys[i][1], field(target, "path"));
    }
    if (!field(run, "journal_fs")) {
        json_set_text(identity, "journal_fs", "same");
        json_object_del(identity, "_journal_path");
    }
}

/* Only merged runs can differ in these. */
static void add_origin(json_t *identity, const json_t *run)
{
    static const char *const keys[][2] = {
        {"machine", "machine.hostname"},
        {"_kernel", "machine.kernel"},
        {"_cpu", "machine.cpu"},
        {"_cpus", "machine.cpus"},
        {"_ram_bytes", "machine.memory_bytes"},
        {"_version", "version"},
        {"_commit", "commit"},
        {"_build", "build_type"},
        {"_guest", "machine.guest"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        set_if_known(identity, keys[i][0], field(run, keys[i][1]));
}

/* A tool such as jq saves 300.0 as 300, which is the same setting. */
static void make_whole_numbers_integers(json_t *identity)
{
    const char *key;
    const json_t *value;
    json_object_foreach (identity, key, value) {
        double number = json_real_value(value);
        if (json_is_real(value) && fabs(number) < 0x1p53 && number == floor(number))
            json_object_set_new(identity, key, json_integer((json_int_t)number));
    }
}

json_t *identity_of(const json_t *run)
{
    json_t *identity = json_object();
    bool merged = field(run, "source") != NULL;
    set_if_known(identity, "workload", field(run, "workload"));
    add_range(identity, run);
    if (merged)
        add_origin(identity, run);
    add_targets(identity, run);
    if (merged) {
        set_if_known(identity, "_mount", field(run, "fs.mount_options"));
        set_if_known(identity, "_throttle_iops", field(run, "fs.emulated.iops"));
        set_if_known(identity, "_throttle_bytes_per_s", field(run, "fs.emulated.bytes_per_s"));
        field_flatten(identity, "_disk", field(run, "fs.emulated.disk"));
        json_object_del(identity, "_disk.span_bytes");
    }
    set_if_known(identity, "engine", field(run, "engine"));
    field_flatten(identity, "", field(run, "settings"));
    json_object_del(identity, "seed");
    if (!field(identity, "memory_bytes")) {
        json_t *limit = field(run, "memory.limit_bytes");
        json_object_set_new(identity, "memory_bytes",
                            limit ? json_incref(limit) : json_string("unlimited"));
    }
    size_t ranks = json_array_size(field(run, "ranks"));
    json_set_count(identity, "ranks", ranks ? ranks : 1);
    make_whole_numbers_integers(identity);
    return identity;
}

static bool is_seconds(const char *key)
{
    return g_str_has_suffix(key, "_s") && !g_str_has_suffix(key, "_per_s");
}

char *identity_value(const char *key, const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "on" : "off");
    if (!json_is_number(value))
        return g_strdup("");

    double number = json_number_value(value);
    if (g_str_has_suffix(key, "_bytes") && number >= 0 && number < 0x1p64)
        return g_strdup(format_size((uint64_t)number).text);
    if (g_str_has_suffix(key, "bytes_per_s") && number >= 0 && number < 0x1p64)
        return g_strdup_printf("%s/s", format_size((uint64_t)number).text);
    if (is_seconds(key))
        return g_strdup_printf("%g s", number);
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return g_strdup_printf("%g", number);
}

char *identity_name(const char *key)
{
    char *name = g_strdup(key + (*key == IDENTITY_DETAIL));
    if (g_str_has_suffix(name, "_bytes") || is_seconds(name))
        *strrchr(name, '_') = '\0';
    return name;
}

void identity_append(GString *label, const char *key, const json_t *value)
{
    static const char *const self_evident[] = {"workload", "range",   "machine", "fs", "engine",
                                               "_path",    "_kernel", "_cpu",    NULL};
    g_autofree char *name = identity_name(key);
    g_autofree char *text = identity_value(key, value);
    g_string_append(label, label->len ? " " : "");
    if (!g_strv_contains(self_evident, key))
        g_string_append_printf(label, "%s=", name);
    g_string_append(label, text);
}

bool identity_agree(const json_t *a, const json_t *b, const char *key)
{
    const json_t *left = json_object_get(a, key);
    const json_t *right = json_object_get(b, key);
    if (json_is_number(left) && json_is_number(right) && json_typeof(left) != json_typeof(right))
        return json_number_value(left) == json_number_value(right);
    return left == right || json_equal(left, right);
}
