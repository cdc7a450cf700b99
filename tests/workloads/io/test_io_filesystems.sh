#!/usr/bin/env bash
# The io workload on filesystems that lack something.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

((EUID == 0)) || skip "making filesystems needs root"
[[ -e /dev/loop-control ]] || skip "this machine has no loop devices"
io=(--workload io --file-size 256k --appends 5 --json --quiet --no-plot)

# ext3 has no fallocate, and with data=journal it takes O_DIRECT but buffers all the same.
expect_status 0 "$COLLATZBENCH" lab --mkfs ext3:data=journal "${io[@]}" --preallocate on
expect_json out '.runs[0] | .verified and any(.warnings[]; .code == "no-fallocate")'

# Direct I/O follows the device's sectors.
expect_status 0 "$COLLATZBENCH" lab --mkfs ext4 --sector-size 4096 "${io[@]}" --direct on
expect_json out '.runs[0] | .verified and (.phases | length == 11)'
expect_status 2 "$COLLATZBENCH" lab --mkfs ext4 --sector-size 4096 "${io[@]}" --direct on \
    --record-size 512
expect_text err "a multiple of 4096 bytes"

# on_ramfs OPTION...: the mount is private, and ends with the command.
on_ramfs() {
    mkdir -p ram
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount -t ramfs none ram && exec "$@"' sh "$COLLATZBENCH" --fs ram "$@"
}
expect_status 2 on_ramfs "${io[@]}" --phases append-direct
expect_text err "direct I/O"
expect_status 0 on_ramfs "${io[@]}"
expect_json out '.runs[0] | (.phases | length == 10) and
    ([.warnings[].code] | contains(["no-direct-io", "reads-not-cold"]))'
