#include "tools/program/lesson/blackboard.h"

#include "tools/program/cli/terminal.h"

#include <glib.h>

enum {
    TEXT_WIDTH = 88,
    LABEL_COLUMNS = 16,
};

static json_t *collected;

void blackboard_collect(json_t *document)
{
    collected = document;
}

json_t *blackboard_document(void)
{
    return collected;
}

static unsigned text_width(void)
{
    unsigned width = terminal_width(stdout);
    return width && width < TEXT_WIDTH ? width : TEXT_WIDTH;
}

/* Declares `text`, as the caller's format and arguments make it. */
#define FORMAT_INTO(text, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *text = g_strdup_vprintf(format, arguments);                                   \
    va_end(arguments)

void lesson_say(const char *format, ...)
{
    FORMAT_INTO(text, format);
    if (collected) {
        json_array_append_new(json_child_array(collected, "explanation"), json_text(text));
        return;
    }
    terminal_wrap(stdout, text, 0, 0, text_width());
    putchar('\n');
}

void story_begin(const char *format, ...)
{
    FORMAT_INTO(title, format);
    if (collected)
        json_array_append_new(json_child_array(collected, "stories"),
                              json_pack("{sos[]}", "title", json_text(title), "lines"));
    else
        puts(title);
}

void story_tell(const char *label, const char *format, ...)
{
    FORMAT_INTO(text, format);
    if (collected) {
        json_t *stories = json_child_array(collected, "stories");
        json_array_append_new(
            json_child_array(json_array_get(stories, json_array_size(stories) - 1), "lines"),
            json_pack("{soso}", "label", json_text(label), "text", json_text(text)));
        return;
    }
    printf("  %-*s", LABEL_COLUMNS - 2, label);
    terminal_wrap(stdout, text, LABEL_COLUMNS, LABEL_COLUMNS, text_width());
}

void story_end(void)
{
    if (!collected)
        putchar('\n');
}
