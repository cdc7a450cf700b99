/* Builds files in memory, and tells ours from other people's. */
#include "tools/program/present/output.h"

#include "workloads/support/file.h"

#include <stdlib.h>

void output_open(struct output *output)
{
    *output = (struct output){0};
    output->stream = open_memstream(&output->text, &output->bytes);
    if (!output->stream) {
        perror("collatzbench");
        exit(EXIT_FAILURE); /* out of memory: see workloads/support/memory.h */
    }
}

bool output_save(struct output *output, const char *path, struct failure *why)
{
    bool saved = fflush(output->stream) == 0 && !ferror(output->stream)
                     ? file_replace(path, output->text, output->bytes, why)
                     : failed(why, "out of memory while writing %s", path);
    output_discard(output);
    return saved;
}

void output_discard(struct output *output)
{
    if (output->stream)
        (void)fclose(output->stream);
    free(output->text);
    *output = (struct output){0};
}

bool output_is_signed(const char *path, const char *signature)
{
    struct failure ignored;
    char *text = file_read(path, NULL, &ignored);
    bool is_signed = text && text_starts_with(text, signature);
    free(text);
    return is_signed;
}

bool output_refuse(const char *path, struct failure *why)
{
    return failed(why, "%s is not a file that collatzbench made; move it, or choose another --out",
                  path);
}
