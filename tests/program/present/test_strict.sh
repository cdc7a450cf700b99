#!/bin/bash
# `compare` passes nothing off as unchanged, and with --strict says so in its exit code.
# Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/program/present/results.sh
. "$COLLATZBENCH_SOURCE/tests/program/present/results.sh"

# expect_codes PLAIN STRICT A B: the exit codes at a threshold of 10%, without and with --strict.
expect_codes() {
    expect_status "$1" "$COLLATZBENCH" compare "$3" "$4" --threshold 10 --markdown
    expect_status "$2" "$COLLATZBENCH" compare "$3" "$4" --threshold 10 --markdown --strict
}

steady=(10 10.1 10.2 10.3 10.4)
results before "${steady[@]}"
results again 10.35 10.05 10.25 10.15 10.45
results slower 20 20.1 20.2 20.3 20.4
expect_codes 0 0 before again
expect_text out 'no clear difference'
expect_codes 0 0 slower before
expect_codes 1 1 before slower
expect_status 1 "$COLLATZBENCH" compare before slower --strict

results noisy 12 15 30 45 60 -- '.runs[].warnings = [{code: "busy", message: "Others were busy."}]'
expect_codes 0 3 before noisy
expect_text out '| inconclusive |'
expect_text out 'In B. Warning: Others were busy.'
expect_text err 'a regression of 10% is not ruled out for 1 of 1 scores'
expect_status 0 "$COLLATZBENCH" compare before noisy --json
expect_json out '(.cases[0] | .verdict == "inconclusive" and .inconclusive and (.regression | not))
                 and .notes == {a: [], b: ["Warning: Others were busy."]}'

results borderline 11 11.1 11.2 11.3 11.4
expect_codes 0 3 before borderline
expect_text out '| inconclusive: slower |'
results once 10
expect_codes 0 3 before once
results flaky "${steady[@]}" 10 -- '.runs[5] += {status: "failed", error: "I/O error"}'
expect_codes 0 3 before flaky
expect_text out 'In B. Failed: I/O error'

two() { echo ".runs += (.runs | map($1))"; }
results types "${steady[@]}" -- "$(two '.fs.type = "ext4"')"
expect_codes 0 3 types before
expect_text out 'Missing from B, and so not compared: ext4.'
expect_codes 0 3 before types
results disks "${steady[@]}" -- "$(two '.fs.path = "/ssd"')"
expect_codes 0 3 disks before
expect_text out 'Missing from B, and so not compared: xfs hailstone /ssd.'
results broken "${steady[@]}" -- "$(two '.fs.type = "ext4" | .status = "failed"')"
expect_codes 0 3 broken types
expect_text out 'Without a score in A, and so not compared: ext4.'
results longer 10 -- '.runs[].last = 2000'
expect_codes 2 3 before longer

results halfway "${steady[@]}" -- '.runs[].case = 0 | .plan = {cases: ["xfs", "ext4"], repeats: 5}'
expect_codes 0 3 halfway halfway
expect_text out 'In A and B. Unfinished'

results safe "${steady[@]}" -- '.runs[].crash_loses = "nothing"'
results risky 1 1.01 1.02 1.03 1.04 -- '.runs[].crash_loses = "recent commits"'
expect_codes 0 0 safe risky
expect_text out '| faster | nothing in A, but recent commits in B |'
