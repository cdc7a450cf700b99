/* Finds the programs themselves. The psql and pgbench in Debian's PATH are wrappers, which choose
 * among the machine's existing clusters. */
#include "workloads/pgbench/installation.h"

#include "workloads/support/subprocess.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHOICE_VARIABLE "COLLATZBENCH_POSTGRESQL"
/* Debian's and Ubuntu's packages, and PostgreSQL's own for Red Hat. */
#define PACKAGED "{/usr/lib/postgresql/*,/usr/pgsql-*}/bin"

enum {
    OLDEST_MAJOR = 13
};

/* NULL if it has them all. */
static const char *missing_program(const char *directory)
{
    static const char *const needed[] = {"postgres", "initdb", "pgbench", "psql"};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        g_autofree char *path = g_build_filename(directory, needed[i], NULL);
        if (access(path, X_OK) != 0)
            return needed[i];
    }
    return NULL;
}

static char *directory_in_path(void)
{
    g_autofree char *server = g_find_program_in_path("postgres");
    g_autofree char *real = server ? realpath(server, NULL) : NULL;
    g_autofree char *directory = real ? g_path_get_dirname(real) : NULL;
    return directory && !missing_program(directory) ? g_steal_pointer(&directory) : NULL;
}

static char *newest_packaged(void)
{
    glob_t found;
    if (glob(PACKAGED, GLOB_BRACE, NULL, &found) != 0)
        return NULL;
    const char *newest = NULL;
    for (char **path = found.gl_pathv; *path; path++)
        if (!missing_program(*path) && (!newest || strverscmp(*path, newest) > 0))
            newest = *path;
    char *directory = g_strdup(newest);
    globfree(&found);
    return directory;
}

static char *find_directory(struct failure *why)
{
    const char *chosen = getenv(CHOICE_VARIABLE);
    if (chosen && *chosen) {
        const char *missing = missing_program(chosen);
        char *real = missing ? NULL : realpath(chosen, NULL);
        if (!real)
            failure_set(why, 0, CHOICE_VARIABLE " is %s, which has no %s", chosen,
                        missing ? missing : "full path");
        return real;
    }
    char *directory = directory_in_path();
    if (!directory)
        directory = newest_packaged();
    if (!directory)
        failure_set(why, 0,
                    "install the package postgresql, or set " CHOICE_VARIABLE
                    " to the directory of its programs");
    return directory;
}

/* The server answers "postgres (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)". */
static bool ask_version(struct installation *installation, struct failure *why)
{
    g_autofree char *server = g_build_filename(installation->directory, "postgres", NULL);
    struct subprocess asked = {.arguments = ARGUMENTS(server, "--version"), .keep_output = true};
    bool answered = subprocess_run(&asked, why);
    g_autofree char *answer = asked.output;
    if (!answered)
        return false;
    const char *name_end = strstr(answer, ") ");
    const char *number = name_end ? name_end + 2 : "";
    installation->version = g_strndup(number, strcspn(number, " \n"));
    installation->major = (unsigned)strtoul(number, NULL, 10);
    return installation->major >= OLDEST_MAJOR ||
           failed(why, "%s is version '%s', and %d is the oldest that will do", server,
                  installation->version, OLDEST_MAJOR);
}

const struct installation *installation_find(struct failure *why)
{
    static struct installation installation;
    static struct failure absence;
    static bool looked, found;
    if (!looked) {
        installation.directory = find_directory(&absence);
        found = installation.directory && ask_version(&installation, &absence);
        looked = true;
    }
    if (!found)
        failure_set(why, 0, "PostgreSQL is not available: %s", absence.text);
    return found ? &installation : NULL;
}
