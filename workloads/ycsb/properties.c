#include "workloads/ycsb/properties.h"

#include "workloads/extracts/lines.h"
#include "workloads/support/text.h"

#include <inttypes.h>
#include <string.h>

void properties_add(const char *line, json_t *properties)
{
    line = skip_blank_text(line);
    const char *rest = line;
    while (*rest && !strchr("=:", *rest) && skip_blank_text(rest) == rest)
        rest++;
    g_autofree char *typed_name = g_utf8_make_valid(line, rest - line);
    g_autofree char *name = g_ascii_strdown(typed_name, -1);
    rest = skip_blank_text(rest);
    g_autofree char *value = text_trimmed(rest + (*rest == '=' || *rest == ':'));
    json_set_text(properties, name, value);
}

/* A line goes on in the next if it ends in a backslash that is not itself escaped. */
static bool goes_on(const GString *line)
{
    size_t backslashes = 0;
    while (backslashes < line->len && line->str[line->len - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

bool properties_read(FILE *in, json_t *properties, struct failure *why)
{
    struct lines lines = {.in = in};
    g_autoptr(GString) whole = g_string_new("");
    for (size_t bytes = 0; lines_next(&lines, why);) {
        const char *text = skip_blank_text(lines.text->str);
        if ((bytes += lines.text->len + 1) > PROPERTIES_BYTES_MAX) {
            (void)lines_refuse(&lines, why, "it is over 1 MiB, and so no workload");
        } else if (whole->len == 0 && strchr("#!", *text)) {
            continue; /* a comment; or a blank line, since strchr() finds the NUL too */
        } else if (goes_on(g_string_append(whole, text))) {
            g_string_truncate(whole, whole->len - 1);
        } else {
            properties_add(whole->str, properties);
            g_string_truncate(whole, 0);
        }
    }
    if (whole->len > 0)
        properties_add(whole->str, properties);
    lines_free(&lines);
    return !lines.has_failed || failed_while(why, "line %" PRIu64, lines.number);
}
