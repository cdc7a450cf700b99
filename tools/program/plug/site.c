/* Makes, finds and removes the directories of a plug test. */
#include "tools/program/plug/site.h"

#include "tools/program/cut/history.h"
#include "tools/program/machine/guardian.h"
#include "workloads/stores/settings.h"
#include "workloads/support/file.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATABASE_NAME "collatzbench-plug"
#define JOURNAL_NAME "collatzbench-plug-journal"
#define NOTE_NAME "plug.json"

enum {
    NOTE_SCHEMA = 1
};

static bool name_directory(char path[PATH_MAX], const char *option, const char *parent,
                           const char *name, struct failure *why)
{
    g_autofree char *resolved = realpath(parent, NULL);
    if (!resolved)
        return failed_errno(why, "%s: cannot use '%s'", option, parent);
    if (!g_file_test(resolved, G_FILE_TEST_IS_DIR))
        return failed(why, "%s: %s is not a directory", option, parent);
    g_autofree char *joined = g_build_filename(resolved, name, NULL);
    return g_strlcpy(path, joined, PATH_MAX) < PATH_MAX ||
           failed(why, "%s: the path is too long", option);
}

bool plug_site_name(struct plug_site *site, const char *fs, const char *journal_fs,
                    struct failure *why)
{
    struct store_config *config = &site->config;
    config->expected_bytes = HISTORY_DATA_BYTES;
    return name_directory(config->directory, "--fs", fs, DATABASE_NAME, why) &&
           (!journal_fs || name_directory(config->journal_directory, "--journal-fs", journal_fs,
                                          JOURNAL_NAME, why));
}

/* The processes of a command that was killed just now may need a moment to go. */
static bool try_lock(const void *lock)
{
    return flock(*(const int *)lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool lock(struct plug_site *site, struct failure *why)
{
    const unsigned patience_s = 2;
    site->lock = fopen(site->config.directory, "re");
    if (!site->lock)
        return failed_errno(why, "cannot open %s", site->config.directory);
    return retry_for(patience_s, try_lock, &(int){fileno(site->lock)}) ||
           failed(why, "another plug command is still at work in %s", site->config.directory);
}

static enum plug_site_state read_note(struct plug_site *site, struct failure *why)
{
    struct store_config *config = &site->config;
    g_autofree char *path = g_build_filename(config->directory, NOTE_NAME, NULL);
    site->note = json_load_file(path, 0, NULL);
    if (json_get_count(site->note, "schema") > NOTE_SCHEMA) {
        failure_set(why, 0, "%s was written by a newer version of collatzbench", path);
        return PLUG_SITE_REFUSED;
    }
    g_autofree char *journal = g_strcompress(json_get_text(site->note, "journal_directory"));
    if (!json_get_count(site->note, "schema") ||
        (*journal && !g_str_has_suffix(journal, "/" JOURNAL_NAME))) {
        failure_set(why, 0, "%s is missing or damaged", path);
        json_object_clear(site->note);
        return PLUG_SITE_LOST;
    }
    g_strlcpy(config->journal_directory, journal, sizeof config->journal_directory);
    site->seed = json_get_count(site->note, "seed");
    char refusal[STORE_ERROR_MAX];
    bool usable =
        store_settings_load(json_object_get(site->note, "settings"), &config->settings, why) &&
        (store_check(config, refusal) || failed(why, "%s", refusal));
    return usable ? PLUG_SITE_OPEN : PLUG_SITE_REFUSED;
}

enum plug_site_state plug_site_open(struct plug_site *site, struct failure *why)
{
    const char *directory = site->config.directory;
    if (access(directory, R_OK | W_OK | X_OK) == 0)
        return lock(site, why) ? read_note(site, why) : PLUG_SITE_REFUSED;
    bool forbidden = errno == EACCES || errno == EROFS;
    failure_set(why, errno, "cannot use %s", directory);
    return forbidden ? PLUG_SITE_REFUSED : PLUG_SITE_LOST;
}

bool plug_site_save_note(const struct plug_site *site, bool survived, struct failure *why)
{
    g_autofree char *journal = g_strescape(site->config.journal_directory, NULL); /* any bytes */
    json_auto_t *note =
        json_pack("{sisIsosssb}", "schema", NOTE_SCHEMA, "seed", (json_int_t)site->seed, "settings",
                  store_settings_save(&site->config.settings), "journal_directory", journal,
                  "survived", survived);
    g_autofree char *text = json_dumps(note, JSON_INDENT(1));
    g_autofree char *path = g_build_filename(site->config.directory, NOTE_NAME, NULL);
    return text ? file_replace(path, text, strlen(text), why) : failed(why, "out of memory");
}

bool plug_site_remove(const struct plug_site *site, struct failure *why)
{
    const char *journal = site->config.journal_directory;
    return (!path_exists(journal) || directory_remove(journal, why)) &&
           directory_remove(site->config.directory, why);
}

static bool remove_earlier_test(const struct plug_site *site, struct failure *why)
{
    struct plug_site earlier = {.config = site->config};
    enum plug_site_state state = plug_site_open(&earlier, why);
    bool survived =
        state == PLUG_SITE_OPEN && json_is_true(json_object_get(earlier.note, "survived"));
    if (state != PLUG_SITE_REFUSED && !survived)
        failure_set(why, 0,
                    "%s exists, and is no test that `plug verify` has passed. Verify it, or "
                    "remove it",
                    site->config.directory);
    bool removed = survived && plug_site_remove(&earlier, why);
    plug_site_close(&earlier);
    return removed;
}

static bool make_directory(const char *path, struct failure *why)
{
    return mkdir(path, S_IRWXU) == 0 || failed_errno(why, "cannot create %s", path);
}

bool plug_site_create(struct plug_site *site, struct failure *why)
{
    const struct store_config *config = &site->config;
    /* Blocks that an earlier test left on the drive must not pass for this one's. */
    site->seed = g_random_int();
    if ((path_exists(config->directory) && !remove_earlier_test(site, why)) ||
        !make_directory(config->directory, why))
        return false;
    if (lock(site, why) &&
        (!*config->journal_directory || make_directory(config->journal_directory, why)))
        return true;
    (void)rmdir(config->directory); /* the first failure is the one to tell */
    return false;
}

void plug_site_close(struct plug_site *site)
{
    if (site->lock)
        fclose(site->lock);
    json_decref(site->note);
    *site = (struct plug_site){0};
}
