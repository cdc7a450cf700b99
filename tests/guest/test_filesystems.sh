#!/bin/bash
# The lab and the main job on the filesystems that few kernels have.
# shellcheck source=tests/guest/guest.sh
. "$COLLATZBENCH_SOURCE/tests/guest/guest.sh"
need mkfs.jfs mkfs.f2fs mkfs.nilfs2
job=(--range 1:40k --buffers 1M --journal-buffer 1M)
right='.verified and .longest == 323'

expect_status 0 "$COLLATZBENCH" lab --json --no-plot --mkfs jfs,ext2,f2fs,nilfs2 "${job[@]}"
expect_json out "[.runs[] | select($right) | .fs.type] == [\"jfs\", \"ext2\", \"f2fs\", \"nilfs2\"]"
expect_json out '.runs[1].fs.driver == "ext2" and all(.runs[]; .system.device_write_bytes > 0)'
expect_json out '[.runs[] | select(any(.warnings[]; .code == "no-cleaner")) | .fs.type] == ["nilfs2"]'
! compgen -G '/sys/block/loop1???' || fail "a loop device is left"

# The same as a user's own mounts, with the journal out of the page cache.
targets=()
for type in jfs ext2 f2fs nilfs2; do
    truncate -s 300M "$type.image"
    "mkfs.$type" -q "$type.image" >/dev/null
    mount -i -t "$type" -o loop,X-mount.mkdir "$type.image" "/run/$type"
    targets+=(--fs "/run/$type")
done
measure "${targets[@]}" "${job[@]}" --sync-io on --full-block-writes on
expect_json out "[.runs[] | select($right)] | length == 4"
expect_warning true cached-twice
