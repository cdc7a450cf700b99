#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# What a run leaves: results where they belong, and nothing anywhere else.
# Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
small=(--range 2000 --buffers 4M)

# Names stay text, and files that are named like ours stay untouched.
awkward=$'-a b:c,d\'e"f`touch pwned`$(touch pwned)\n_^@{'
mkdir -- "$awkward" "=x"
echo precious >"=x/database"
ln -s database "=x/collatzbench-XXXXXX"
expect_status 0 "$COLLATZBENCH" --fs "$awkward" --fs =x "${small[@]}" --out "$awkward/out"
expect_json "./$awkward/out/results.json" '.runs[0].fs.path | endswith($name)' --arg name "$awkward"
for file in results.csv report.html {elapsed,reads,updates}.{svg,png,dat,gp}; do
    [[ -s ./$awkward/out/$file ]] || fail "no $file"
done
[[ -z $(find . -name pwned) ]] || fail "a directory's name was run as a command"
[[ $(ls -A =x) == $'collatzbench-XXXXXX\ndatabase' && $(<=x/database) == precious ]] || fail "the target changed"
expect_text err "[2/2]"

# Earlier results, and a user's own files, are never overwritten.
expect_status 2 "$COLLATZBENCH" "${small[@]}" --out "$awkward/out"
expect_text err "holds an earlier run"
mkdir mine && echo precious >mine/elapsed.png
expect_refusal "holds elapsed.png" "${small[@]}" --out mine

mkdir target journal
measure --fs target --journal-fs journal --fs-label 'my disk' "${small[@]}" --workers 1 --out first
[[ ! -s err ]] || fail "--quiet printed: $(cat err)"
expect_json out '. == $saved[0]' --slurpfile saved first/results.json
expect_json out '.schema == 1 and .machine.cpus >= 1 and (.command | startswith("collatzbench --json"))'
expect_json out '.runs[0] | .status == "ok" and .error == null and .repeat == 1 and .crash_safe and
    .fs.label == "my disk" and (.journal_fs.path | endswith("/journal")) and
    .database_bytes > 0 and .journal_bytes > 0 and .close_s > 0 and
    (.reads_per_s * .elapsed_s / .reads - 1 | fabs) < 0.001 and .latency_us.read.count > 0 and
    .samples[-1].starts == 2000 and .samples[-1].reads == .reads and
    [.milestones[].starts] == [100, 200, 500, 1000, 2000] and .milestones[3].reads == 3227 and
    any(.warnings[]; .code == "too-short") == (.elapsed_s + .close_s < 5)'
expect_empty target
expect_empty journal

measure --fs target "${small[@]}" --keep
expect_status 0 "$COLLATZBENCH" db get "$(jq -r '.runs[0].kept[0]' out)" 871 --numbers
expect_text out 178

expect_status 0 "$COLLATZBENCH" "${small[@]}" --markdown --no-plot
expect_text out "| "

# With stdout and stderr closed, their text goes nowhere, and the results are still saved.
status=0
"$COLLATZBENCH" "${small[@]}" --no-plot --out closed <&- >&- 2>&- || status=$?
((status == 1)) || fail "without a stdout the status was $status"
expect_json closed/results.json '.runs[0].verified'

# A time limit leaves one whole range, whose answer is right.
measure --range 1e9 --time-limit 0.2 --workers 3 --block 0 --buffers 16M
expect_json out '.runs[0] | .verified and .time_limited and .requested_last == 1e9 and .last < 1e9 and
    .reads - .updates == .last and .elapsed_s >= 0.2'
