/* Maps our settings to GT.M's, and runs GDE and MUPIP. */
#include "workloads/stores/gtm/admin.h"
#include "workloads/stores/adapter.h"
#include "workloads/stores/gtm/callin.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"
#include "workloads/support/subprocess.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* Limits from the manual. It measures the journal in blocks of 512 bytes. */
enum {
    JOURNAL_BLOCK_BYTES = 512,
    JOURNAL_BUFFER_BLOCKS_MAX = 32768,
    SWITCH_BLOCKS = 8388607, /* The most: each switch costs an epoch. */
    BUFFERS_MIN = 64,
    BUFFERS_MAX = 2097151,
    KEY_BYTES_MAX = 1019,
    VALUE_BYTES_MAX = 500000,       /* Not the manual's: see gtm_refusal(). */
    DIRECTORY_BYTES_MAX = 255 - 32, /* Room for the name of an old journal generation. */
};

static bool can_name(const char *directory)
{
    char resolved[PATH_MAX];
    const char *path = realpath(directory, resolved) ? resolved : directory;
    return strlen(path) <= DIRECTORY_BYTES_MAX && !strchr(path, '$');
}

const char *gtm_refusal(const struct store_config *config)
{
    const struct store_settings *settings = &config->settings;
    uint64_t buffers = settings->buffers_bytes / settings->block_size_bytes;
    if (!can_name(config->directory) || !can_name(store_journal_directory(config)))
        return "a directory's path cannot have a '$', or be longer than 223 bytes with the run's "
               "own subdirectory";
    if (buffers < BUFFERS_MIN || buffers > BUFFERS_MAX)
        return "--buffers must hold 64 to 2,097,151 blocks";
    if (config->largest_value_bytes > VALUE_BYTES_MAX)
        return "values can have at most 500,000 bytes here, since a transaction passes the old and "
               "the new one in a single string";
    if (settings->async_io && config->database_block_bytes > settings->block_size_bytes)
        return "--async-io on needs a --block-size of at least the filesystem's";
    if (settings->journal == STORE_JOURNAL_OFF)
        return NULL;
    if (settings->journal_buffer_bytes / JOURNAL_BLOCK_BYTES > JOURNAL_BUFFER_BLOCKS_MAX)
        return "--journal-buffer can be at most 16M";
    if (settings->epoch_s != floor(settings->epoch_s))
        return "--epoch must be whole seconds";
    return NULL;
}

/* Runs one of GT.M's programs with the words of `line`. */
static bool run(const char *directory, const char *line, const char *input, struct failure *why)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autofree char *name = words[0];
    words[0] = g_build_filename(gtm_installation(), name, NULL);
    struct subprocess subprocess = {
        .arguments = (const char *const *)words, .directory = directory, .input = input};
    return subprocess_run(&subprocess, why);
}

/* Files grow in large steps, as the manual advises, since every process waits for an extension. */
uint64_t gtm_extension_bytes(const struct store_config *config)
{
    uint64_t bytes = 2 * MIB;
    while (bytes < 64 * MIB && 16 * bytes < config->expected_bytes)
        bytes *= 2;
    return bytes;
}

static bool define_database(const struct store_config *config, struct failure *why)
{
    const struct store_settings *settings = &config->settings;
    uint64_t extension = gtm_extension_bytes(config) / settings->block_size_bytes;
    g_autofree char *commands = g_strdup_printf(
        "change -segment DEFAULT -access_method=BG -%sasyncio -block_size=%" PRIu64
        " -global_buffer_count=%" PRIu64 " -allocation=%" PRIu64 " -extension_count=%" PRIu64
        " -mutex_slots=%" PRIu32 " -file_name=$store_file\n"
        "change -region DEFAULT -key_size=%d -record_size=%zu\n"
        "exit\n",
        settings->async_io ? "" : "no", settings->block_size_bytes,
        settings->buffers_bytes / settings->block_size_bytes, extension, extension,
        config->workers < 1024 ? 1024 : config->workers + 1, KEY_BYTES_MAX,
        store_value_room(config) + 1);
    return run(config->directory, "mumps -run GDE", commands, why);
}

static bool start_journal(const struct store_config *config, struct failure *why)
{
    const struct store_settings *settings = &config->settings;
    uint64_t extension = gtm_extension_bytes(config) / JOURNAL_BLOCK_BYTES;
    /* GT.M warns, and fails, if the buffer is too small for its largest record or the switch size
     * is not a whole number of extensions. */
    uint64_t buffer_blocks = settings->journal_buffer_bytes / JOURNAL_BLOCK_BYTES;
    const uint64_t buffer_blocks_min = 2368;
    const uint64_t buffer_step = 8;
    buffer_blocks = buffer_blocks < buffer_blocks_min ? buffer_blocks_min : buffer_blocks;
    g_autofree char *line = g_strdup_printf(
        "mupip set -journal=enable,on,%s,%s,file=" GTM_JOURNAL_NAME ",epoch_interval=%.0f,"
        "buffer_size=%" PRIu64 ",allocation=%" PRIu64 ",extension=%" PRIu64
        ",autoswitchlimit=%" PRIu64 " -region DEFAULT",
        settings->journal == STORE_JOURNAL_BEFORE ? "before_images" : "nobefore_images",
        settings->sync_io ? "sync_io" : "nosync_io", settings->epoch_s,
        buffer_blocks - buffer_blocks % buffer_step, extension, extension,
        SWITCH_BLOCKS - SWITCH_BLOCKS % extension);
    return run(store_journal_directory(config), line, NULL, why);
}

/* MUPIP lets everybody write the file, and the journal and shared memory follow the file. */
static bool make_private(const char *directory, struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, GTM_DATABASE_NAME, NULL);
    return chmod(path, 0600) == 0 || failed_errno(why, "cannot protect %s", path);
}

bool gtm_create_database(const struct store_config *config, struct failure *why)
{
    const struct store_settings *settings = &config->settings;
    return gtm_write_routine(config->directory, why) && define_database(config, why) &&
           run(config->directory, "mumps store.m", NULL, why) &&
           run(config->directory, "mupip create", NULL, why) &&
           make_private(config->directory, why) &&
           run(config->directory,
               settings->full_block_writes ? "mupip set -fullblkwrt=1 -region DEFAULT"
                                           : "mupip set -fullblkwrt=0 -region DEFAULT",
               NULL, why) &&
           (settings->journal == STORE_JOURNAL_OFF || start_journal(config, why));
}

bool gtm_recover_database(const struct store_config *config, struct failure *why)
{
    bool has_before_images = config->settings.journal == STORE_JOURNAL_BEFORE;
    /* After a power cut, the header on the disk need not say that the database was open. */
    if (!(has_before_images && config->after_power_cut) &&
        run(config->directory, "mupip rundown -region DEFAULT", NULL, why))
        return true;
    if (has_before_images)
        return run(store_journal_directory(config),
                   "mupip journal -recover -backward " GTM_JOURNAL_NAME, NULL, why);
    struct failure ignored; /* The data cannot be trusted, but the shared memory must go. */
    (void)run(config->directory, "mupip rundown -override -region DEFAULT", NULL, &ignored);
    return failed(why, "the database was not closed, and has no before-images to recover from");
}

/* MUPIP FTOK prints "gtm.dat :: SEMAPHORES [hex] :: MEMORY [hex] :: KEY [hex] :: ...". */
bool gtm_find_ipc(const struct store_config *config, struct gtm_ipc *ipc, struct failure *why)
{
    g_autofree char *mupip = g_build_filename(gtm_installation(), "mupip", NULL);
    struct subprocess ftok = {.arguments = ARGUMENTS(mupip, "ftok", GTM_DATABASE_NAME),
                              .directory = config->directory,
                              .keep_output = true};
    bool ran = subprocess_run(&ftok, why);
    char *at = ran ? strstr(ftok.output, GTM_DATABASE_NAME) : NULL;
    int numbers[3] = {0};
    for (int i = 0; i < 3 && at; i++) {
        at = strstr(at, "::");
        if (at)
            numbers[i] = (int)strtol(at + strlen("::"), &at, 10);
    }
    bool found = at != NULL;
    if (found)
        *ipc = (struct gtm_ipc){.semaphores_id = numbers[0],
                                .memory_id = numbers[1],
                                .file_semaphores_id = numbers[2] ? semget(numbers[2], 0, 0) : -1};
    free(ftok.output);
    return ran && (found || failed(why, "cannot read what MUPIP FTOK printed"));
}

void gtm_remove_leftover_ipc(const struct gtm_ipc *ipc)
{
    struct shmid_ds memory; /* An id is reused in time, so see that we made this one. */
    if (shmctl(ipc->memory_id, IPC_STAT, &memory) != 0 || memory.shm_cpid != getpid())
        return;
    (void)shmctl(ipc->memory_id, IPC_RMID, NULL); /* Each may be gone already. */
    (void)semctl(ipc->semaphores_id, 0, IPC_RMID);
    (void)semctl(ipc->file_semaphores_id, 0, IPC_RMID);
}
