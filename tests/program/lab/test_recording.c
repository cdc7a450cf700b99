/* What needs a recording disk and cannot be seen from the lab's command line. */
#include "tests/support/testing.h"
#include "tools/program/lab/enclosure.h"
#include "tools/program/lab/recording.h"
#include "tools/program/lab/subject.h"
#include "tools/program/lab/twin.h"
#include "workloads/stores/settings.h"

#include <sys/wait.h>
#include <unistd.h>

static void test_cuts_fall_around_switches_and_epochs(void **state)
{
    json_auto_t *subject =
        json_pack("{sss{ss}sisssi}", "database", "ext4", "settings", "engine", "hailstone",
                  "workers", 2, "write_cache", "volatile", "seed", 1);
    struct recording recording = {0};
    struct failure why;
    assert_succeeds(recording_make(&recording, subject, *state, &why));
    const struct timeline *timeline = recording.timeline;
    assert_true(timeline->landmarks[LANDMARK_SWITCH].count >= 8);
    assert_true(timeline->landmarks[LANDMARK_EPOCH].count >= 8);

    unsigned switches = 0, epochs = 0, unsynced = 0;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct moment moment = timeline_choose(timeline, recording.record, seed);
        assert_in_range(moment.position, timeline->first, timeline->last);
        assert_in_range(moment.promised, 0, moment.acknowledged);
        switches += strstr(moment.description, "switch") != NULL;
        epochs += strstr(moment.description, "epoch") != NULL;
        unsynced += moment.promised < moment.acknowledged;
    }
    assert_int_equal(switches, 50);
    assert_int_equal(epochs, 50);
    assert_true(unsynced > 0);
    recording_free(&recording);
}

static void test_a_twin_has_the_options_that_matter(void **state)
{
    (void)state;
    struct target target = {
        .filesystem = {.path = ".",
                       .type = "btrfs",
                       .mount_options = "rw,noatime,nobarrier,fatal_errors=panic,subvolid=256,"
                                        "subvol=/home"}};
    struct run_case run_case = {.workload = workloads[0],
                                .common.workers = 8,
                                .store = store_default_settings("hailstone"),
                                .targets = &target,
                                .target_count = 1};
    json_auto_t *btrfs = subject_of(&run_case, &(struct cut_conditions){0});
    assert_string_equal(json_get_text(btrfs, "database"), "btrfs:nodatacow+noatime+nobarrier");

    target.filesystem = (struct filesystem){.path = ".",
                                            .type = "ext4",
                                            .block_bytes = 4096,
                                            .mount_options = "rw,nobarrier,errors=panic"};
    json_auto_t *ext4 = subject_of(&run_case, &(struct cut_conditions){0});
    assert_string_equal(json_get_text(ext4, "database"),
                        "ext4:-b 4096+nobarrier+errors=remount-ro");

    struct failure why;
    json_auto_t *run = json_object();
    assert_succeeds(twin_cut(&run_case, 100, 0, run, &why));
    assert_int_equal(json_get_count(json_object_get(run, "safety"), "cuts"), 1);
    strcpy(target.filesystem.type, "zfs");
    assert_false(twin_cut(&run_case, 1, 1, run, &why));
    assert_contains(why.text, "zfs");
}

static int verify_after(struct image *image, const struct image_site *site,
                        const struct crash *crash)
{
    struct failure why;
    assert_succeeds(image_revive(image, site, crash, NULL, &why));
    int status = -1;
    if (image_mount(image, &why)) {
        struct outcome verified =
            RUN_PROGRAM("plug", "verify", "--fs", image->mount_point, "--acknowledged", "300");
        status = verified.status;
        outcome_free(&verified);
    }
    assert_succeeds(image_remove(image, site, &why));
    return status;
}

static void test_plug_catches_a_lying_cache(void **state)
{
    struct failure why;
    struct image_site site = {.directory = *state, .private_directory = ENCLOSURE_DIRECTORY};
    struct image image = {.bytes = GIB, .record = record_create(*state, &why)};
    assert_succeeds(image.record &&
                    recipe_parse("ext4", &(struct throttle){0}, &image.recipe, &why) &&
                    image_create(&image, &site, &why));
    struct crash crash = {.record = image.record, .atom_bytes = 4096};
    const char *const *write =
        ARGUMENTS(PROGRAM_PATH, "plug", "write", "--fs", image.mount_point, "--commits", "300");
    int output;
    GPid writer;
    assert_true(g_spawn_async_with_pipes(NULL, (char **)write, NULL,
                                         G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD,
                                         NULL, NULL, &writer, NULL, &output, NULL, NULL));
    FILE *terminal = fdopen(output, "r");
    for (char line[64]; fgets(line, sizeof line, terminal);) {
        crash.position = record_position(image.record);
        crash.settled = crash.settled ? crash.settled : crash.position;
    }
    assert_int_equal(fclose(terminal), 0);
    assert_int_equal(waitpid(writer, NULL, 0), writer);
    assert_succeeds(image_remove(&image, &site, &why));

    unsigned caught = 0;
    for (crash.seed = 1; crash.seed <= 4; crash.seed++) {
        crash.cache = WRITE_CACHE_VOLATILE;
        assert_int_equal(verify_after(&image, &site, &crash), 0);
        crash.cache = WRITE_CACHE_LYING;
        caught += verify_after(&image, &site, &crash) == 1;
    }
    assert_true(caught > 0);
    recipe_free(&image.recipe);
    record_free(image.record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_cuts_fall_around_switches_and_epochs),
        scratch_test(test_a_twin_has_the_options_that_matter),
        scratch_test(test_plug_catches_a_lying_cache),
    };
    struct failure why;
    g_autofree char *mkfs = subprocess_find("mkfs.ext4");
    bool possible = enclosure_enter(&why) && disk_is_possible(&why) && loop_is_possible(&why) &&
                    (mkfs || failed(&why, "mkfs.ext4 is not installed"));
    int status = possible ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
    if (!possible)
        printf("skipped: %s\n", why.text);
    enclosure_leave();
    return status;
}
