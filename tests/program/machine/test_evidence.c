/* What is read from /proc and /sys, on imitations of machines. Also runs under the sanitizers. */
#include "tests/program/machine/imitation.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/cgroup.h"
#include "tools/program/machine/kernel.h"
#include "tools/program/machine/machine.h"
#include "tools/program/machine/memory_cap.h"
#include "tools/program/machine/monitor.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <sys/sysmacros.h>
#include <unistd.h>

static void mounts_keep_odd_names(void **state)
{
    (void)state;
    imitate("/proc/self/mountinfo",
            "21 1 8:1 / / rw,relatime shared:1 master:2 - ext4 /dev/sda1 rw,errors=remount-ro\n"
            "22 21 0:5 /sub /mnt/a\\040b\\012c\\134 ro - tmpfs  rw,size=4k\n"
            "nonsense\n");
    g_autoptr(GPtrArray) mounts = kernel_mounts();
    assert_int_equal(mounts->len, 2);
    assert_string_equal(mnt_fs_get_options(mounts->pdata[0]), "rw,relatime,errors=remount-ro");
    assert_string_equal(mnt_fs_get_target(mounts->pdata[1]), "/mnt/a b\nc\\");
    assert_string_equal(mnt_fs_get_options(mounts->pdata[1]), "ro,size=4k");

    assert_true(options_include("rw,compress=zstd:3", "compress"));
    assert_false(options_include("rw,compress-force=zstd", "compress"));
    assert_false(options_include("cpuset,cpuacct", "cpu"));
}

static void imitate_link(const char *path, const char *target)
{
    g_autofree char *link = g_strconcat(".", path, NULL), *parent = g_path_get_dirname(link);
    g_autofree char *here = g_get_current_dir(), *absolute = g_strconcat(here, target, NULL);
    assert_int_equal(g_mkdir_with_parents(parent, 0700) | symlink(absolute, link), 0);
}

static void imitate_file(const char *directory, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    imitate(path, text);
}

static void imitate_counts(const char *directory, unsigned writes, unsigned flushes)
{
    g_autofree char *text =
        g_strdup_printf("1 0 8 0 %u 0 %u 0 0 5 0 0 0 0 0 %u 0\n", writes, 8 * writes, flushes);
    imitate_file(directory, "stat", text);
}

/* `kind` is the entry that marks it: "mq" for a disk, "partition", or "dm". */
static void imitate_device(const char *directory, const char *number, const char *kind)
{
    g_autofree char *uevent = g_strconcat("DEVNAME=", strrchr(directory, '/') + 1, NULL);
    g_autofree char *by_number = g_strconcat("/sys/dev/block/", number, NULL);
    imitate_file(directory, "uevent", uevent);
    imitate_file(directory, "dev", number);
    imitate_file(directory, kind, "");
    imitate_counts(directory, 0, 0);
    imitate_link(by_number, directory);
}

/* dm-0 is made of sda1 and sda2, and a btrfs spans that and sdb. */
static void disks_are_found_beneath_every_layer(void **state)
{
    (void)state;
    imitate_device("/sys/sda", "8:0", "mq");
    imitate_device("/sys/sda/sda1", "8:1", "partition");
    imitate_device("/sys/sda/sda2", "8:2", "partition");
    imitate_device("/sys/sdb", "8:16", "mq");
    imitate_device("/sys/dm-0", "254:0", "dm");
    imitate_link("/sys/dm-0/slaves/sda1", "/sys/sda/sda1");
    imitate_link("/sys/dm-0/slaves/sda2", "/sys/sda/sda2");
    imitate_link("/sys/fs/btrfs/uuid/devices/dm-0", "/sys/dm-0");
    imitate_link("/sys/fs/btrfs/uuid/devices/sdb", "/sys/sdb");
    json_auto_t *disks = block_device_disks_to_json(makedev(254, 0));
    assert_int_equal(json_array_size(disks), 2);

    struct filesystem pool = {.device = makedev(254, 0)};
    struct monitor *monitor = monitor_start((const struct filesystem *[]){&pool}, 1);
    imitate_counts("/sys/dm-0", 10, 0);
    imitate_counts("/sys/sda", 1000, 3);
    imitate_counts("/sys/sdb", 20, 4);
    json_auto_t *system = monitor_finish(monitor);
    assert_int_equal(json_get_count(system, "device_writes"), 30);
    assert_int_equal(json_get_count(system, "device_flushes"), 7);
}

static bool is_reported(const struct filesystem *one, const struct filesystem *other,
                        const char *key)
{
    json_auto_t *system =
        monitor_finish(monitor_start((const struct filesystem *[]){one, other}, 2));
    return json_object_get(system, key) != NULL;
}

static void unknown_counts_are_absent(void **state)
{
    (void)state;
    imitate_device("/sys/sda", "8:0", "mq");
    imitate_device("/sys/pmem0", "8:16", "queueless");
    struct filesystem disk = {.device = makedev(8, 0)}, queueless = {.device = makedev(8, 16)};
    struct filesystem remote = {.type = "nfs4"};
    assert_true(is_reported(&disk, &disk, "device_flushes"));
    assert_true(is_reported(&disk, &queueless, "device_writes"));
    assert_false(is_reported(&disk, &queueless, "device_flushes"));
    assert_false(is_reported(&disk, &remote, "device_writes"));
    imitate("/sys/sda/stat", "1 0 8 0 1 0 8 0 0 5 0\n");
    assert_false(is_reported(&disk, &disk, "device_flushes"));
    imitate("/sys/sda/queue/iostats", "0\n");
    assert_false(is_reported(&disk, &disk, "device_writes"));
}

/* The scratch directory plays ZFS: only its line in the table of mounts is false. */
static void zfs_has_no_direct_io_before_2_3(void **state)
{
    (void)state;
    struct failure why;
    struct filesystem real, zfs;
    assert_succeeds(filesystem_describe(".", &real, &why));
    int next = dup(0);
    close(next);
    g_autofree char *name = g_strdup_printf("%d", next);
    imitate_file("/proc/self/fdinfo", name, "mnt_id:\t7\n");
    imitate("/proc/self/mountinfo", "7 1 0:50 / /tank rw - zfs tank rw\n");
    imitate("/sys/module/zfs/version", "2.2.2-0ubuntu9\n");
    assert_succeeds(filesystem_describe(".", &zfs, &why));
    assert_true(zfs.outside_cache && !zfs.direct_io);
    json_auto_t *fs = filesystem_to_json(&zfs);
    assert_null(json_object_get(fs, "compressed"));
    imitate("/sys/module/zfs/version", "2.10.0\n");
    assert_succeeds(filesystem_describe(".", &zfs, &why));
    assert_int_equal(zfs.direct_io, real.direct_io);

    zfs.direct_io = zfs.hides_cache = true;
    json_auto_t *unproven = filesystem_to_json(&zfs);
    assert_null(json_object_get(unproven, "direct_io"));
}

static void partition_is_described_by_its_disk(void **state)
{
    (void)state;
    struct failure why;
    imitate("/sys/sda/sda2/uevent", "MAJOR=8\nMINOR=2\nDEVNAME=sda2\n");
    imitate("/sys/sda/sda2/partition", "2\n");
    imitate("/sys/sda/device/model", "Spinner 9000    \n");
    imitate("/sys/sda/queue/rotational", "1\n");
    imitate("/sys/sda/queue/scheduler", "none [mq-deadline] bfq\n");
    imitate("/sys/sda/queue/write_cache", "write back\n");
    assert_succeeds(directory_create("sys/dev/block", &why));
    assert_int_equal(symlink("../../sda/sda2", "sys/dev/block/8:2"), 0);

    json_t *device = block_device_to_json(makedev(8, 2));
    assert_string_equal(json_get_text(device, "name"), "sda2");
    assert_string_equal(json_get_text(device, "model"), "Spinner 9000");
    assert_string_equal(json_get_text(device, "scheduler"), "mq-deadline");
    assert_string_equal(json_get_text(device, "write_cache"), "write back");
    assert_true(json_is_true(json_object_get(device, "rotational")));
    assert_true(json_is_false(json_object_get(device, "loop")));
    json_decref(device);
    assert_null(block_device_to_json(0));
}

static void imitate_version_2(void)
{
    imitate("/proc/self/cgroup", "0::/jobs/mine\n");
    imitate("/proc/self/mountinfo", "30 1 0:26 / /cg rw - cgroup2 cgroup2 rw\n");
    imitate("/cg/jobs/mine/memory.max", "max\n");
    imitate("/cg/jobs/mine/cpu.max", "max 100000\n");
    imitate("/cg/jobs/memory.max", "104857600\n");
    imitate("/cg/jobs/cpu.max", "50000 100000\n");
}

static void limits_of_the_groups_above_hold(void **state)
{
    (void)state;
    imitate_version_2();
    assert_int_equal(machine_usable_memory_bytes(), 100 * MIB);
    assert_int_equal(machine_cpus(), 1);
    json_t *machine = machine_to_json();
    const json_t *cgroup = json_object_get(machine, "cgroup");
    assert_int_equal(json_get_count(cgroup, "version"), 2);
    assert_float_equal(json_get_real(cgroup, "cpu_limit"), 0.5, 1e-9);
    json_decref(machine);
}

static void container_sees_part_of_a_hierarchy(void **state)
{
    (void)state;
    imitate("/proc/self/cgroup", "0::/\n4:memory:/docker/abc/job\n3:cpu,cpuacct:/docker/abc\n");
    imitate("/proc/self/mountinfo", "30 1 0:26 / /cg/unified rw - cgroup2 cgroup2 rw\n"
                                    "31 1 0:27 /docker/ab /cg/other rw - cgroup cgroup rw,memory\n"
                                    "32 1 0:27 /docker/abc /cg/mem rw - cgroup cgroup rw,memory\n");
    imitate("/cg/mem/job/memory.limit_in_bytes", "9223372036854771712\n");
    imitate("/cg/mem/memory.limit_in_bytes", "52428800\n");
    struct failure why;
    struct cgroup_place place;
    assert_succeeds(cgroup_find_own("memory", &place, &why));
    assert_int_equal(place.version, 1);
    assert_string_equal(place.directory, "/cg/mem/job");
    assert_int_equal(machine_usable_memory_bytes(), 50 * MIB);
    assert_false(cgroup_find_own("cpu", &place, &why));
}

static void cap_is_refused_with_the_reason(void **state)
{
    (void)state;
    struct failure why;
    assert_null(memory_cap_create(64 * MIB, &why));
    assert_contains(why.text, geteuid() ? "a cap needs root" : "a cap needs a cgroup");
    assert_contains(why.text, "mount -t cgroup2");
    assert_contains(why.text, "no cgroup filesystem");
    imitate_version_2();
    assert_null(memory_cap_create(64 * MIB, &why));
    assert_contains(why.text, "cannot change the cgroup /cg/jobs/mine");
}

static void monitor_reports_differences(void **state)
{
    (void)state;
    imitate("/proc/stat", "cpu  1000 0 1000 1000 1000 0 0 0 0 0\ncpu0 1 1 1 1 1 1 1 1\n");
    imitate_device("/sys/sda", "8:0", "mq");
    imitate("/sys/dev/block/8:0/stat", "10 0 100 0 20 0 200 0 0 5 0 0 0 0 0 7 0\n");
    static const struct filesystem disk = {.device = 8 << 8}, in_memory = {.type = "tmpfs"};
    struct monitor *monitor =
        monitor_start((const struct filesystem *[]){&disk, &in_memory, &disk}, 3);
    imitate("/proc/stat", "cpu  41000 0 11000 21000 26000 0 0 5000 0 0\n");
    imitate("/sys/dev/block/8:0/stat", "13 0 108 0 25 0 216 0 0 5 0 0 0 0 0 9 0\n");
    json_t *system = monitor_finish(monitor);
    assert_float_equal(json_get_real(system, "cpu_percent"), 50, 0.01);
    assert_float_equal(json_get_real(system, "iowait_percent"), 25, 0.01);
    assert_float_equal(json_get_real(system, "other_cpu_percent"), 40, 0.2);
    assert_float_equal(json_get_real(system, "stolen_cpu_percent"), 5, 0.01);
    assert_int_equal(json_get_count(system, "device_reads"), 3);
    assert_int_equal(json_get_count(system, "device_read_bytes"), 4096);
    assert_int_equal(json_get_count(system, "device_write_bytes"), 8192);
    assert_int_equal(json_get_count(system, "device_flushes"), 2);
    assert_int_equal(json_array_size(json_object_get(system, "samples")), 1);
    json_decref(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        imitation_test(mounts_keep_odd_names),
        imitation_test(partition_is_described_by_its_disk),
        imitation_test(disks_are_found_beneath_every_layer),
        imitation_test(unknown_counts_are_absent),
        imitation_test(zfs_has_no_direct_io_before_2_3),
        imitation_test(limits_of_the_groups_above_hold),
        imitation_test(container_sees_part_of_a_hierarchy),
        imitation_test(cap_is_refused_with_the_reason),
        imitation_test(monitor_reports_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
