/* Makes, saves and loads a recording. recording.json is
 *
 *     {"schema": 1, "subject": {...}, "timeline": {...}, "failures": [{"seed": 3, ...}]} */
#include "tools/program/lab/recording.h"

#include "tools/program/cut/history.h"
#include "tools/program/cut/sandbox.h"
#include "tools/program/cut/writer.h"
#include "tools/program/lab/enclosure.h"
#include "tools/program/lab/subject.h"
#include "workloads/stores/settings.h"
#include "workloads/support/child.h"
#include "workloads/support/file.h"

#include <sys/stat.h>

/* Engines note their files' paths, so every recording is mounted in the same place. */
#define MOUNT_DIRECTORY ENCLOSURE_DIRECTORY "/cut"
/* Large enough that mkfs chooses as for a real disk. Only what is written takes space. */
#define IMAGE_BYTES GIB
#define NOTES_NAME "recording.json"
#define RECORD_NAME "disks.record"

/* Raise it when the history or the choice of moments changes, too. */
#define NOTES_SCHEMA 1

enum {
    WRITER_PATIENCE_S = 300
};

static bool add_image(struct recording *recording, const char *entry, struct failure *why)
{
    struct image *image = &recording->images[recording->image_count];
    *image = (struct image){.bytes = IMAGE_BYTES,
                            .for_journal = recording->image_count++ > 0,
                            .record = recording->record};
    if (!recipe_parse(entry, &(struct throttle){0}, &image->recipe, why))
        return false;
    /* It names the mount point, and a twin's options can be longer than GT.M's paths. */
    g_free(image->recipe.label);
    image->recipe.label = g_strdup(image->recipe.type);
    return true;
}

static bool adopt_subject(struct recording *recording, json_t *subject, const char *directory,
                          struct failure *why)
{
    struct store_config *config = &recording->config;
    recording->subject = json_incref(subject);
    recording->seed = json_get_count(subject, "seed");
    recording->site =
        (struct image_site){.directory = directory,
                            .private_directory = MOUNT_DIRECTORY,
                            .sector_bytes = (uint32_t)json_get_count(subject, "sector_bytes")};
    recording->timeline = shared_memory_create(sizeof *recording->timeline, why);
    config->workers = (uint32_t)json_get_count(subject, "workers");
    config->expected_bytes = HISTORY_DATA_BYTES;
    return recording->timeline &&
           store_settings_load(json_object_get(subject, "settings"), &config->settings, why) &&
           write_cache_parse(json_get_text(subject, "write_cache"), &recording->cache, why) &&
           add_image(recording, json_get_text(subject, "database"), why) &&
           (!json_object_get(subject, "journal") ||
            add_image(recording, json_get_text(subject, "journal"), why));
}

void recording_locate_store(struct recording *recording)
{
    struct store_config *config = &recording->config;
    g_snprintf(config->directory, PATH_MAX, "%s/database", recording->images[0].mount_point);
    if (recording->image_count > 1)
        g_snprintf(config->journal_directory, PATH_MAX, "%s/journal",
                   recording->images[1].mount_point);
}

bool recording_remove_images(struct recording *recording, bool fine, struct failure *why)
{
    struct failure later;
    for (size_t i = 0; i < recording->image_count; i++)
        fine = image_remove(&recording->images[i], &recording->site, fine ? why : &later) && fine;
    return fine;
}

static bool write_history(void *state, struct failure *why)
{
    struct recording *recording = state;
    const struct store_config *config = &recording->config;
    recording_locate_store(recording);
    return directory_create(config->directory, why) &&
           (!*config->journal_directory || directory_create(config->journal_directory, why)) &&
           writer_run(config, recording->seed, recording->record, recording->timeline, why);
}

bool recording_make(struct recording *recording, json_t *subject, const char *directory,
                    struct failure *why)
{
    recording->record = record_create(directory, why);
    bool made = recording->record && adopt_subject(recording, subject, directory, why);
    for (size_t i = 0; made && i < recording->image_count; i++)
        made = image_is_possible(&recording->images[i], why) &&
               image_create(&recording->images[i], &recording->site, why);
    struct sandbox writer = {write_history, recording,         sizeof *recording,
                             "the writer",  WRITER_PATIENCE_S, .own_machine = true};
    made = made && sandbox_run(&writer, why) == SANDBOX_DONE;
    made = recording_remove_images(recording, made, why);
    /* If the record's own disk is full, that is the cause of whatever else failed. */
    return recording->record && record_is_whole(recording->record, why) && made;
}

bool recording_save(const struct recording *recording, const json_t *failures,
                    const char *directory, struct failure *why)
{
    json_auto_t *notes =
        json_pack("{sisOsoso}", "schema", NOTES_SCHEMA, "subject", recording->subject, "timeline",
                  timeline_to_json(recording->timeline), "failures", json_deep_copy(failures));
    g_autofree char *text = json_dumps(notes, JSON_COMPACT);
    g_autofree char *notes_path = g_build_filename(directory, NOTES_NAME, NULL);
    g_autofree char *record_path = g_build_filename(directory, RECORD_NAME, NULL);
    if (mkdir(directory, 0777) != 0)
        return failed_errno(why, "cannot create %s", directory);
    if (record_save(recording->record, record_path, why) &&
        (text ? file_replace(notes_path, text, strlen(text), why) : failed(why, "out of memory")))
        return true;
    struct failure later;
    directory_remove(directory, &later);
    return false;
}

static json_t *read_notes(const char *path, struct failure *why)
{
    json_error_t error;
    g_autofree char *text = file_read(path, NULL, why);
    json_auto_t *notes = text ? json_loads(text, 0, &error) : NULL;
    if (text && !notes)
        failure_set(why, 0, "%s:%d: %s", path, error.line, error.text);
    else if (notes && json_get_count(notes, "schema") != NOTES_SCHEMA)
        failure_set(why, 0, "%s is no recording that this version of collatzbench reads", path);
    else
        return json_incref(notes);
    return NULL;
}

bool recording_load(struct recording *recording, const char *directory, json_t **failures,
                    struct failure *why)
{
    g_autofree char *notes_path = g_build_filename(directory, NOTES_NAME, NULL);
    g_autofree char *record_path = g_build_filename(directory, RECORD_NAME, NULL);
    json_auto_t *notes = read_notes(notes_path, why);
    recording->record = notes ? record_load(record_path, g_get_tmp_dir(), why) : NULL;
    if (!recording->record)
        return false;
    *failures = json_incref(json_object_get(notes, "failures"));
    if (!adopt_subject(recording, json_object_get(notes, "subject"), g_get_tmp_dir(), why))
        return failed_while(why, "%s", notes_path);
    return timeline_from_json(json_object_get(notes, "timeline"), recording->record,
                              recording->timeline) ||
           failed(why, "%s does not belong to %s", notes_path, record_path);
}

void recording_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->image_count; i++)
        recipe_free(&recording->images[i].recipe);
    shared_memory_release(recording->timeline, sizeof *recording->timeline);
    if (recording->record)
        record_free(recording->record);
    json_decref(recording->subject);
    *recording = (struct recording){0};
}
