/* Real filesystems on recorded disks: what was synced is there after any crash that an honest cache
 * allows, and not after those of a lying one. */
#include "tests/support/testing.h"
#include "tools/program/lab/image.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

enum {
    IMAGES = 2,
    APPENDS = 20,
    CRASHES = 4
};

struct trial {
    struct image_site site;
    struct image images[IMAGES];
    struct record *record;
    uint64_t settled;
    uint64_t acknowledged[APPENDS]; /* append N goes to image N % IMAGES */
};

static int open_log(const struct image *image, int flags)
{
    g_autofree char *path = g_build_filename(image->mount_point, "log", NULL);
    return open(path, flags | O_CLOEXEC, 0600);
}

static void run_writer(struct trial *trial)
{
    struct failure why;
    int logs[IMAGES];
    for (size_t i = 0; i < IMAGES; i++) {
        assert_succeeds(image_create(&trial->images[i], &trial->site, &why));
        logs[i] = open_log(&trial->images[i], O_WRONLY | O_CREAT);
        assert_int_equal(syncfs(logs[i]), 0);
    }
    trial->settled = record_position(trial->record);
    for (size_t i = 0; i < APPENDS; i++) {
        assert_true(descriptor_write(logs[i % IMAGES], &i, sizeof i));
        assert_int_equal(fsync(logs[i % IMAGES]), 0);
        trial->acknowledged[i] = record_position(trial->record);
    }
    for (size_t i = 0; i < IMAGES; i++) {
        close(logs[i]);
        assert_succeeds(image_remove(&trial->images[i], &trial->site, &why));
    }
    assert_succeeds(record_is_whole(trial->record, &why));
}

static bool survives(struct trial *trial, size_t index, const struct crash *crash)
{
    struct failure why;
    struct image *image = &trial->images[index];
    assert_succeeds(image_revive(image, &trial->site, crash, NULL, &why));
    int log = image_mount(image, &why) ? open_log(image, O_RDONLY) : -1;
    bool whole = log >= 0;
    for (size_t i = index, found; whole && i < APPENDS; i += IMAGES)
        whole = trial->acknowledged[i] > crash->position ||
                (read(log, &found, sizeof found) == sizeof found && found == i);
    if (log >= 0)
        close(log);
    assert_succeeds(image_remove(image, &trial->site, &why));
    return whole;
}

static unsigned count_losses(struct trial *trial, enum write_cache cache)
{
    unsigned losses = 0;
    for (uint64_t seed = 0; seed < CRASHES; seed++) {
        uint64_t position = trial->acknowledged[APPENDS - 1 - seed];
        struct crash crash = {trial->record, position, trial->settled, cache, 4096, seed};
        for (size_t i = 0; i < IMAGES; i++)
            losses += !survives(trial, i, &crash);
    }
    return losses;
}

static void try_filesystem(const char *type, const char *directory)
{
    struct failure why;
    struct trial trial = {.site = {.directory = directory, .private_directory = directory}};
    trial.record = record_create(directory, &why);
    assert_non_null(trial.record);
    for (size_t i = 0; i < IMAGES; i++) {
        struct image *image = &trial.images[i];
        *image = (struct image){.bytes = 512 * MIB, .for_journal = i, .record = trial.record};
        assert_succeeds(recipe_parse(type, &(struct throttle){0}, &image->recipe, &why));
    }
    if (image_is_possible(&trial.images[0], &why)) {
        run_writer(&trial);
        assert_int_equal(count_losses(&trial, WRITE_CACHE_VOLATILE), 0);
        assert_true(count_losses(&trial, WRITE_CACHE_LYING) > 0);
    }
    for (size_t i = 0; i < IMAGES; i++)
        recipe_free(&trial.images[i].recipe);
    record_free(trial.record);
}

static void synced_data_survives_unless_the_cache_lies(void **state)
{
    struct failure why;
    if (geteuid() != 0 || !disk_is_possible(&why) || !loop_is_possible(&why) ||
        unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
        skip();
    assert_succeeds(directory_create(STATE_DIRECTORY, &why));
    try_filesystem("ext4", *state);
    try_filesystem("xfs", *state);
    try_filesystem("btrfs", *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(synced_data_survives_unless_the_cache_lies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
