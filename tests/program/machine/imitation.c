/* Builds an imitation of /proc and /sys in a test's scratch directory. */
#include "tests/program/machine/imitation.h"

#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"

#include <stdlib.h>

void imitate(const char *path, const char *text)
{
    struct failure why;
    char *file = g_strdup_printf(".%s", path);
    char *directory = g_strdup_printf("%.*s", (int)(strrchr(file, '/') - file), file);
    assert_succeeds(directory_create(directory, &why));
    assert_succeeds(file_replace(file, text, strlen(text), &why));
    free(directory);
    free(file);
}

int imitation_setup(void **state)
{
    kernel_use_root(".");
    return scratch_setup(state);
}

int imitation_teardown(void **state)
{
    kernel_use_root("");
    return scratch_teardown(state);
}
