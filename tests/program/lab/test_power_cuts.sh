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

# expect_cuts NAME FILTER ARGUMENT...: the filter must hold for every run. A recording mostly waits,
# so three go on at once.
expect_cuts() {
    while (($(jobs -rp | wc -l) >= 3)); do sleep 0.05; done
    if ! "$COLLATZBENCH" "${lab[@]}" --out "$1" "${@:3}" &>"$1.log" ||
        ! jq -e "all(.runs[]; $2)" "$1/results.json" >/dev/null; then
        cat "$1.log" >>wrong
    fi &
}
survived='.crash_safe and (.safety | .verdict == "survived" and .failed_cuts == 0 and .cuts > 0)'
whole="$survived and .safety.most_commits_lost == 0"
caught='(.crash_safe | not) and (.safety | .failed_cuts > 0 and (.verdict | test("corrupts|loses-commits")))'

expect_cuts defaults "$whole and .safety.cuts == 8" --mkfs ext4,xfs,btrfs --commit sync --power-cuts 8 --repeat 2
expect_cuts apart "$survived" --mkfs xfs --journal-mkfs ext4 --sync-io --full-block-writes --power-cuts 12
expect_cuts unsynced "$caught" --mkfs ext4 --engine lmdb --commit async --power-cuts 20
expect_cuts nobarrier "$caught" --mkfs ext4:nobarrier,btrfs:nobarrier --commit sync --power-cuts 8
expect_cuts lying "$caught" --mkfs ext4 --commit sync --power-cuts 8 --write-cache lying
expect_cuts protected "$whole" --mkfs ext4:nobarrier --commit sync --power-cuts 4 --write-cache protected
for engine in gtm sqlite rocksdb; do
    "$COLLATZBENCH" --engine "$engine" --range 10 --dry-run &>/dev/null || continue
    expect_cuts "$engine" "$whole" --mkfs ext4 --engine "$engine" --commit sync --power-cuts 2
done
wait
[[ ! -e wrong ]] || fail "$(<wrong)"
[[ ! -e defaults/cuts-1 ]] || fail "a recording without a failure was kept"

# A failure replays, to the word.
read -r recording seed what < <(jq -r '.runs[0].safety.failures[0] | "\(.recording) \(.seed) \(.what)"' \
    nobarrier/results.json)
expect_status 0 "$COLLATZBENCH" lab --replay "nobarrier/$recording" --seed "$seed"
expect_text out "$what"
expect_transcript docs/safety.md "Writes that were not yet safe" out "^(hailstone|Commits|Writes)"
expect_refusal "takes no --mkfs" lab --replay "nobarrier/$recording" --mkfs xfs
truncate -s 100k "nobarrier/$recording/disks.record"
expect_refusal "disks.record" lab --replay "nobarrier/$recording"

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

# end_run STATUS CONDITION COMMAND: once the condition holds, the command strikes.
end_run() {
    local status=0
    LAB_UNDER_TEST=$scratch "$COLLATZBENCH" "${lab[@]}" --mkfs ext4 --commit sync --power-cuts 10k \
        --out "$2-$3" &>long.log &
    running=$!
    wait_until is_writing
    note_devices
    wait_until "$2"
    "$3"
    wait "$running" 2>/dev/null || status=$?
    running=
    ((status == $1)) || fail "after $3 the status was $status: $(cat long.log)"
    wait_until nothing_left
}
interrupt() { kill -INT "$running"; }
kill_lab() { kill -KILL "$running"; }
kill_disk() { kill -KILL "$(pgrep -P "$running" -x cb-disk)"; }

end_run 130 is_writing interrupt
end_run 137 is_writing kill_lab
end_run 137 is_cutting kill_lab

# A disk that dies is the lab's failure, and says nothing of the case, which is still timed.
end_run 1 is_writing kill_disk
expect_text long.log "could not be made"
expect_json is_writing-kill_disk/results.json '.runs[0] | .verified and .safety.verdict == "untested"'
