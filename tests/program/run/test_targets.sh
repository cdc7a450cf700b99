#!/usr/bin/env bash
# Targets that cannot do what is asked, and the memory cap. Needs root, to mount.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
((EUID == 0)) || skip "needs root"
mkdir ram small 'read only' sectors
tidy_up() { umount "$scratch"/{ram,small,'read only',sectors} 2>/dev/null || true; }
mount -t ramfs none ram || skip "cannot mount here"
mount -t tmpfs -o size=6M none small
mount -t tmpfs -o ro none 'read only'

expect_refusal "read-only" --fs 'read only'
expect_refusal "is too small" --fs small
expect_refusal "--direct on needs direct I/O" --fs ram --direct off,on
expect_refusal "--sync-io on needs direct I/O" --journal-fs ram --sync-io
ln -s ram link
measure --fs link --range 1000
expect_json out '.runs[0].fs.type == "ramfs" and any(.warnings[]; .message | contains("no fallocate"))'

# A time limit lets the run start, and the filesystem fills up under it.
expect_status 1 "$COLLATZBENCH" --fs small --engine hailstone,lmdb --buffers 2M --time-limit 60 --json --no-plot
expect_json out '(.runs | length) == 2 and all(.runs[]; .status == "failed" and
    (.error | test("space|full"; "i")) and .reads_per_s == null)'
expect_empty small

# A container's small /dev/shm is no obstacle to the default pool.
# shellcheck disable=SC2016
expect_status 0 unshare --mount bash -c 'mount -t tmpfs -o size=64k none /dev/shm && exec "$0" --range 20k --no-plot' "$COLLATZBENCH"

if "$COLLATZBENCH" --dry-run --range 20k --memory 64M &>/dev/null; then
    measure --range 20k --memory 64M
    expect_json out '.runs[0] | .settings.buffers_bytes == 33554432 and .memory.limit_bytes == 67108864 and
        (.memory.peak_bytes // 2e6 | . > 1e6 and . <= 67108864)'
fi

# Direct I/O where a sector has 4096 bytes.
truncate -s 128M image
device=$(losetup --find --show --sector-size 4096 image) || skip "no loop device"
mkfs.ext4 -q -b 4096 "$device" && mount "$device" sectors || mounted=no
losetup --detach "$device" # takes effect at the unmount
[[ -z ${mounted:-} ]] || skip "cannot mount ext4"
measure --fs sectors --range 5000 --buffers 1M --journal-switch 8M --direct --sync-io
expect_json out '.runs[0] | all(.time_split_s[]; . < 1000)'
