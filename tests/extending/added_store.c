/* An engine that the program does not have. It is a server that detaches itself, as pg_ctl's does,
 * and appends each key to a file through a child, which first spends --effort of processor time.
 * It does only what added_workload.c asks of it. */
#include "workloads/stores/adapter.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RECORD_BYTES = 1024
};

struct spool_settings {
    double effort_s;
};

static const struct setting spool_table[] = {
    {SHARED_SETTING("commit")},
    {SECONDS_SETTING("effort", struct spool_settings, effort_s), .preset = "0",
     .help = "Processor time that the server spends on each key"},
    {0},
};

static struct sockaddr_un address_of(const struct store *store)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_autofree char *name = g_path_get_basename(store->config.directory);
    g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1); /* abstract */
    return address;
}

static char *spool_path(const struct store *store)
{
    return g_build_filename(store->config.directory, "spool", NULL);
}

static bool append(const struct store *store, const char *record)
{
    const struct spool_settings *own = store_own_settings(&store->config.settings, store->engine);
    while ((double)clock() / CLOCKS_PER_SEC < own->effort_s)
        continue;
    g_autofree char *path = spool_path(store);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return descriptor_write(file, record, RECORD_BYTES) &&
           (store->config.settings.commit == STORE_COMMIT_ASYNC || fdatasync(file) == 0);
}

/* A connection that sends nothing ends it. */
static _Noreturn void serve(const struct store *store, int listener)
{
    alarm(120);
    char record[RECORD_BYTES];
    for (int client; recv(client = accept(listener, NULL, NULL), record, sizeof record, 0) > 0;
         close(client)) {
        int status = 1;
        if (fork() == 0)
            _exit(!append(store, record));
        if (wait(&status) > 0 && status == 0)
            send(client, "", 1, 0);
    }
    _exit(EXIT_SUCCESS);
}

static bool request(const struct store *store, struct store_bytes key)
{
    struct sockaddr_un address = address_of(store);
    int server = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    char answer;
    bool done = connect(server, (void *)&address, sizeof address) == 0 &&
                (key.size == 0 ||
                 (send(server, key.data, key.size, 0) > 0 && recv(server, &answer, 1, 0) == 1));
    close(server);
    return done;
}

static enum store_status spool_open(struct store *store, enum store_role role)
{
    if (role != STORE_CREATOR)
        return STORE_OK;
    struct sockaddr_un address = address_of(store);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0), news[2];
    if (bind(listener, (void *)&address, sizeof address) != 0 || listen(listener, 16) != 0 ||
        pipe(news) != 0)
        return store_fail(store, "cannot listen");
    pid_t starter = fork();
    if (starter == 0) {
        pid_t server = fork();
        if (server == 0)
            serve(store, listener);
        _exit(!descriptor_write(news[1], &server, sizeof server));
    }
    close(listener);
    close(news[1]);
    bool started =
        read(news[0], &store->server, sizeof store->server) > 0 && waitpid(starter, NULL, 0) > 0;
    close(news[0]);
    return started ? STORE_OK : store_fail(store, "cannot start the server");
}

static enum store_status spool_close(struct store *store, struct store_stats *final)
{
    (void) final;
    return !store->server || request(store, (struct store_bytes){0})
               ? STORE_OK
               : store_fail(store, "no server");
}

static enum store_status spool_put(struct store *store, struct store_bytes key,
                                   struct store_bytes value)
{
    (void)value;
    return request(store, key) ? STORE_OK : store_fail(store, "no answer");
}

static enum store_status spool_scan(struct store *store, struct store_bytes from,
                                    store_visitor *visit, void *context)
{
    struct failure why;
    size_t bytes = 0;
    g_autofree char *path = spool_path(store);
    g_autofree char *records = file_read(path, &bytes, &why);
    for (size_t at = 0; at < bytes; at += RECORD_BYTES)
        visit(context, (struct store_bytes){records + at, RECORD_BYTES}, from);
    return records ? STORE_OK : store_fail(store, "%s", why.text);
}

static enum store_status spool_read_stats(struct store *store, struct store_stats *stats)
{
    return store_sum_files(store, store->config.directory, "spool", &stats->database_bytes);
}

static const char *spool_version(void)
{
    return "1";
}

static struct store_guarantee spool_guarantee(const struct store_settings *settings)
{
    (void)settings;
    return (struct store_guarantee){false, STORE_LOSES_ALL, "It never recovers."};
}

static struct store_needs spool_needs(const struct store_config *config)
{
    return (struct store_needs){.database_bytes = config->expected_commits * RECORD_BYTES};
}

const struct store_engine spool_engine = {
    .name = "spool",
    .version = spool_version,
    .settings = spool_table,
    .own_settings_bytes = sizeof(struct spool_settings),
    .needs = spool_needs,
    .guarantee = spool_guarantee,
    .open = spool_open,
    .close = spool_close,
    .put = spool_put,
    .scan = spool_scan,
    .read_stats = spool_read_stats,
};
