/* The life of the server. */
#include "workloads/pgbench/cluster.h"

#include "workloads/support/file.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* What the server takes these signals to mean. */
enum {
    SHUT_DOWN_FAST = SIGINT,
    SHUT_DOWN_WITHOUT_CHECKPOINT = SIGQUIT,
};

enum {
    LOCK_LINE_STATUS = 8
};

/* With mmap, a server that is killed leaves nothing in /dev/shm. The log gives the checkpoints'
 * times, in seconds since 1970. */
static const char private_configuration[] = "listen_addresses = ''\n"
                                            "dynamic_shared_memory_type = mmap\n"
                                            "restart_after_crash = off\n"
                                            "logging_collector = off\n"
                                            "log_checkpoints = on\n"
                                            "log_line_prefix = '%n '\n";

static bool wait_a_little(struct cluster *cluster, struct failure *why)
{
    program_pause();
    return cluster->meanwhile(cluster->context, why);
}

/* Until the program has ended, which it must do with success. */
static bool cluster_await(struct cluster *cluster, struct program *program, struct failure *why)
{
    while (program_is_running(program))
        if (!wait_a_little(cluster, why))
            return false;
    return program_succeeded(program, why);
}

bool cluster_run(struct cluster *cluster, const char *const *arguments, struct failure *why)
{
    AUTO_PROGRAM program = {.arguments = arguments};
    return program_start(&program, &cluster->site, why) && cluster_await(cluster, &program, why);
}

/* The last line that gives a setting is the one that counts. */
static bool configure(const struct site *site, const char *configuration, struct failure *why)
{
    g_autofree char *text = g_strconcat(private_configuration, configuration, NULL);
    int file = openat(site->home.descriptor, SITE_DATA "/postgresql.conf",
                      O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    bool written = file >= 0 && descriptor_write(file, text, strlen(text));
    written = file >= 0 && close(file) == 0 && written;
    return written || failed_errno(why, "cannot write postgresql.conf");
}

/* Only the owner can reach the socket, so whoever does is trusted. cluster_settle() does in one
 * call the syncing that initdb would do file by file. */
bool cluster_create(struct cluster *cluster, const char *configuration, struct failure *why)
{
    const struct site *site = &cluster->site;
    g_autofree char *data = g_strconcat("--pgdata=", site->home.name, "/" SITE_DATA, NULL);
    g_autofree char *wal = site->journal.descriptor >= 0
                               ? g_strconcat("--waldir=", site->journal.name, "/" SITE_WAL, NULL)
                               : NULL;
    return cluster_run(cluster,
                       ARGUMENTS("initdb", data, "--username", PROGRAM_ROLE, "--auth-local=trust",
                                 "--auth-host=reject", "--no-locale", "--no-sync", wal),
                       why) &&
           configure(site, configuration, why);
}

static bool is_ready(const struct cluster *cluster)
{
    g_autofree char *status = site_lock_line(cluster->site.home.name, LOCK_LINE_STATUS);
    return strcmp(status, "ready") == 0;
}

bool cluster_start(struct cluster *cluster, struct failure *why)
{
    const char *home = cluster->site.home.name;
    g_autofree char *data = g_build_filename(home, SITE_DATA, NULL);
    program_free(&cluster->server);
    cluster->server = (struct program){.arguments = ARGUMENTS("postgres", "-D", data, "-k", home),
                                       .ending_signal = SHUT_DOWN_WITHOUT_CHECKPOINT};
    if (!program_start(&cluster->server, &cluster->site, why))
        return false;
    while (!is_ready(cluster)) {
        if (!program_is_running(&cluster->server))
            return program_succeeded(&cluster->server, why) &&
                   failed(why, "the server did not start");
        if (!wait_a_little(cluster, why))
            return false;
    }
    return true;
}

json_t *cluster_query(struct cluster *cluster, const char *sql, struct failure *why)
{
    AUTO_PROGRAM psql = {.arguments = PSQL_ARGUMENTS, .input = sql};
    if (!program_start(&psql, &cluster->site, why) || !cluster_await(cluster, &psql, why))
        return NULL;
    g_autofree char *printed = program_output(&psql, why);
    if (!printed)
        return NULL;
    const char *last_line = strrchr(g_strchomp(printed), '\n');
    json_t *answer = json_loads(last_line ? last_line : printed, 0, NULL);
    if (!answer)
        failure_set(why, 0, "psql gave no JSON, but '%.400s'", printed);
    return answer;
}

bool cluster_settle(struct cluster *cluster, struct failure *why)
{
    const struct site *site = &cluster->site;
    if (!cluster_run(cluster, ARGUMENTS("psql", "--no-psqlrc", "--command=CHECKPOINT"), why))
        return false;
    return (syncfs(site->home.descriptor) == 0 &&
            (site->journal.descriptor < 0 || syncfs(site->journal.descriptor) == 0)) ||
           failed_errno(why, "cannot sync the cluster's filesystem");
}

bool cluster_stop(struct cluster *cluster, struct failure *why)
{
    if (!program_is_running(&cluster->server))
        return failed(why, "the server ended before it was told to");
    if (kill(cluster->server.process, SHUT_DOWN_FAST) != 0)
        return failed_errno(why, "cannot stop the server");
    return cluster_await(cluster, &cluster->server, why);
}

void cluster_add_cause(const struct cluster *cluster, struct failure *why)
{
    struct failure ignored;
    g_autofree char *log =
        cluster->server.output ? program_output(&cluster->server, &ignored) : NULL;
    g_autoptr(GRegex) trouble =
        g_regex_new("(?:PANIC|FATAL|ERROR):  (?!canceling autovacuum)(.*)|LOG:  (.* by signal .*)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!log || !g_regex_match(trouble, log, 0, &match))
        return;
    g_autofree char *cause = g_match_info_expand_references(match, "\\1\\2", NULL);
    if (!strstr(why->text, cause))
        failure_prefix(why, "the server says '%s'", cause);
}

void cluster_free(struct cluster *cluster)
{
    program_free(&cluster->server);
    site_close(&cluster->site);
}
