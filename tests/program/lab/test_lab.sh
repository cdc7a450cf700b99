#!/bin/bash
# The lab makes real filesystems, and leaves nothing behind however it ends.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

lab=("$COLLATZBENCH" lab --no-plot --workers 2 --buffers 8M --image-size 400M)

# Refusals come before any work, and need no root.
expect_status 2 "${lab[@]}" --mkfs ext4 --range 9:1
expect_text err "--range"
expect_status 2 "${lab[@]}" --mkfs ext4 --fs .
expect_text err "--image-dir"
expect_status 2 "${lab[@]}" --mkfs ext4 --keep
expect_refusal "--image-dir needs a value" "${lab[@]:1}" --image-dir=
expect_status 2 "${lab[@]}" --mkfs ext4 --image-size 900T --dry-run
expect_text err "the images need"

if ((EUID != 0)); then
    expect_status 2 "${lab[@]}" --mkfs ext4 --range 1000
    expect_text err "needs root"
    "${lab[@]}" --mkfs ext4 --range 1000 --dry-run >out 2>err || true
    expect_text err "without --dry-run, the lab needs root"
    skip "the rest needs root"
fi

# What the machine or --out would refuse is refused before the first image is made.
mkdir taken && touch taken/results.csv
expect_refusal "holds results.csv" "${lab[@]:1}" --mkfs ext4 --range 10 --out taken
expect_refusal "is too little" "${lab[@]:1}" --mkfs ext4 --range 10 --memory 9M
expect_refusal "--allow-system-changes" "${lab[@]:1}" --mkfs ext4 --range 10 --dirty-bytes 64M

PATH=$PATH:/usr/sbin:/sbin
[[ -w /dev/loop-control ]] || skip "loop devices are not allowed"
mkfs.ext4 -q trial.image 8M >/dev/null || skip "cannot make ext4"
unshare --mount mount -n -o loop trial.image taken || skip "cannot mount a loop image"
rm trial.image
"${lab[@]}" --mkfs ext4 --range 1000 --dry-run >/dev/null || skip "no direct I/O in $scratch"
mkdir images
lab+=(--image-dir images)

expect_status 0 "${lab[@]}" --mkfs ext4, --journal-mkfs ext2,ext4 --keep=no --range 10 --dry-run --json
expect_json out '.cases | length == 2'

# The lab must not be slowed or capped where this machine cannot do it.
confine=()
"$COLLATZBENCH" --range 10 --memory 128M --no-plot --out probe &>/dev/null && confine+=(--memory 128M)
can_throttle=false
[[ -w /sys/fs/cgroup/blkio/blkio.throttle.write_bps_device ]] && can_throttle=true

# Other labs may be running, so only this test's devices count: those whose image is in $scratch.
our_devices() {
    grep -lF "$scratch/" /sys/block/loop*/loop/backing_file 2>/dev/null | cut -d/ -f4 || true
}

# nothing_left PID DEVICE...
nothing_left() {
    local pid=$1 device
    shift
    [[ -z $(our_devices) && -z $(ls -A images) ]] || return 1
    ! grep -q /run/collatzbench /proc/self/mountinfo || return 1
    [[ -z $(find /sys/fs/cgroup -name "collatzbench-run-$pid-*" 2>/dev/null) ]] || return 1
    for device; do
        # A throttle rule cannot outlive its device. The name may be another lab's by now.
        [[ -e /sys/block/$device/loop || ! -e /sys/block/$device ]] || return 1
    done
}

# Success: options, ageing, a second image for the journal, and large sectors.
expect_status 0 "${lab[@]}" --mkfs 'ext3:data=journal+noatime,ext4:-m 0' --prefill 30 \
    --journal-mkfs beside,ext4 --image-size 128M --range 2000 --out aged
expect_json aged/results.json '.runs | length == 4 and all(.verified)'
expect_json aged/results.json '.runs | map(select(.fs.type == "ext3"))[0].fs
    | .label == "ext3:data=journal+noatime" and .block_device.loop_direct_io
      and (.mount_options | test("noatime") and test("data=journal")) and (.direct_io | not)'
expect_json aged/results.json '.runs | map(select(.fs.type == "ext4"))[0].fs
    | (.lab.mkfs | endswith("-m 0")) and (.free_bytes / .total_bytes | . > 0.6 and . < 0.75)'
expect_json aged/results.json '[.runs[] | select(.journal_fs) | .warnings[].code]
    | index("same-disk") and index("loop")'
mapfile -t devices < <(jq -r '.runs[] | .fs, .journal_fs // empty | .block_device.name' aged/results.json)
wait_until nothing_left 0 "${devices[@]}"

expect_status 0 "${lab[@]}" --mkfs ext4 --sector-size 4k --direct --sync-io --range 2000 --out large
expect_json large/results.json '.runs[0] | .verified and .fs.block_device.sector_bytes == 4096'

if grep -qw btrfs /proc/filesystems && command -v mkfs.btrfs >/dev/null; then
    expect_status 0 "${lab[@]}" --mkfs btrfs,btrfs:nodatacow,btrfs:compress=zstd --range 100 --out flags
    expect_json flags/results.json '[.runs[].fs | [.label, .copy_on_write, .compressed, .block_device.loop]] | sort
        == [["btrfs", true, false, true], ["btrfs:compress=zstd", true, true, true],
            ["btrfs:nodatacow", false, false, true]]'
fi

# A filesystem that cannot be made is skipped, with the reason, and a dry run says the same.
expect_status 0 "${lab[@]}" --mkfs jfs,ext2 --range 100 --dry-run
mv err foretold
expect_status 0 "${lab[@]}" --mkfs jfs,ext2 --range 100 --out skipped
diff <(sed -n 's/^Would make //p' foretold) <(sed -n 's/^Making //p' err) || fail "the dry run was wrong"
if ! grep -qw jfs /proc/filesystems; then
    expect_text foretold "Skipped jfs"
    expect_json skipped/results.json '(.runs | length == 1) and (.warnings[0].message | test("jfs"))'
fi

# Failure, after one image has been made.
expect_status 1 "${lab[@]}" --mkfs ext4,ext4:no_such_option --range 100
expect_text err "cannot make ext4:no_such_option"
wait_until nothing_left 0

# A slash in an entry must not put one image's mount beneath another's.
if $can_throttle; then
    expect_status 0 "${lab[@]}" --mkfs ext2@1G/s,ext2@1G --image-size 128M --range 100 --out slash
    expect_json slash/results.json '[.runs[].fs.block_device.name] | unique | length == 2'
fi

# start_long_run: sets $running and $devices, once a run is under way.
running=
tidy_up() { [[ -z $running ]] || kill -KILL "$running" 2>/dev/null || true; }
has_database() { compgen -G "/proc/$running/root/run/collatzbench/lab/ext4/collatzbench*/*" >/dev/null; }
start_long_run() {
    local throttle=none
    $can_throttle && throttle=magnetic
    "${lab[@]}" --mkfs ext4 --throttle "$throttle" "${confine[@]}" --range 1M --commit sync \
        --image-size 1G --out "$1" >long.log 2>&1 &
    running=$!
    wait_until has_database
    mapfile -t devices < <(our_devices)
    ((${#devices[@]} == 1)) || fail "expected one loop device, not ${#devices[@]}"
    if $can_throttle; then
        expect_text /sys/fs/cgroup/blkio/blkio.throttle.write_iops_device "$(<"/sys/block/${devices[0]}/dev") 200"
    fi
}

# end_run SIGNAL STATUS
end_run() {
    local status=0
    kill "-$1" "$running"
    wait "$running" 2>/dev/null || status=$?
    ((status == $2)) || fail "after $1 the status was $status: $(cat long.log)"
    ended=$running running=
}

start_long_run interrupted
end_run INT 130
wait_until nothing_left "$ended" "${devices[@]}"
if $can_throttle; then
    expect_json interrupted/results.json '.runs[0].fs.emulated
        | .preset == "magnetic" and .iops == 200 and .check_measured_bytes_per_s > 0'
fi

start_long_run killed
end_run KILL 137
wait_until nothing_left "$ended" "${devices[@]}"

# With its guardians killed too, the next lab tidies up.
start_long_run abandoned
mapfile -t guardians < <(pgrep -P "$running" -x cb-guardian)
kill -KILL "${guardians[@]}"
end_run KILL 137
image_is_gone() { [[ -z $(our_devices) ]]; }
wait_until image_is_gone
expect_status 0 "${lab[@]}" --mkfs ext2 "${confine[@]}" --range 100 --out next
wait_until nothing_left "$ended" "${devices[@]}"
