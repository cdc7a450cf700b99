/* Finds GT.M, loads it, and calls the entry points of store.m. */
#include "workloads/stores/gtm/callin.h"
#include "workloads/support/file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char routine_text[] = {
#include "gtm_routine.inc" /* The bytes of store.m, from the build. */
};

static const char *const entry_names[GTM_ENTRIES] = {
    [GTM_GET] = "get",   [GTM_PUT] = "put",     [GTM_SCAN] = "scan",   [GTM_COMMIT] = "commit",
    [GTM_SYNC] = "sync", [GTM_EPOCH] = "epoch", [GTM_STATS] = "stats", [GTM_MUPIP] = "mupip",
};

/* The manual's gtm_string_t and ci_name_descriptor. */
struct m_string {
    long length;
    const void *address;
};

struct m_entry {
    struct m_string name;
    void *handle;
};

/* One for the process, as GT.M itself is. */
static struct {
    int (*call)(struct m_entry *entry, ...);
    int (*exit)(void);
    void (*status)(char *message, int size);
    struct m_entry entries[GTM_ENTRIES];
    char *reply;
} gtm;

static bool holds_gtm(const char *directory)
{
    g_autofree char *library = g_build_filename(directory, "libgtmshr.so", NULL);
    return path_exists(library);
}

/* The directory for UTF-8 mode lies inside the one for M mode, and its routines refuse M mode. */
static const char *resolve_installation(const char *directory, char resolved[PATH_MAX])
{
    if (!realpath(directory, resolved))
        return NULL;
    if (g_str_has_suffix(resolved, "/utf8"))
        *strrchr(resolved, '/') = '\0';
    return holds_gtm(resolved) ? resolved : NULL;
}

const char *gtm_installation(void)
{
    static _Thread_local char directory[PATH_MAX];
    const char *chosen = getenv("gtm_dist");
    if (chosen && *chosen)
        return resolve_installation(chosen, directory);
    glob_t found = {0};
    const char *newest = NULL;
    if (glob("/usr/{local/lib,lib,lib/*}/fis-gtm/V*", GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = found.gl_pathc; !newest && i > 0; i--)
            newest = resolve_installation(found.gl_pathv[i - 1], directory);
    globfree(&found);
    return newest;
}

static bool write_file(const char *directory, const char *name, const char *text, size_t bytes,
                       struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return file_replace(path, text, bytes, why);
}

bool gtm_write_routine(const char *directory, struct failure *why)
{
    g_autoptr(GString) table = g_string_new("");
    for (int i = 0; i < GTM_ENTRIES; i++)
        g_string_append_printf(table,
                               "%s: gtm_string_t* %s^store(I:gtm_string_t*, I:gtm_string_t*)\n",
                               entry_names[i], entry_names[i]);
    return write_file(directory, "store.m", routine_text, sizeof routine_text, why) &&
           write_file(directory, "store.ci", table->str, table->len, why);
}

/* The user's variables name the user's own global directory, routines, replication instance and
 * more, and YottaDB prefers its ydb_ names to the ones that we set. So none is inherited. */
static void forget_inherited_variables(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_ascii_strncasecmp(*name, "gtm", 3) == 0 || g_ascii_strncasecmp(*name, "ydb", 3) == 0)
            g_unsetenv(*name);
}

bool gtm_set_environment(const char *directory, struct failure *why)
{
    /* GT.M splits these settings at spaces and brackets, so they name the directory by a
     * descriptor, which stays open for GT.M's programs to inherit. */
    int here = open(directory, O_RDONLY | O_DIRECTORY);
    g_autofree char *absolute = here < 0 ? NULL : realpath(directory, NULL);
    if (!absolute)
        return failed_errno(why, "cannot open %s", directory);
    const char *installation = gtm_installation();
    g_autofree char *routines =
        g_strdup_printf("/proc/self/fd/%d %s/libgtmutil.so", here, installation);
    g_autofree char *globals = g_strdup_printf("/proc/self/fd/%d/gtm.gld", here);
    g_autofree char *call_ins = g_strdup_printf("/proc/self/fd/%d/store.ci", here);
    g_autofree char *database = g_build_filename(absolute, GTM_DATABASE_NAME, NULL);
    const char *const variables[][2] = {
        {"gtm_dist", installation},
        {"gtmroutines", routines},
        {"gtmgbldir", globals},
        {"GTMCI", call_ins},
        {"store_file", database},
        {"gtm_chset", "M"}, /* Strings are bytes. */
        /* Or it would turn journaling off, and go on, when the journal's disk is full. */
        {"gtm_error_on_jnl_file_lost", "1"},
        {"SHELL", "/bin/sh"},
    };
    forget_inherited_variables();
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (setenv(variables[i][0], variables[i][1], 1) != 0)
            return failed_errno(why, "cannot set the environment");
    return true;
}

static bool failed_in_gtm(struct failure *why)
{
    gtm.status(why->text, sizeof why->text);
    const char *message = strchr(why->text, '%'); /* After a number and a place in store.m. */
    if (message)
        memmove(why->text, message, strlen(message) + 1);
    if (strstr(why->text, "GBLOFLOW") || strstr(why->text, "JNLEXTEND")) /* A file cannot grow. */
        failure_prefix(why, "%s", strerror(strstr(why->text, strerror(EFBIG)) ? EFBIG : ENOSPC));
    return false;
}

/* GT.M would reconfigure a terminal on standard input, and decide for itself what Ctrl-C or a
 * request to end means. So it starts without the one, and we take the others back. */
static bool initialise(int (*init)(void), struct failure *why)
{
    static const int ours[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction actions[G_N_ELEMENTS(ours)];
    int input = dup(STDIN_FILENO); /* There may be none. */
    int nothing = open("/dev/null", O_RDONLY);
    bool started = (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0) ||
                   failed_errno(why, "cannot open /dev/null");
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        (void)sigaction(ours[i], NULL, &actions[i]); /* Fails only for a bad number. */
    started = started && (init() == 0 || failed_in_gtm(why));
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        (void)sigaction(ours[i], &actions[i], NULL);
    if (input >= 0 && (dup2(input, STDIN_FILENO) < 0 || close(input) != 0))
        started = failed_errno(why, "cannot restore standard input");
    if (nothing > STDIN_FILENO)
        (void)close(nothing);
    return started;
}

bool gtm_start(struct failure *why)
{
    if (gtm.reply)
        return failed(why, "a process can attach only once");
    g_autofree char *path = g_build_filename(gtm_installation(), "libgtmshr.so", NULL);
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return failed(why, "%s", dlerror());
    int (*init)(void) = (int (*)(void))dlsym(library, "gtm_init");
    gtm.call = (int (*)(struct m_entry *, ...))dlsym(library, "gtm_cip");
    gtm.exit = (int (*)(void))dlsym(library, "gtm_exit");
    gtm.status = (void (*)(char *, int))dlsym(library, "gtm_zstatus");
    if (!init || !gtm.call || !gtm.exit || !gtm.status)
        return failed(why, "libgtmshr.so lacks the call-in interface");
    for (int i = 0; i < GTM_ENTRIES; i++)
        gtm.entries[i].name = (struct m_string){(long)strlen(entry_names[i]), entry_names[i]};
    gtm.reply = g_malloc0(GTM_STRING_MAX);
    return initialise(init, why);
}

bool gtm_call(enum gtm_entry entry, struct store_bytes first, struct store_bytes second,
              struct store_bytes *reply, struct failure *why)
{
    struct m_string returned = {GTM_STRING_MAX, gtm.reply};
    struct m_string arguments[] = {{(long)first.size, first.data},
                                   {(long)second.size, second.data}};
    if (gtm.call(&gtm.entries[entry], &returned, &arguments[0], &arguments[1]) != 0)
        return failed_in_gtm(why);
    *reply = (struct store_bytes){gtm.reply, (size_t)returned.length};
    return true;
}

bool gtm_stop(struct failure *why)
{
    return !gtm.exit || gtm.exit() == 0 || failed_in_gtm(why);
}
