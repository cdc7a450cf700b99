/* Reads a study file, line by line:
 *
 *     collatzbench study 1            the format's version
 *     title = ...                     what the study is about
 *     [options], [lab], [full]        options, one a line
 *     [workload NAME]                 options for that workload alone
 *     [published TITLE]               a table of figures
 *     [answer QUESTION]               a question for the results to answer
 *     end                             proof that the file is whole */
#include "tools/program/study/study.h"

#include "tools/program/run/options.h"
#include "tools/program/study/lines.h"
#include "tools/program/study/published.h"
#include "tools/program/study/question.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <string.h>
#include <strings.h>

#define SIGNATURE "collatzbench study"
#define PUBLISHED "published"
#define ANSWER "answer"
#define WORKLOAD "workload"

static const char *const section_names[] = {[STUDY_OPTIONS] = "options",
                                            [STUDY_LAB] = "lab",
                                            [STUDY_WORKLOAD] = WORKLOAD,
                                            [STUDY_FULL] = "full",
                                            NULL};
static const char *const about_keys[] = {"title", "question", "source", NULL};
static const char *const table_keys[] = {"metric", "x", NULL};

struct reader {
    struct study *study;
    enum {
        BEFORE_SIGNATURE,
        IN_INTRODUCTION,
        IN_OPTIONS,
        IN_TABLE,
        IN_QUESTION,
        AFTER_END,
    } state;
    unsigned line;
    enum study_section section; /* IN_OPTIONS */
    int workload;               /* in STUDY_WORKLOAD */
    json_t *object;             /* the table or the question */
    unsigned object_line;
};

static bool read_signature(struct reader *reader, const char *line, struct failure *why)
{
    uint64_t version;
    if (strncasecmp(line, SIGNATURE, strlen(SIGNATURE)) != 0 ||
        !parse_count(line + strlen(SIGNATURE), &version, why) || version == 0)
        return failed(why, "a study starts with the line '" SIGNATURE " %d'", STUDY_VERSION);
    if (version > STUDY_VERSION)
        return failed(why,
                      "this study has format %s, and needs a newer collatzbench: this one "
                      "reads format %d",
                      format_count(version).text, STUDY_VERSION);
    reader->state = IN_INTRODUCTION;
    return true;
}

static bool leave_section(struct reader *reader, struct failure *why)
{
    bool whole = (reader->state != IN_TABLE || published_finish(reader->object, why)) &&
                 (reader->state != IN_QUESTION || question_finish(reader->object, why));
    if (!whole)
        reader->line = reader->object_line;
    return whole;
}

/* Adds an object to the study's `list`, for the lines of this section to fill. */
static void begin_object(struct reader *reader, const char *list, const char *key, const char *text)
{
    reader->object_line = reader->line;
    reader->object = json_object();
    json_set_text(reader->object, key, text);
    json_array_append_new(json_child_array(reader->study->about, list), reader->object);
}

static void enter_table(struct reader *reader, const char *untrimmed_title)
{
    g_autofree char *title = text_trimmed(untrimmed_title);
    reader->state = IN_TABLE;
    begin_object(reader, PUBLISHED, "title", *title ? title : "Published figures");
}

static void enter_question(struct reader *reader, const char *untrimmed_words)
{
    g_autofree char *words = text_trimmed(untrimmed_words);
    reader->state = IN_QUESTION;
    begin_object(reader, "questions", "question", words);
}

static bool enter_workload(struct reader *reader, const char *name, struct failure *why)
{
    struct case_settings chosen;
    if (!setting_parse(setting_find(case_settings_table, WORKLOAD), name + strspn(name, " \t"),
                       &chosen, why))
        return false;
    reader->state = IN_OPTIONS;
    reader->section = STUDY_WORKLOAD;
    reader->workload = chosen.workload;
    return true;
}

static bool enter_named_section(struct reader *reader, const char *name, struct failure *why)
{
    if (strncasecmp(name, PUBLISHED, strlen(PUBLISHED)) == 0) {
        enter_table(reader, name + strlen(PUBLISHED));
        return true;
    }
    if (strncasecmp(name, ANSWER, strlen(ANSWER)) == 0) {
        enter_question(reader, name + strlen(ANSWER));
        return true;
    }
    if (strncasecmp(name, WORKLOAD, strlen(WORKLOAD)) == 0)
        return enter_workload(reader, name + strlen(WORKLOAD), why);
    for (int i = 0; section_names[i]; i++) {
        if (text_same_name(name, section_names[i])) {
            reader->state = IN_OPTIONS;
            reader->section = (enum study_section)i;
            return true;
        }
    }
    return failed(why,
                  "[%s] is none of [options], [lab], [workload NAME], [full], [published TITLE] "
                  "and [answer QUESTION]",
                  name);
}

static bool enter_section(struct reader *reader, const char *line, struct failure *why)
{
    if (!g_str_has_suffix(line, "]"))
        return failed(why, "']' is missing after '%s'", line);
    g_autofree char *inside = g_strdup_printf("%.*s", (int)strlen(line) - 2, line + 1);
    g_autofree char *name = text_trimmed(inside);
    return leave_section(reader, why) && enter_named_section(reader, name, why);
}

/* The text without the quotes around it, if it has any. Allocated. */
static char *unquoted(const char *untrimmed)
{
    static const char *const pairs[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}};
    char *text = text_trimmed(untrimmed);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        size_t opening = strlen(pairs[i][0]), closing = strlen(pairs[i][1]), length = strlen(text);
        if (length >= opening + closing && g_str_has_prefix(text, pairs[i][0]) &&
            strstr(text + opening, pairs[i][1]) == text + length - closing) {
            text[length - closing] = '\0';
            memmove(text, text + opening, length - closing - opening + 1);
            break;
        }
    }
    return text;
}

static bool set_field(json_t *object, const char *const *keys, const char *name, const char *value,
                      struct failure *why)
{
    while (*keys && !text_same_name(*keys, name))
        keys++;
    if (!*keys)
        return failed(why,
                      "'%s' does not belong here: options go under [options], and the rows "
                      "of a table start with '|'",
                      name);
    if (json_object_get(object, *keys))
        return failed(why, "'%s' is given twice", *keys);
    json_set_text(object, *keys, value);
    return true;
}

static void add_option(struct reader *reader, char *word)
{
    struct study *study = reader->study;
    study->options = g_realloc_n(study->options, study->option_count + 1, sizeof *study->options);
    study->options[study->option_count++] = (struct study_option){.section = reader->section,
                                                                  .workload = reader->workload,
                                                                  .line = reader->line,
                                                                  .word = word};
}

/* "name = value". "name: value", and "--name value" from a command line, mean the same. */
static bool read_pair(struct reader *reader, const char *line, struct failure *why)
{
    line += strspn(line, "-");
    size_t name_length = strcspn(line, " \t=:");
    if (name_length == 0)
        return failed(why, "expected 'name = value'");
    const char *rest = line + name_length + strspn(line + name_length, " \t");
    g_autofree char *name = g_strndup(line, name_length);
    g_autofree char *value = unquoted(rest + (*rest == '=' || *rest == ':'));
    bool valid = true;
    if (reader->state == IN_OPTIONS)
        add_option(reader, g_strdup_printf("--%s%s%s", name, *rest ? "=" : "", value));
    else if (reader->state == IN_TABLE)
        valid = set_field(reader->object, table_keys, name, value, why);
    else if (reader->state == IN_QUESTION)
        valid = question_add_line(reader->object, name, value, why);
    else
        valid = set_field(reader->study->about, about_keys, name, value, why);
    return valid;
}

static bool read_line(struct reader *reader, const char *line, struct failure *why)
{
    if (*line == '\0')
        return true;
    if (reader->state == BEFORE_SIGNATURE)
        return read_signature(reader, line, why);
    if (reader->state == AFTER_END)
        return failed(why, "there is more after the line 'end'");
    if (text_same_name(line, "end")) {
        bool valid = leave_section(reader, why);
        reader->state = AFTER_END;
        return valid;
    }
    if (*line == '[')
        return enter_section(reader, line, why);
    if (*line == '|')
        return reader->state == IN_TABLE ? published_add_line(reader->object, line, why)
                                         : failed(why, "a table goes under [published TITLE]");
    return read_pair(reader, line, why);
}

/* A comment starts with '#' at the start of a line, or after a blank outside double quotes. */
static char *without_comment(char *line)
{
    bool quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (*c == '#' && !quoted && (c == line || c[-1] == ' ' || c[-1] == '\t')) {
            *c = '\0';
            break;
        }
    }
    return text_trimmed(line);
}

static bool read_lines(struct reader *reader, GStrv lines, struct failure *why)
{
    bool valid = true;
    for (size_t i = 0; valid && lines[i]; i++) {
        reader->line = (unsigned)i + 1;
        g_autofree char *line = without_comment(lines[i]);
        valid = read_line(reader, line, why);
    }
    if (valid && reader->state == BEFORE_SIGNATURE)
        return read_signature(reader, "", why);
    return valid && (reader->state == AFTER_END ||
                     failed(why, "the file stops here, without its last line, 'end'. Was it cut "
                                 "short? If it is whole, add that line"));
}

bool study_parse(const char *origin, const char *contents, size_t bytes, struct study *study,
                 struct failure *why)
{
    *study = (struct study){.origin = g_strdup(origin), .about = json_object()};
    struct reader reader = {.study = study, .line = 1};
    g_auto(GStrv) lines = lines_decode(contents, bytes);
    bool valid = lines ? read_lines(&reader, lines, why) : failed(why, "this is not a text file");
    return valid || failed_while(why, "%s:%u", origin, reader.line);
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->option_count; i++)
        g_free(study->options[i].word);
    g_free(study->options);
    g_free(study->origin);
    json_decref(study->about);
    *study = (struct study){0};
}
