/* What the engines' adapters share: messages, file names, and one open database per process. */
#include "workloads/stores/adapter.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum store_status store_fail(struct store *store, const char *format, ...)
{
    if (store->error[0] != '\0')
        return STORE_FAILED;
    int used = snprintf(store->error, sizeof store->error, "%s: ", store->engine->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(store->error + used, sizeof store->error - (size_t)used, format, arguments);
    va_end(arguments);
    return STORE_FAILED;
}

const char *store_journal_directory(const struct store_config *config)
{
    return config->journal_directory[0] != '\0' ? config->journal_directory : config->directory;
}

enum store_status store_join_path(struct store *store, char path[PATH_MAX], const char *directory,
                                  const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", directory, name) >= PATH_MAX)
        return store_fail(store, "the path is too long: %s", directory);
    return STORE_OK;
}

enum store_status store_sum_files(struct store *store, const char *directory, const char *pattern,
                                  uint64_t *bytes)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return store_fail(store, "cannot list %s: %s", directory, strerror(errno));
    *bytes = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat file; /* A running engine may remove it between the two calls. */
        if (fnmatch(pattern, entry->d_name, 0) == 0 &&
            fstatat(dirfd(listing), entry->d_name, &file, 0) == 0)
            *bytes += (uint64_t)file.st_size;
    }
    (void)closedir(listing);
    return STORE_OK;
}

enum store_status store_expect_file(struct store *store, const char *path, enum store_role role)
{
    struct stat file;
    bool exists = lstat(path, &file) == 0;
    if (role == STORE_CREATOR && exists)
        return store_fail(store, "cannot create %s: %s", path, strerror(EEXIST));
    if (role != STORE_CREATOR && !exists)
        return store_fail(store, "cannot open %s: %s", path, strerror(errno));
    return STORE_OK;
}

uint64_t store_estimate(uint64_t bytes, unsigned percent)
{
    return MIB + bytes / 100 * percent;
}

uint64_t store_padding_bytes(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    if (settings->commit != STORE_COMMIT_SYNC ||
        !(settings->sync_io || settings->full_block_writes))
        return 0;
    uint64_t unit_bytes = CLAMP(config->journal_block_bytes, 4 * KIB, 32 * KIB);
    return MIN(config->expected_commits, UINT64_C(1) << 44) * unit_bytes;
}

bool store_outgrows_memory(const struct store_config *config)
{
    uint64_t installed_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return 2 * config->expected_bytes >
           (config->memory_bytes ? config->memory_bytes : installed_bytes);
}

void store_add_counter(struct store_stats *stats, const char *name, uint64_t value)
{
    if (stats->counter_count == STORE_COUNTERS_MAX)
        abort(); /* The lists of counters are fixed, so the tests meet this first. */
    struct store_counter *counter = &stats->counters[stats->counter_count++];
    (void)snprintf(counter->name, sizeof counter->name, "%s", name);
    counter->value = value;
}

struct shared_database {
    struct shared_database *next;
    pid_t process; /* A forked child inherits the list, but must open the database for itself. */
    const struct store_engine *engine;
    char directory[PATH_MAX];
    void *database;
    unsigned handles;
};

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared_database *shared_databases;

static struct shared_database *find_shared(const struct store *store)
{
    for (struct shared_database *shared = shared_databases; shared; shared = shared->next)
        if (shared->process == getpid() && shared->engine == store->engine &&
            strcmp(shared->directory, store->config.directory) == 0)
            return shared;
    return NULL;
}

static struct shared_database *add_shared(struct store *store, enum store_role role,
                                          void *(*open)(struct store *, enum store_role))
{
    struct shared_database *shared = g_malloc0(sizeof *shared);
    shared->database = open(store, role);
    if (!shared->database) {
        free(shared);
        return NULL;
    }
    shared->process = getpid();
    shared->engine = store->engine;
    memcpy(shared->directory, store->config.directory, sizeof shared->directory);
    shared->next = shared_databases;
    shared_databases = shared;
    return shared;
}

void *store_acquire_shared(struct store *store, enum store_role role,
                           void *(*open)(struct store *store, enum store_role role))
{
    pthread_mutex_lock(&shared_lock);
    struct shared_database *shared = find_shared(store);
    if (!shared) {
        shared = add_shared(store, role, open);
    } else if (role != STORE_WORKER) {
        store_fail(store, "the database in %s is still open", store->config.directory);
        shared = NULL;
    }
    void *database = NULL;
    if (shared) {
        shared->handles++;
        database = shared->database;
    }
    pthread_mutex_unlock(&shared_lock);
    return database;
}

void store_release_shared(void *database, void (*close)(void *database))
{
    pthread_mutex_lock(&shared_lock);
    struct shared_database **link = &shared_databases;
    while ((*link)->database != database)
        link = &(*link)->next;
    struct shared_database *shared = *link;
    if (--shared->handles == 0) {
        *link = shared->next;
        close(database);
        free(shared);
    }
    pthread_mutex_unlock(&shared_lock);
}
