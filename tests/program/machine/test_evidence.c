/* What is read from /proc and /sys, on imitations of machines. Also runs under the sanitizers. */
#include "tests/program/machine/imitation.h"

#include "tools/program/machine/block_device.h"
#include "tools/program/machine/cgroup.h"
#include "tools/program/machine/machine.h"
#include "tools/program/machine/memory_cap.h"
#include "tools/program/machine/monitor.h"
#include "tools/program/machine/mounts.h"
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
    struct mounts mounts = mounts_read();
    assert_int_equal(mounts.count, 2);
    assert_string_equal(mounts.items[0].type, "ext4");
    assert_string_equal(mounts.items[0].source, "/dev/sda1");
    assert_string_equal(mounts.items[1].root, "/sub");
    assert_string_equal(mounts.items[1].point, "/mnt/a b\nc\\");
    assert_string_equal(mounts.items[1].source, "");
    assert_string_equal(mounts.items[1].superblock_options, "rw,size=4k");
    mounts_free(&mounts);

    assert_true(options_include("rw,compress=zstd:3", "compress"));
    assert_false(options_include("rw,compress-force=zstd", "compress"));
    assert_false(options_include("cpuset,cpuacct", "cpu"));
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
    assert_contains(why.text, "a cap needs root");
    assert_contains(why.text, "no cgroup filesystem");
    imitate_version_2();
    assert_null(memory_cap_create(64 * MIB, &why));
    assert_contains(why.text, "/cg/jobs/mine does not delegate its memory controller");
}

static void monitor_reports_differences(void **state)
{
    (void)state;
    imitate("/proc/stat", "cpu  1000 0 1000 1000 1000 0 0 0 0 0\ncpu0 1 1 1 1 1 1 1 1\n");
    imitate("/sys/dev/block/8:0/stat", "10 0 100 0 20 0 200 0 0 5 0 0 0 0 0 7 0\n");
    static const struct filesystem disk = {.device = 8 << 8}, in_memory = {0};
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
        imitation_test(limits_of_the_groups_above_hold),
        imitation_test(container_sees_part_of_a_hierarchy),
        imitation_test(cap_is_refused_with_the_reason),
        imitation_test(monitor_reports_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
