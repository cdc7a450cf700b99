/* Shares a sheet's lines out among the blocks of a digest. A line's length is only estimated. */
#include "tools/program/present/digest.h"

#include "tools/program/present/format.h"
#include "tools/program/present/short_names.h"
#include "tools/program/results/field.h"
#include "workloads/support/json.h"

#define TITLE_LINES 1.5 /* with the space above it */
#define SENTENCE_GAP_LINES 0.15
#define SENTENCE_LINES_MAX 4
#define CHOICE_WIDTH 80 /* its letters are larger */
#define CHOICE_LINES_MAX 6
#define CHOICE_LINE 1.25
#define ANSWERS_MAX 5

char *digest_cut(const char *text, size_t width)
{
    char *plain = format_plain(text);
    size_t used = 0;
    const char *word_end = NULL, *sentence_end = NULL; /* the latest, in the second half */
    for (char *c = plain; *c; c = g_utf8_next_char(c)) {
        if (*c == ' ' && used > width / 2)
            *(c[-1] == '.' ? &sentence_end : &word_end) = c + 1;
        used += 1 + !!g_unichar_iswide(g_utf8_get_char(c));
        if (used >= width && *g_utf8_next_char(c)) {
            g_autofree char *whole = plain;
            const char *end = sentence_end ? sentence_end : word_end ? word_end : c;
            return g_strdup_printf("%.*s…", (int)(end - whole), whole);
        }
    }
    return plain;
}

/* Returns a copy that has at most `most` lines, and adds the lines that it has to `lines`. */
static json_t *fitted(const json_t *sentence, size_t width, size_t most, double *lines)
{
    g_autofree char *text =
        digest_cut(json_is_string(sentence) ? json_string_value(sentence) : "", most * width);
    size_t rows = (format_width(text) + width - 1) / width;
    *lines += (double)rows * (width == CHOICE_WIDTH ? CHOICE_LINE : 1) + SENTENCE_GAP_LINES;
    return json_text(text);
}

static bool is_answer(const json_t *block)
{
    return field_is(block, "class", "answer");
}

/* Moves a block's next sentence to those that are shown, if there is room. */
static bool show_next(json_t *block, double *room, size_t most_lines)
{
    json_t *shown = json_child_array(block, "shown");
    const json_t *next = json_array_get(field(block, "sentences"), json_array_size(shown));
    double lines = 0;
    json_auto_t *sentence =
        fitted(next, field_is(block, "class", "choice") ? CHOICE_WIDTH : DIGEST_LINE_WIDTH,
               most_lines, &lines);
    if (!next || (lines > *room && json_array_size(shown) > 0))
        return false;
    *room -= lines;
    return json_array_append(shown, sentence) == 0;
}

/* Every block gets its title and first sentence, however little room that leaves. */
static void show_openings(json_t *blocks, double *room)
{
    double share = *room / (double)MAX(json_array_size(blocks), 1) - TITLE_LINES;
    size_t most_lines = (size_t)CLAMP(share, 2, SENTENCE_LINES_MAX + 1);
    size_t index;
    json_t *block;
    json_array_foreach (blocks, index, block) {
        double lines = TITLE_LINES;
        json_object_set_new(block, "title",
                            fitted(field(block, "title"), CHOICE_WIDTH, 1, &(double){0}));
        if (field(block, "published"))
            json_object_set_new(
                block, "published",
                fitted(field(block, "published"), DIGEST_LINE_WIDTH - 6, 2, &lines));
        *room -= lines;
        show_next(block, room,
                  field_is(block, "class", "choice")     ? CHOICE_LINES_MAX
                  : field_is(block, "class", "warnings") ? 2
                                                         : most_lines);
    }
}

static void drop_later_answers(json_t *blocks)
{
    size_t dropped = 0;
    for (; is_answer(json_array_get(blocks, ANSWERS_MAX)); dropped++)
        json_array_remove(blocks, ANSWERS_MAX);
    if (dropped)
        json_set_count(json_array_get(blocks, ANSWERS_MAX - 1), "left_out", dropped);
}

/* A warning that is cut short must not spend its lines on naming cases. */
static void shorten(json_t *blocks, const json_t *short_names)
{
    g_autoptr(GRegex) many_cases =
        g_regex_new("(?<=Warning \\()(?:(?!\\): ).){60,}(?=\\): )", 0, 0, NULL);
    size_t index, place;
    const json_t *block, *sentence;
    json_array_foreach (blocks, index, block)
        json_array_foreach (field(block, "sentences"), place, sentence) {
            g_autofree char *brief = short_names_apply(short_names, json_string_value(sentence));
            g_autofree char *briefer =
                g_regex_replace_literal(many_cases, brief, -1, 0, "some cases", 0, NULL);
            json_array_set_new(field(block, "sentences"), place,
                               json_text(briefer ? briefer : brief));
        }
}

void digest_fit(json_t *blocks, const json_t *short_names, size_t lines)
{
    double room = (double)lines;
    shorten(blocks, short_names);
    drop_later_answers(blocks);
    show_openings(blocks, &room);
    size_t index;
    json_t *block;
    /* The findings take turns for the rest. Warnings get only what those leave. */
    for (int warnings = 0; warnings < 2; warnings++)
        for (bool grew = true; grew;) {
            grew = false;
            json_array_foreach (blocks, index, block)
                if (field_is(block, "class", "warnings") == warnings)
                    grew |=
                        show_next(block, &room,
                                  (size_t)CLAMP(room - SENTENCE_GAP_LINES, 2, SENTENCE_LINES_MAX));
        }
    json_array_foreach (blocks, index, block) {
        json_set_count(block, "left_out",
                       json_get_count(block, "left_out") +
                           json_array_size(field(block, "sentences")) -
                           json_array_size(field(block, "shown")));
        json_object_set(block, "sentences", field(block, "shown"));
    }
}
