#!/bin/bash
# `lab --power-cuts`: what must survive does, what must fail is caught, and nothing is left behind.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
PATH=$PATH:/usr/sbin:/sbin

mkdir images
lab=(lab --no-plot --image-dir images --range 100 --workers 2 --buffers 8M)
expect_refusal "--power-cuts" "${lab[@]}" --power-cuts many
expect_refusal "volatile, protected" "${lab[@]}" --power-cuts 1 --write-cache honest
expect_refusal "needs --power-cuts" "${lab[@]}" --write-cache lying
expect_refusal "--workload io uses none" lab --power-cuts 1 --workload io
expect_refusal "--journal-mkfs" "${lab[@]}" --power-cuts 1 --journal-fs .

((EUID == 0)) || skip "the rest needs root"
[[ -w /dev/loop-control ]] || skip "loop devices are not allowed"
"$COLLATZBENCH" "${lab[@]}" --mkfs ext4,xfs,btrfs --power-cuts 1 --dry-run >/dev/null 2>err || skip "$(<err)"
! grep -q 'Skipped\|without --dry-run' err || skip "$(<err)"

# cut_power NAME ARGUMENT...: the results are in NAME, and in the file `out`.
cut_power() { expect_status 0 "$COLLATZBENCH" "${lab[@]}" --json --out "$@"; }
all_are() { expect_json out "all(.runs[]; $1)"; }
survived='.crash_safe and (.safety | .verdict == "survived" and .failed_cuts == 0 and .cuts > 0)'
caught='(.crash_safe | not) and (.safety | .failed_cuts > 0 and (.verdict | test("corrupts|loses-commits")))'

cut_power defaults --mkfs ext4,xfs,btrfs --commit sync --power-cuts 8 --repeat 2
all_are "$survived and .safety.cuts == 8 and .safety.most_commits_lost == 0"
[[ ! -e defaults/cuts-1 ]] || fail "a recording without a failure was kept"

cut_power apart --mkfs xfs --journal-mkfs ext4 --sync-io --full-block-writes --power-cuts 12
all_are "$survived"

cut_power protected --mkfs ext4:nobarrier --commit sync --power-cuts 4 --write-cache protected
all_are "$survived and .safety.most_commits_lost == 0"

cut_power lying --mkfs ext4 --commit sync --power-cuts 4 --write-cache lying
all_are "$caught"

cut_power unsynced --mkfs ext4 --engine lmdb --commit async --power-cuts 20
all_are "$caught"

cut_power nobarrier --mkfs ext4:nobarrier,btrfs:nobarrier --commit sync --power-cuts 4
all_are "$caught"

# A failure replays, to the word.
read -r recording seed what < <(jq -r '.runs[0].safety.failures[0] | "\(.recording) \(.seed) \(.what)"' out)
expect_status 0 "$COLLATZBENCH" lab --replay "nobarrier/$recording" --seed "$seed"
expect_text out "$what"
expect_refusal "takes no --mkfs" lab --replay "nobarrier/$recording" --mkfs xfs
truncate -s 100k "nobarrier/$recording/disks.record"
expect_refusal "disks.record" lab --replay "nobarrier/$recording"

for engine in lmdb sqlite rocksdb gtm; do
    "$COLLATZBENCH" --engine "$engine" --range 10 --dry-run &>/dev/null || continue
    cut_power "$engine" --mkfs ext4 --engine "$engine" --commit sync --power-cuts 2
    all_are "$survived"
done

# All processes of the lab, its guardian and its disks' servers too, inherit this variable.
processes() { grep -lsaF "LAB_UNDER_TEST=$scratch" /proc/[0-9]*/environ | cut -d/ -f3; }
running=
tidy_up() { [[ -z $running ]] || kill -KILL "$running" 2>/dev/null || true; }
is_writing() { compgen -G "/proc/$running/root/run/collatzbench/lab/cut/ext4/database/*" >/dev/null; }
is_cutting() { ! is_writing; }
note_devices() { mapfile -t devices < <(find "/proc/$running/fd" -lname '*/loop1???' -printf '%l\n'); }
nothing_left() {
    local device
    [[ -z $(processes) && -z $(ls -A images) ]] || return 1
    for device in "${devices[@]##*/}"; do
        # The name may be another lab's by now.
        [[ -e /sys/block/$device/loop || ! -e /sys/block/$device ]] || return 1
    done
}

# end_run SIGNAL STATUS CONDITION
end_run() {
    local status=0
    LAB_UNDER_TEST=$scratch "$COLLATZBENCH" "${lab[@]}" --mkfs ext4 --commit sync --power-cuts 10k \
        --out "$1-$3" &>long.log &
    running=$!
    wait_until is_writing
    note_devices
    wait_until "$3"
    kill "-$1" "$running"
    wait "$running" 2>/dev/null || status=$?
    running=
    ((status == $2)) || fail "after $1 the status was $status: $(cat long.log)"
    wait_until nothing_left
}

end_run INT 130 true
end_run KILL 137 true
end_run KILL 137 is_cutting
