/* Builds files in memory, and tells ours from other people's. */
#include "tools/program/present/output.h"

#include <fcntl.h>
#include <unistd.h>

void output_open(struct output *output)
{
    *output = (struct output){0};
    output->stream = open_memstream(&output->text, &output->bytes);
    if (!output->stream)
        g_error("failed to allocate memory for a stream");
}

char *output_close(struct output *output)
{
    bool whole = !ferror(output->stream);
    if (fclose(output->stream) != 0 || !whole)
        g_error("failed to allocate memory for a stream");
    return output->text;
}

bool output_is_signed(const char *path, const char *signature)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return false;
    char beginning[256] = "";
    bool is_signed =
        read(file, beginning, sizeof beginning - 1) > 0 && g_str_has_prefix(beginning, signature);
    close(file);
    return is_signed;
}

bool output_refuse(const char *path, struct failure *why)
{
    return failed(why, "%s is not a file that collatzbench made; move it, or choose another --out",
                  path);
}
