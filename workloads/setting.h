/* An option is declared once, as a row of a table. Parsing, help, the man page, completions and
 * the `settings` of a result all come from that row. A table describes the fields of one
 * structure, and ends with an empty row:
 *
 *     struct io_settings { uint64_t record_bytes; int method; };
 *     static const struct setting io_table[] = {
 *         {SIZE_SETTING("record-size", struct io_settings, record_bytes), .preset = "8k",
 *          .min = 512, .help = "Size of each read and write"},
 *         {CHOICE_SETTING("method", struct io_settings, method), .choices = method_names, ...},
 *         {0},
 *     };
 *
 * The field's name is the key in results, so it carries the unit: record_bytes, epoch_s. */
#ifndef WORKLOADS_SETTING_H
#define WORKLOADS_SETTING_H

#include "workloads/support/json.h"
#include "workloads/support/number.h"
#include "workloads/support/text.h"

#include <stddef.h>

enum setting_kind {
    SETTING_FLAG,    /* bool; takes a value only after '=': --keep */
    SETTING_SWITCH,  /* bool; bare, or followed by on, off or a list of them */
    SETTING_COUNT,   /* uint64_t */
    SETTING_SIZE,    /* uint64_t, in bytes */
    SETTING_SECONDS, /* double; or an integer of milliseconds */
    SETTING_REAL,    /* double */
    SETTING_CHOICE,  /* int or an enum: the index in `choices` */
    SETTING_RANGE,   /* struct range; never split on commas */
    SETTING_TEXT,    /* const char *, borrowed from the text that was parsed; never split */
    SETTING_TEXTS,   /* GStrv: one item each time the option is given */
};

struct setting {
    const char *name; /* without the dashes: "sync-io". Users may type '_' and capitals too. */
    const char *key;  /* in results; set by the macros below */
    enum setting_kind kind;
    size_t offset;
    size_t integer_bytes; /* if the field is an integer of another width than its kind's */

    const char *help;           /* one sentence without a full stop */
    const char *preset;         /* the default, as a user would type it; NULL leaves zero */
    const char *preset_help;    /* describes a default that is worked out: "twice the CPUs" */
    const char *value_name;     /* in help; "DIR" and "FILE" also complete as paths */
    const char *const *choices; /* ends with NULL */
    const char *const *aliases; /* other names; ends with NULL */
    bool accumulates;           /* a case's SETTING_TEXT: repeats make one text, apart by commas */
    double min, max;            /* limits on what a user gives; a max of 0 is none */

    /* Optional, for the settings of a run: false when the others in its structure make this one
     * meaningless (--sync-io on LMDB). It is then left out of results, and cases that differ only
     * in it run once. */
    bool (*applies)(const struct setting *setting, const void *values);
};

/* Compiles only if the field is as wide as the kind needs. */
#define SETTING_FIELD(option, setting_kind, type, structure, field)                                \
    .name = (option), .key = #field, .kind = (setting_kind),                                       \
    .offset = offsetof(structure, field) +                                                         \
              0 * sizeof(char[sizeof(((structure *)0)->field) == sizeof(type) ? 1 : -1])

#define FLAG_SETTING(option, ...) SETTING_FIELD(option, SETTING_FLAG, bool, __VA_ARGS__)
#define SWITCH_SETTING(option, ...) SETTING_FIELD(option, SETTING_SWITCH, bool, __VA_ARGS__)
#define COUNT_SETTING(option, ...) SETTING_FIELD(option, SETTING_COUNT, uint64_t, __VA_ARGS__)
#define SIZE_SETTING(option, ...) SETTING_FIELD(option, SETTING_SIZE, uint64_t, __VA_ARGS__)
#define SECONDS_SETTING(option, ...) SETTING_FIELD(option, SETTING_SECONDS, double, __VA_ARGS__)
#define REAL_SETTING(option, ...) SETTING_FIELD(option, SETTING_REAL, double, __VA_ARGS__)
#define CHOICE_SETTING(option, ...) SETTING_FIELD(option, SETTING_CHOICE, int, __VA_ARGS__)
#define RANGE_SETTING(option, ...) SETTING_FIELD(option, SETTING_RANGE, struct range, __VA_ARGS__)
#define TEXT_SETTING(option, ...) SETTING_FIELD(option, SETTING_TEXT, char *, __VA_ARGS__)
#define TEXTS_SETTING(option, ...) SETTING_FIELD(option, SETTING_TEXTS, GStrv, __VA_ARGS__)

/* For a field that is not ours to name or to type, such as one of hail_options. Any unsigned
 * integer or bool can hold a count, a size, a choice, or a time in milliseconds. */
#define FOREIGN_SETTING(option, setting_kind, result_key, structure, field)                        \
    .name = (option), .key = (result_key), .kind = (setting_kind),                                 \
    .offset = offsetof(structure, field),                                                          \
    .integer_bytes = _Generic(((structure *)0)->field, double : 0, default                         \
                              : sizeof(((structure *)0)->field))

static inline const void *setting_field(const struct setting *setting, const void *values)
{
    return (const char *)values + setting->offset;
}

/* By name or alias; NULL if there is none, or if `table` is NULL. */
const struct setting *setting_find(const struct setting *table, const char *name);

/* Stores one value in its field of `values`. A refusal names the option. */
bool setting_parse(const struct setting *setting, const char *text, void *values,
                   struct failure *why);

/* The field's value, briefly but exactly, as setting_parse() reads it back: "256M". Allocated. */
char *setting_format(const struct setting *setting, const void *values);

bool setting_applies(const struct setting *setting, const void *values);

/* Stores every preset in a zeroed structure. */
void settings_preset(const struct setting *table, void *values);

/* Adds the settings that apply to `object`. A range is left to its workload to report. */
void settings_to_json(const struct setting *table, const void *values, json_t *object);

/* Releases the lists of SETTING_TEXTS fields. */
void settings_free(const struct setting *table, void *values);

#endif
