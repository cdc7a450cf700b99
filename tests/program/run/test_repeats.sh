#!/usr/bin/env bash
# Repeats are interleaved, shuffled by the seed, and end when they should.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
small=(--range 100 --buffers 4M)
order='[.runs | sort_by(.sequence)[].case]'

measure "${small[@]}" --workers 1,2,3 --repeat 4 --warmup 1
expect_json out '[.runs[] | select(.case == 1) | [.repeat, .warmup]] == [[1, true], [1, null], [2, null], [3, null], [4, null]]'
expect_json out "$order | [range(0; 15; 3) as \$at | .[\$at:\$at + 3]] | all(sort == [0, 1, 2]) and (map(tostring) | unique | length) > 1"
first=$(jq -c "$order" out)
measure "${small[@]}" --workers 1,2,3 --repeat 4 --warmup 1 --seed 99
expect_json out "$order != $first"

measure "${small[@]}" --repeat auto --budget 0 --out unsettled
expect_json out '(.runs | length) == 1 and any(.warnings[]; .code == "unsettled")'
measure --resume unsettled
expect_json out '[.warnings[] | select(.code == "unsettled")] | length == 1'
measure "${small[@]}" --repeat auto --tolerance 100%
expect_json out '(.runs | length) >= 6 and all(.warnings[]?; .code != "unsettled")'

# A run that is made again on --resume takes neither the number nor the trace of another.
measure "${small[@]}" --workers 1,2 --trace --out gap
jq '.runs[0] += {status: "failed", error: "a test", verified: false}' out >gap/results.json
measure --resume gap
expect_json out '[.runs[] | [.status, .sequence]] == [["ok", 3], ["ok", 2]]'
