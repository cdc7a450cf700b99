#!/usr/bin/env bash
# The writers workload: who writes how much, and the timeline.
# Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

odd="b_^@{'\"\$(touch hacked)"
mkdir a "$odd"
writers=("$COLLATZBENCH" --workload writers --total-size 2400k --json --quiet)

expect_status 0 "${writers[@]}" --fs a --fs "$odd" --workers 1,3 --spread alone,even,dynamic \
    --out result
# One process cannot be spread.
expect_json out '[.runs[].settings | "\(.spread) \(.workers)"] | sort ==
    ["alone 1", "alone 1", "alone 3", "alone 3", "dynamic 3", "even 3"]'
expect_json out 'all(.runs[]; .verified and ([.timeline[].bytes] | add == 2457600))'
# An even spread is even between the targets, though one has two of the three processes.
expect_json out '[.runs[] | select(.settings.spread == "even").timeline[].bytes] ==
    [614400, 1228800, 614400]'
# The steps fill each file's time, which lies within the run's.
# shellcheck disable=SC2016
expect_json out 'all(.runs[]; .elapsed_s as $all | all(.timeline[];
    (.open_s + .write_s + .fsync_s + .close_s - .total_s | fabs) < 1e-6 and
    .fsync_s > 0 and .start_s + .total_s <= $all + 1e-6))'

expect_text result/timeline.svg "fsync"
expect_text result/timeline.svg "1.17 MiB in"
expect_text result/timeline.svg "(touch hacked)"
[[ -z $(find . -name hacked) ]] || fail "a target's name ran as a command"
[[ -z $(find a "$odd" -mindepth 1) ]] || fail "files were left behind"

expect_status 2 "${writers[@]}" --workers 301
expect_text err "less than a record of 8 KiB for each process"
