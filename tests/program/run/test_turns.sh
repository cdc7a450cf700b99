#!/usr/bin/env bash
# Commit-bound cases take short turns, and the others do not. A sweep says how long it will take.
# Also runs under the sanitizers
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
mkdir target
commits=(--workload commit --buffers 32M --fs target)
bank=(--workload tpcb --scale 1 --maintenance off --buffers 32M --fs target)
pair=(--commit sync --clients '1,2')

# Each run has its whole --duration, on clocks that stand still while it rests.
measure "${commits[@]}" --duration 0.4 "${pair[@]}"
# shellcheck disable=SC2016
expect_json out '[.runs[] | select(.turns)] | length == 2 and all(.verified and .elapsed_s >= 0.4 and
    (.turns | length) == .turn_count and
    (.elapsed_s as $s | .spans[] | select(.timed) | .end_s - .start_s - $s | fabs) < 0.001 and
    .samples[-1].operations == .transactions)'
expect_json out 'all(.runs[].warnings[]; .code != "wrote-out-of-turn")'

measure --range 300 --commit sync --workers 1,3 --buffers 8M --fs target
expect_json out 'all(.runs[]; .turn_count >= 1 and .turns == null and .longest == 127 and
    .milestones[-1].t_s <= .elapsed_s)'
expect_empty target

takers() {
    measure --dry-run "${bank[@]}" --duration 0.5 "${@:2}"
    expect_json out "[.cases[] | select(.takes_turns)] | length == $1"
}
takers 2 "${pair[@]}"
takers 0 --commit sync
takers 2 --commit sync,async --clients 1,2
takers 2 "${pair[@]}" --scale 5 # of four: the larger bank outgrows the pool
for unsound in --turns=off --rate=100 --epoch=1s --background-writer=on --trace; do
    takers 0 "${pair[@]}" "$unsound"
done

measure --dry-run "${bank[@]}" --duration 100 --rate 10 --clients 1,2 --repeat 3
expect_json out '.estimated_s >= 600 and .estimated_s < 620'
expect_status 0 "$COLLATZBENCH" --dry-run "${bank[@]}" --duration 100 --rate 10 --clients 1,2 --repeat 3
expect_text out 'Time: about 10m'

# Ctrl-C ends every open case, and --resume clears up after a kill of them all.
both_open() { [[ $(find target -name '*.journal' | cut -d/ -f2 | sort -u | wc -l) == 2 ]]; }
"$COLLATZBENCH" "${commits[@]}" "${pair[@]}" --duration 3 --no-plot --out stopped &>log &
wait_until both_open
kill -TERM $!
status=0
wait $! || status=$?
((status == 130)) || fail "ended with $status: $(cat log)"
expect_empty target

"$COLLATZBENCH" "${commits[@]}" "${pair[@]}" --duration 0.5 --no-plot --out killed &>log &
wait_until both_open
kill -KILL $!
wait $! || true
measure --resume killed
expect_json out '[.runs[] | .status] == ["ok", "ok"]'
expect_empty target
