/* Reads a result file, however an editor or a shell has saved it since. */
#include "tools/program/results/results.h"

#include "tools/program/results/safety.h"
#include "tools/program/results/validate.h"
#include "workloads/support/number.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool too_large(struct failure *why)
{
    return failed(why, "it is larger than %s, the limit for a result file",
                  format_size(RESULTS_BYTES_MAX).text);
}

/* A pipe does not tell its size, so the limit also holds while reading. */
static bool read_open_file(int file, GString *text, struct failure *why)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return failed(why, "%s", strerror(errno));
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        return failed(why, "it is a device, not a result file");
    if (status.st_size > RESULTS_BYTES_MAX)
        return too_large(why);
    for (;;) {
        char piece[64 * 1024];
        ssize_t got = read(file, piece, sizeof piece);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return failed(why, "%s", strerror(errno));
        if (got > 0 && text->len + (size_t)got > RESULTS_BYTES_MAX)
            return too_large(why);
        if (got > 0)
            g_string_append_len(text, piece, got);
    }
}

static bool read_file(const char *path, GString *text, struct failure *why)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return failed_errno(why, "cannot read %s", path);
    bool whole = read_open_file(file, text, why);
    close(file);
    return whole || failed_while(why, "cannot read %s", path);
}

/* Windows PowerShell redirects output as UTF-16. JSON begins in ASCII, so a zero byte tells. */
static const char *utf16_flavour(const char *text, size_t bytes)
{
    if (bytes < 2)
        return NULL;
    if (g_str_has_prefix(text, "\xFF\xFE") || (text[0] && !text[1]))
        return "UTF-16LE";
    if (g_str_has_prefix(text, "\xFE\xFF") || (!text[0] && text[1]))
        return "UTF-16BE";
    return NULL;
}

/* What cannot be converted is cut off, so the parser names the line at which that happened. */
static void convert_to_utf8(GString *text, const char *encoding)
{
    size_t valid = 0;
    size_t bytes = 0;
    g_autofree char *converted =
        g_convert(text->str, (gssize)text->len, "UTF-8", encoding, &valid, &bytes, NULL);
    if (!converted)
        converted = g_convert(text->str, (gssize)valid, "UTF-8", encoding, NULL, &bytes, NULL);
    if (converted)
        g_string_append_len(g_string_truncate(text, 0), converted, (gssize)bytes);
}

static json_t *parse(const char *text, size_t bytes, struct failure *why)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK)) {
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
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "results.json", NULL)
                                : g_strdup(path);
    g_autoptr(GString) text = g_string_new("");
    if (!read_file(file, text, why))
        return NULL;
    const char *encoding = utf16_flavour(text->str, text->len);
    if (encoding)
        convert_to_utf8(text, encoding);
    json_t *document = parse(text->str, text->len, why);
    if (!document)
        failure_prefix(why, "%s", file);
    size_t index;
    json_t *run;
    json_array_foreach (json_object_get(document, "runs"), index, run)
        if (!json_object_get(run, "safety")) /* release 1.0.0 recorded only the evidence */
            safety_judge(run);
    return document;
}
