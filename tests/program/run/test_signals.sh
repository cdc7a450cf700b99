#!/usr/bin/env bash
# Interrupts and kills: finished runs are saved, nothing is left, and --resume goes on.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
[[ -r /proc/self/io ]] || skip "the kernel does not count a process's I/O"
mkdir target
program=''
tidy_up() { [[ -z $program ]] || kill -9 -- "-$program" 2>/dev/null || true; }

# Whether the second trial has stored a megabyte or so, and so is well under way.
under_way() {
    [[ -e $1/results.json && $(descendants "$program" | wc -l) -ge 3 ]] &&
        (($(awk '/^wchar/ { sum += $2 } END { print sum + 0 }' \
            < <(descendants "$program" | sed 's|.*|/proc/&/io|' | xargs cat 2>/dev/null)) > 3000000))
}

# The run stands still while it is looked at, so that it cannot finish first on a slow machine.
stopped_under_way() {
    kill -STOP -- "-$program" 2>/dev/null || return 1
    under_way "$1" || ! kill -CONT -- "-$program"
}

# start DIRECTORY ARGUMENT...: a sweep of a short case and a longer one, stopped in the second.
start() {
    setsid "$COLLATZBENCH" --fs target --range 1000 --range 1M --workers 2 --buffers 96M \
        --journal-buffer 256k --no-plot --out "$@" >out 2>err &
    program=$!
    wait_until stopped_under_way "$1"
    mapfile -t family < <(descendants "$program")
}

# finish STATUS
finish() {
    local status=0 process
    kill -CONT -- "-$program" 2>/dev/null || true
    wait "$program" 2>/dev/null || status=$?
    program=''
    [[ $status == "$1" ]] || fail "ended with $status, not $1: $(cat err)"
    for process in "${family[@]}"; do
        wait_until gone "$process"
        ! awk -v creator="$process" '$5 == creator { found = 1 } END { exit !found }' /proc/sysvipc/shm ||
            fail "shared memory was left"
    done
}

right='.verified and .longest == 524 and .longest_start == 837799 and .highest == "56991483520"'

for signal in INT TERM; do
    start $signal
    kill -$signal "$program" "${family[@]}"
    finish 130
    expect_json $signal/results.json '[.runs[].status] == ["ok", "interrupted"] and
        (.runs[1] | .error != null and .reads_per_s == null and .verified == false)'
    expect_json $signal/results.json '.plan == {cases: ["range 1:1000", "range 1:1000000"], repeats: 1, finished: false}'
    expect_empty target
done

# Nothing was kept, so the interrupted trial starts again, and counts in full.
measure --resume INT
expect_json out "(.runs | length) == 2 and (.runs[1] | $right and .resumed == null and .reads_per_s > 0)"

expect_json out .plan.finished

start worker
kill -9 "${family[-1]}"
finish 1
expect_json worker/results.json '.runs[1] | .status == "failed" and (.error | length > 0)'
expect_empty target

start killed
expect_refusal "takes no --workers" --resume killed --workers 3
kill -9 "$program"
finish 137
before=$(jq .runs[0] killed/results.json)
(cd / && measure --resume "$scratch/killed")
expect_json out ".runs[0] == $before and (.runs[1] | $right and .resumed and .reads_per_s == null and .reads < 3168610)"
expect_empty target

# A long sweep rewrites results.json only now and then; the runs in between survive a kill too.
start lagging
kill -9 "$program"
finish 137
before=$(jq .runs[0].elapsed_s lagging/results.json)
rm lagging/results.json
printf '{"schema":1,"run":{"wor' >>lagging/progress.jsonl
measure --resume lagging
expect_json out ".runs[0].elapsed_s == $before and (.runs[1] | $right and .resumed)"
[[ ! -e lagging/progress.jsonl ]] || fail "progress.jsonl outlived the sweep"
expect_empty target

start kept --keep --journal nobefore
kill -INT "$program"
finish 130
measure --resume kept
expect_json out ".runs[1] | $right and .resumed"

# A path that is not UTF-8 comes back from plan.json byte for byte.
latin=$'caf\xe9'
mkdir -p "$latin/$latin"
(cd "$latin" && measure --fs "$latin" --range 10 --out ../latin)
rm latin/results.json
measure --resume latin
jq '.cases[0].fs = "caf?"' latin/plan.json >plan # as version 1.0 saved it
cp plan latin/plan.json && rm latin/results.json
measure --resume latin
expect_json out '.runs[0].longest == 19'

# A plan that names somebody else's directory costs them nothing.
mkdir theirs && touch theirs/resumable
measure --range 10 --out edited
jq --arg path "$scratch/theirs" '.current.directories = [$path]' edited/plan.json >plan
cp plan edited/plan.json && rm edited/results.json
measure --resume edited
[[ -e theirs/resumable ]] || fail "a foreign directory was removed"

jq '.schema = 2' plan >edited/plan.json
expect_refusal "newer version" --resume edited
head -n 3 plan >edited/plan.json
expect_refusal "plan.json:4:" --resume edited
expect_refusal "plan.json" --resume theirs
