#!/bin/bash
# The disks beneath partitions, device-mapper and a btrfs of two devices are found and counted.
# shellcheck source=tests/guest/guest.sh
. "$COLLATZBENCH_SOURCE/tests/guest/guest.sh" --blank-disk 1G --blank-disk 1G
need sfdisk dmsetup mkfs.btrfs

for disk in /dev/ubdb /dev/ubdc; do
    printf ',200M\n,200M\n,200M\n,200M\n' | sfdisk -q $disk
done
sectors=$(blockdev --getsz /dev/ubdb3)
dmsetup create --noudevsync striped --table "0 $((2 * sectors)) striped 2 8 /dev/ubdb3 0 /dev/ubdc3 0"
for device in ubdb1 ubdb2 ubdc1 dm-0; do
    mkfs.ext4 -q /dev/$device
    mount -o X-mount.mkdir /dev/$device /run/$device
done
mkfs.btrfs -q -d raid1 -m raid1 /dev/ubdb4 /dev/ubdc4 >/dev/null
mount -o X-mount.mkdir,device=/dev/ubdc4 /dev/ubdb4 /run/mirrored

job=(--range 100 --commit sync --workers 1 --buffers 1M --journal-buffer 1M)
# expect_disks NAMES: they are beneath the target, and every sync flushed one.
expect_disks() {
    expect_json out ".runs[0] | ([.fs.disks[].name] | sort | join(\" \")) == \"$1\"
        and .counters.journal_syncs > 100 and .system.device_flushes >= .counters.journal_syncs"
}

measure "${job[@]}" --fs /run/ubdb1 --journal-fs /run/ubdb2
expect_disks ubdb
expect_warning true same-disk

measure "${job[@]}" --fs /run/ubdb1 --journal-fs /run/ubdc1
expect_warning false same-disk

measure "${job[@]}" --fs /run/dm-0 --journal-fs /run/ubdc1
expect_json out '.runs[0].fs.block_device.mapper_name == "striped"'
expect_disks "ubdb ubdc"
expect_warning true same-disk

written() { awk '{ print $7 * 512 }' /sys/class/block/ubdb4/stat; }
before=$(written)
measure "${job[@]}" --fs /run/mirrored
expect_disks "ubdb ubdc"
expect_json out ".runs[0].system.device_write_bytes > 1.5 * $(($(written) - before))"
