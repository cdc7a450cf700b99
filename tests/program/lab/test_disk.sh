#!/bin/bash
# The lab on modelled disks: they are recorded, and however it ends nothing hangs or is left.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

lab=("$COLLATZBENCH" lab --no-plot --workers 2 --buffers 8M --image-size 400M --image-dir .)

expect_refusal "--disk: 'floppy' is no disk" "${lab[@]:1}" --disk floppy
expect_refusal "'rpm=9': it must be" "${lab[@]:1}" --mkfs xfs@disk=magnetic+rpm=9
expect_refusal "more than one disk" "${lab[@]:1}" --mkfs xfs@disk=none@disk=magnetic

((EUID == 0)) || skip "the rest needs root"
[[ -w /dev/loop-control ]] || skip "loop devices are not allowed"
"${lab[@]}" --mkfs ext4 --disk magnetic --range 10 --dry-run >out 2>err || skip "$(cat err)"
! grep -q "without --dry-run" err || skip "$(cat err)"

expect_status 0 "${lab[@]}" --mkfs 'ext4,ext4@disk=none,ext4 @ Disk = Magnetic + RPM=15k' \
    --disk magnetic --range 500 --out three
expect_json three/results.json '.runs | all(.verified) and
    (map(.fs.emulated.disk.rpm) | sort == [null, 7200, 15000])'
expect_json three/results.json '.runs | map(select(.fs.label == "ext4"))[0].fs
    | .emulated.disk.span_bytes == .lab.image_bytes and .block_device.write_cache == "write back"'

# A slow machine can only lower the rate. A journal's sync waits for the platter to come round.
expect_status 0 "${lab[@]}" --mkfs ext4 --disk magnetic+rpm=3600 --sector-size 4k --workload tpcb \
    --workers 1 --scale 1 --commit sync --maintenance off --duration 0.5s --out slow
expect_json slow/results.json '.runs[0] | .verified and .fs.block_device.sector_bytes == 4096
    and (.metrics | map(select(.name == "rate"))[0].value | . > 0 and . < 70)'

running=
tidy_up() { [[ -z $running ]] || kill -KILL "$running" 2>/dev/null || true; }
has_journal() {
    compgen -G "/proc/$running/root/run/collatzbench/lab/journal-*/collatzbench*/*" >/dev/null
}

# start_long_run TYPE: sets $running, $servers and $devices. The second server is forked while the
# first one's filesystem is mounted.
start_long_run() {
    rm -rf long
    "${lab[@]}" --mkfs "$1" --journal-mkfs "$1" --disk magnetic --workload tpcb --scale 1 \
        --commit sync --duration 1m --out long >long.log 2>&1 &
    running=$!
    wait_until has_journal
    mapfile -t servers < <(pgrep -P "$running" -x cb-disk)
    mapfile -t devices < <(grep ' /run/collatzbench/lab/' "/proc/$running/mounts" | grep -o 'loop[0-9]\+')
    ((${#servers[@]} == 2 && ${#devices[@]} == 2)) || fail "expected two disks: $(cat long.log)"
    # The kernel numbers every attachment anew, so this tells our devices from later namesakes.
    mapfile -t attachments < <(for device in "${devices[@]}"; do cat "/sys/block/$device/diskseq"; done)
}

nothing_left() {
    local i
    for i in 0 1; do
        [[ $(ps -o stat= -p "${servers[i]}") != [^Z]* ]] || return 1
        [[ $(cat "/sys/block/${devices[i]}/diskseq" 2>/dev/null) != "${attachments[i]}" ]] || return 1
        [[ -e /sys/block/${devices[i]}/loop || ! -e /sys/block/${devices[i]} ]] || return 1
    done
}

has_ended() { [[ $(ps -o stat= -p "$running") != [^Z]* ]]; }

# expect_end STATUS
expect_end() {
    local status=0
    wait_until has_ended
    wait "$running" 2>/dev/null || status=$?
    running=
    ((status == $1)) || fail "the status was $status, not $1: $(cat long.log)"
    wait_until nothing_left
}

for type in ${FILESYSTEMS:-ext4}; do
    start_long_run "$type"
    kill -INT "$running"
    expect_end 130

    start_long_run "$type"
    kill -KILL "$running"
    expect_end 137

    start_long_run "$type"
    kill -KILL "${servers[@]}"
    expect_end 1

    start_long_run "$type"
    kill -KILL "$running" "${servers[@]}"
    expect_end 137
done
