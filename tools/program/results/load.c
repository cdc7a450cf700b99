/* Reads a result file, however an editor or a shell has saved it since. */
#include "tools/program/results/results.h"

#include "tools/program/results/validate.h"
#include "workloads/support/file.h"
#include "workloads/support/memory.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Windows PowerShell redirects output as UTF-16. JSON begins in ASCII, so a zero byte tells. */
static const char *utf16_flavour(const char *text, size_t bytes)
{
    if (bytes < 2)
        return NULL;
    if (text_starts_with(text, "\xFF\xFE") || (text[0] && !text[1]))
        return "UTF-16LE";
    if (text_starts_with(text, "\xFE\xFF") || (!text[0] && text[1]))
        return "UTF-16BE";
    return NULL;
}

/* What cannot be converted is cut off, so the parser names the line at which that happened. */
static void convert_to_utf8(char **text, size_t *bytes, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return;
    size_t room = 2 * *bytes;
    char *converted = memory_allocate(room + 1, 1);
    char *from = *text;
    char *to = converted;
    (void)iconv(converter, &from, bytes, &to, &room);
    (void)iconv_close(converter);
    free(*text);
    *text = converted;
    *bytes = (size_t)(to - converted);
}

static json_t *parse(const char *text, size_t bytes, struct failure *why)
{
    if (text_starts_with(text, BYTE_ORDER_MARK)) {
        text += strlen(BYTE_ORDER_MARK);
        bytes -= strlen(BYTE_ORDER_MARK);
    }
    json_error_t error;
    json_t *document = json_loadb(text, bytes, JSON_REJECT_DUPLICATES, &error);
    if (!document) {
        if (strspn(text, " \t\r\n") == bytes)
            failure_set(why, 0, "line 1: the file is empty");
        else if (json_error_code(&error) == json_error_premature_end_of_input ||
                 ((size_t)error.position >= bytes && !strchr("}\n", text[bytes - 1])))
            failure_set(why, 0, "line %d: the file ends too early; it may be truncated",
                        error.line);
        else if (json_error_code(&error) == json_error_invalid_utf8)
            failure_set(why, 0, "line %d: the text is not UTF-8; save it as that", error.line);
        else
            failure_set(why, 0, "line %d: not valid JSON: %s", error.line, error.text);
    } else if (!results_validate(document, text, why)) {
        json_decref(document);
        document = NULL;
    }
    return document;
}

json_t *results_load(const char *path, struct failure *why)
{
    char *file = path_is_directory(path) ? path_join(path, "results.json") : text_copy(path);
    size_t bytes = 0;
    char *text = file_read(file, &bytes, why);
    json_t *document = NULL;
    if (text) {
        const char *encoding = utf16_flavour(text, bytes);
        if (encoding)
            convert_to_utf8(&text, &bytes, encoding);
        document = parse(text, bytes, why);
        if (!document)
            failure_prefix(why, "%s", file);
    }
    free(text);
    free(file);
    return document;
}
