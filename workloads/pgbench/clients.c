/* pgbench logs to a file for each thread. On the target, those would be writes that are not the
 * database's; in memory, they would count against --memory. So each is a link to a pipe. */
#include "workloads/pgbench/clients.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_PREFIX "log"

struct linking {
    const struct clients *clients;
    const struct site *site;
};

/* The files are named after the process, so only it can make the links in time. */
static bool link_logs_to_pipes(void *context)
{
    const struct linking *linking = context;
    for (size_t thread = 0; thread < linking->clients->threads; thread++) {
        int pipe_end = linking->clients->pipes[thread].writing;
        char target[32], name[64];
        snprintf(target, sizeof target, "/proc/self/fd/%d", pipe_end);
        int length = snprintf(name, sizeof name, LOG_PREFIX ".%d", getpid());
        if (thread > 0)
            snprintf(name + length, sizeof name - (size_t)length, ".%zu", thread);
        if (fcntl(pipe_end, F_SETFD, 0) != 0 ||
            symlinkat(target, linking->site->home.descriptor, name) != 0)
            return false;
    }
    return true;
}

static bool open_pipes(struct clients *clients, const struct site *site, struct failure *why)
{
    size_t wanted = MIN(MIN(clients->count, g_get_num_processors()), CLIENT_THREADS_MAX);
    while (clients->threads < wanted) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
            return failed_errno(why, "cannot make a pipe");
        clients->pipes[clients->threads].reading = ends[0];
        clients->pipes[clients->threads].writing = ends[1];
        clients->pipes[clients->threads++].unread = g_string_new("");
        if (fchown(ends[1], site->user, site->group) != 0)
            return failed_errno(why, "cannot give pgbench a pipe");
    }
    return true;
}

/* Prepared statements leave less to the processor, and so more to the storage. */
bool clients_start(struct clients *clients, const struct site *site, struct failure *why)
{
    clients->log = transaction_log_new(clients->duration_s);
    if (!open_pipes(clients, site, why))
        return false;
    g_auto(GStrv) words =
        g_strdupv((GStrv)ARGUMENTS("pgbench", "--no-vacuum", "--protocol=prepared", "--log"));
    strv_take(&words, g_strdup_printf("--log-prefix=%s/" LOG_PREFIX, site->home.name));
    strv_take(&words, g_strdup_printf("--client=%" PRIu32, clients->count));
    strv_take(&words, g_strdup_printf("--jobs=%zu", clients->threads));
    strv_take(&words, g_strdup_printf("--time=%.0f", clients->duration_s));
    strv_take(&words, g_strdup_printf("--random-seed=%" PRIu64, clients->seed));
    if (clients->rate_per_s > 0)
        strv_take(&words, g_strdup_printf("--rate=%.15g", clients->rate_per_s));
    if (clients->script)
        strv_add(&words, "--file=-");
    struct linking linking = {clients, site};
    clients->pgbench = (struct program){.arguments = (const char *const *)words,
                                        .input = clients->script,
                                        .prepare = link_logs_to_pipes,
                                        .context = &linking};
    return program_start(&clients->pgbench, site, why);
}

bool clients_read_log(struct clients *clients, struct failure *why)
{
    for (size_t thread = 0; thread < clients->threads; thread++) {
        GString *unread = clients->pipes[thread].unread;
        char piece[16384];
        ssize_t got;
        while ((got = read(clients->pipes[thread].reading, piece, sizeof piece)) > 0) {
            clients->log_bytes += (uint64_t)got;
            if (!transaction_log_take(clients->log, g_string_append_len(unread, piece, got), why))
                return false;
        }
        if (got < 0 && errno != EAGAIN)
            return failed_errno(why, "cannot read pgbench's log");
    }
    return true;
}

static double last_figure_after(const char *text, const char *label)
{
    const char *found = g_strrstr(text, label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}

/* The last rate that it prints leaves out the time to connect. */
bool clients_finish(struct clients *clients, struct failure *why)
{
    if (!program_succeeded(&clients->pgbench, why))
        return false;
    g_autofree char *printed = program_output(&clients->pgbench, why);
    if (!printed || !clients_read_log(clients, why))
        return false;
    double processed = last_figure_after(printed, "actually processed: ");
    clients->achieved_per_s = last_figure_after(printed, "\ntps = ");
    if (processed != (double)clients->log->all.count)
        return failed(why, "pgbench counted %.0f transactions, but logged %" PRIu64, processed,
                      clients->log->all.count);
    return clients->achieved_per_s > 0 ||
           failed(why, "pgbench made no transaction in %.0f s; raise --duration or the rate",
                  clients->duration_s);
}

void clients_free(struct clients *clients)
{
    program_free(&clients->pgbench);
    for (size_t thread = 0; thread < clients->threads; thread++) {
        close(clients->pipes[thread].reading);
        close(clients->pipes[thread].writing);
        g_string_free(clients->pipes[thread].unread, true);
    }
    g_free(clients->log);
}
