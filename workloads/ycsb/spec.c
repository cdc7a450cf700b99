#include "workloads/ycsb/spec.h"

#include "workloads/store.h"
#include "workloads/support/foreign.h"
#include "workloads/workload.h"
#include "workloads/ycsb/properties.h"

#include <inttypes.h>
#include <string.h>

/* As YCSB ships them, each with a thousand records and a thousand operations. */
static const char *const standard_mixes[] = {
    "readproportion=0.5,updateproportion=0.5",
    "readproportion=0.95,updateproportion=0.05",
    "readproportion=1,updateproportion=0",
    "readproportion=0.95,updateproportion=0,insertproportion=0.05,requestdistribution=latest",
    ("readproportion=0,updateproportion=0,scanproportion=0.95,insertproportion=0.05,"
     "maxscanlength=100"),
    "readproportion=0.5,updateproportion=0,readmodifywriteproportion=0.5",
};

static const char *const request_names[] = {"uniform",    "zipfian",     "latest", "hotspot",
                                            "sequential", "exponential", NULL};
static const char *const field_length_names[] = {"uniform", "zipfian", "constant", NULL};
static const char *const scan_length_names[] = {"uniform", "zipfian", NULL};
static const char *const order_names[] = {"hashed", "ordered", NULL};

#define SPEC(field) struct ycsb_spec, field

/* The defaults are those of YCSB's CoreWorkload; for the two counts, of its workload_template. */
static const struct setting honoured[] = {
    {COUNT_SETTING("recordcount", SPEC(records)), .preset = "1M", .min = 1, .max = INT32_MAX},
    {COUNT_SETTING("operationcount", SPEC(operations)), .preset = "3M", .max = 1e12},
    {REAL_SETTING("readproportion", SPEC(proportions[YCSB_READ])), .preset = "0.95", .max = 1e6},
    {REAL_SETTING("updateproportion", SPEC(proportions[YCSB_UPDATE])), .preset = "0.05",
     .max = 1e6},
    {REAL_SETTING("insertproportion", SPEC(proportions[YCSB_INSERT])), .max = 1e6},
    {REAL_SETTING("scanproportion", SPEC(proportions[YCSB_SCAN])), .max = 1e6},
    {REAL_SETTING("readmodifywriteproportion", SPEC(proportions[YCSB_READ_MODIFY_WRITE])),
     .max = 1e6},
    {COUNT_SETTING("threadcount", SPEC(threads)), .preset = "1", .min = 1,
     .max = WORKLOAD_WORKERS_MAX},
    {COUNT_SETTING("maxexecutiontime", SPEC(seconds)), .max = 1e7},
    {REAL_SETTING("target", SPEC(operations_per_s)), .max = 1e9},
    {CHOICE_SETTING("requestdistribution", SPEC(requests)), .choices = request_names},
    {REAL_SETTING("hotspotdatafraction", SPEC(hot_records)), .preset = "0.2", .max = 1},
    {REAL_SETTING("hotspotopnfraction", SPEC(hot_operations)), .preset = "0.8", .max = 1},
    {REAL_SETTING("exponential.percentile", SPEC(exponential_percentile)), .preset = "95", .min = 1,
     .max = 99.9999},
    {REAL_SETTING("exponential.frac", SPEC(exponential_fraction)), .preset = "0.8571428571",
     .min = 1e-9, .max = 1},
    {CHOICE_SETTING("scanlengthdistribution", SPEC(scan_lengths)), .choices = scan_length_names},
    {COUNT_SETTING("minscanlength", SPEC(shortest_scan)), .preset = "1", .min = 1, .max = 1e8},
    {COUNT_SETTING("maxscanlength", SPEC(longest_scan)), .preset = "1000", .min = 1, .max = 1e8},
    {CHOICE_SETTING("insertorder", SPEC(is_ordered)), .choices = order_names},
    {COUNT_SETTING("zeropadding", SPEC(key_digits)), .preset = "1", .max = STORE_KEY_MAX - 4},
    {COUNT_SETTING("fieldcount", SPEC(fields)), .preset = "10", .min = 1, .max = 1e5},
    {CHOICE_SETTING("fieldlengthdistribution", SPEC(field_lengths)), .choices = field_length_names,
     .preset = "constant"},
    {COUNT_SETTING("minfieldlength", SPEC(shortest_field)), .preset = "1",
     .max = STORE_LARGE_VALUE_MAX},
    {COUNT_SETTING("fieldlength", SPEC(longest_field)), .preset = "100",
     .max = STORE_LARGE_VALUE_MAX},
    {SWITCH_SETTING("readallfields", SPEC(reads_all_fields)), .preset = "true"},
    {SWITCH_SETTING("writeallfields", SPEC(writes_all_fields))},
    {0},
};

/* Honoured only with these values, which ask for nothing. */
static const char *const fixed[][2] = {
    {"insertstart", "0"},       {"maxscanrate", "0"},
    {"scanoptimelimit", "0"},   {"discardscannedrecord", "false"},
    {"dotransactions", "true"},
};

/* They concern YCSB's own reports and clients. So does any other name with a dot in it. */
static const char *const of_no_effect[] = {
    "table",
    "columnfamily",
    "db",
    "measurementtype",
    "exporter",
    "exportfile",
    "status",
    "label",
    "readallfieldsbyname",
    "fieldlengthhistogram",
    "core_workload_insertion_retry_limit",
    "core_workload_insertion_retry_interval",
    "core_workload_insertion_keep_going_on_error",
    NULL,
};

/* With --data, the extract decides these. */
static const char *const of_generated_records[] = {
    "recordcount",   "insertcount",    "insertorder",
    "zeropadding",   "fieldcount",     "fieldnameprefix",
    "fieldlength",   "minfieldlength", "fieldlengthdistribution",
    "readallfields", "writeallfields", NULL,
};

/* A comma parts two properties only before a name, since a number may have commas too. */
static bool add_list(const char *list, json_t *properties, struct failure *why)
{
    g_auto(GStrv) items = g_regex_split_simple(",(?=\\s*[A-Za-z])", list, G_REGEX_RAW, 0);
    for (size_t i = 0; items[i]; i++) {
        if (!strchr(items[i], '='))
            return failed(why, "--property: expected NAME=VALUE, not '%s'", items[i]);
        properties_add(items[i], properties);
    }
    return true;
}

static bool add_file(const char *path, json_t *properties, struct failure *why)
{
    const struct foreign_format *format = foreign_format_of_file(path);
    if (format && strcmp(format->reader, "--ycsb") != 0)
        return failed(why, "--ycsb: %s is %s, and no YCSB workload", path, format->name);
    FILE *in = fopen(path, "re");
    if (!in)
        return failed_errno(why, "--ycsb takes a letter from a to f, or a file; cannot open %s",
                            path);
    bool is_read = properties_read(in, properties, why) &&
                   (json_object_size(properties) > 0 || failed(why, "it has no properties"));
    return (fclose(in) == 0 && is_read) || failed_while(why, "--ycsb %s", path);
}

static bool gather(const struct ycsb_settings *settings, json_t *properties, struct failure *why)
{
    const char *name = settings->ycsb;
    size_t letter = (size_t)(g_ascii_tolower(*name) - 'a');
    bool is_standard = letter < G_N_ELEMENTS(standard_mixes) && name[1] == '\0';
    if (is_standard) {
        properties_add("requestdistribution=zipfian", properties);
        properties_add("operationcount=1000", properties);
        if (!settings->data)
            properties_add("recordcount=1000", properties);
    }
    return (is_standard ? add_list(standard_mixes[letter], properties, why)
                        : add_file(name, properties, why)) &&
           (!settings->properties || add_list(settings->properties, properties, why));
}

static bool refuse_unknown(const char *name, struct failure *why)
{
    g_auto(GStrv) names = strv_new();
    for (const struct setting *row = honoured; row->name; row++)
        strv_add(&names, row->name);
    const char *closest = text_closest(name, (const char *const *)names);
    if (closest)
        return failed(why, "unknown YCSB property '%s'; did you mean %s?", name, closest);
    return failed(why, "'%s' is no property of YCSB's core workload", name);
}

/* One that has no row in `honoured`. */
static bool apply_other(const char *name, const char *value, struct ycsb_spec *spec,
                        struct failure *why)
{
    if (strcmp(name, "workload") == 0)
        return g_str_has_suffix(value, ".CoreWorkload") ||
               failed(why, "cannot honour workload=%s: only CoreWorkload can be run", value);
    if (strcmp(name, "fieldnameprefix") == 0)
        return g_strlcpy(spec->field_prefix, value, YCSB_PREFIX_ROOM) < YCSB_PREFIX_ROOM ||
               failed(why, "fieldnameprefix can have at most %d bytes", YCSB_PREFIX_ROOM - 1);
    if (strcmp(name, "dataintegrity") == 0 || strcmp(name, "insertcount") == 0)
        return true; /* the data are always checked; the other is checked last */
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (strcmp(name, fixed[i][0]) == 0)
            return text_same_name(value, fixed[i][1]) ||
                   failed(why, "cannot honour %s=%s: it can only be %s", name, value, fixed[i][1]);
    return refuse_unknown(name, why);
}

static bool apply(const struct setting *row, const char *value, struct ycsb_spec *spec,
                  struct failure *why)
{
    /* parse_real() would take 50% for 50, and beside a 0.5 that is not what was meant. */
    if (strchr(value, '%'))
        return failed(why, "the YCSB property %s takes a number such as 0.5, not '%s'", row->name,
                      value);
    struct failure refusal;
    return setting_parse(row, value, spec, &refusal) ||
           failed(why, "the YCSB property %s", refusal.text + strlen("--"));
}

static bool check(const struct ycsb_spec *spec, const json_t *properties, struct failure *why)
{
    double total = 0;
    for (int operation = 0; operation < YCSB_OPERATIONS; operation++)
        total += spec->proportions[operation];
    if (total <= 0)
        return failed(why, "the proportions of all YCSB's operations are 0");
    if (spec->shortest_scan > spec->longest_scan)
        return failed(why, "minscanlength is more than maxscanlength");
    if (spec->field_lengths != YCSB_CONSTANT && spec->shortest_field > spec->longest_field)
        return failed(why, "minfieldlength is more than fieldlength");
    const char *inserts = json_get_text(properties, "insertcount");
    uint64_t count = 0;
    return !*inserts || (parse_count(inserts, &count, why) && count == spec->records) ||
           failed(why, "cannot honour insertcount=%s: it can only equal recordcount", inserts);
}

bool ycsb_spec_read(const struct ycsb_settings *settings, struct ycsb_spec *spec, GStrv *idle,
                    struct failure *why)
{
    *spec = (struct ycsb_spec){.field_prefix = "field"};
    settings_preset(honoured, spec);
    json_t *properties = json_object();
    bool fine = gather(settings, properties, why);
    const char *name;
    const json_t *value;
    json_object_foreach (properties, name, value) {
        const struct setting *row = setting_find(honoured, name);
        bool is_idle = (!row && strchr(name, '.')) || g_strv_contains(of_no_effect, name) ||
                       (settings->data && g_strv_contains(of_generated_records, name));
        if (is_idle && idle)
            strv_add(idle, name);
        if (fine && !is_idle)
            fine = row ? apply(row, json_string_value(value), spec, why)
                       : apply_other(name, json_string_value(value), spec, why);
    }
    if (settings->data)
        json_object_del(properties, "insertcount");
    fine = fine && check(spec, properties, why);
    json_decref(properties);
    return fine;
}
