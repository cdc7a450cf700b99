#!/bin/bash
# --dirty-bytes, against an imitation of /proc/sys/vm only, and --memory, from the command line.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

run=("$COLLATZBENCH" --no-plot --workers 2)

export COLLATZBENCH_VM_DIRECTORY=$scratch/vm
mkdir vm
echo 20 >vm/dirty_ratio
echo 10 >vm/dirty_background_ratio
echo 0 >vm/dirty_bytes
echo 0 >vm/dirty_background_bytes
limit_is() { [[ $(<vm/dirty_bytes) == "$1" ]]; }
is_restored() { limit_is 0 && [[ ! -e vm/dirty-limits ]]; }

expect_status 2 "${run[@]}" --range 100 --dirty-bytes 64M
expect_text err --allow-system-changes

expect_status 0 "${run[@]}" --range 100 --dirty-bytes 0,64M --allow-system-changes --out swept
expect_json swept/results.json '[.runs[].settings.dirty_bytes] == [null, 67108864]'
is_restored || fail "the limits were not restored"

running=
tidy_up() { [[ -z $running ]] || kill -KILL "$running" 2>/dev/null || true; }
for signal in TERM KILL; do
    "${run[@]}" --range 1M --commit sync --dirty-bytes 64M --allow-system-changes &>log &
    running=$!
    wait_until limit_is 67108864
    kill "-$signal" "$running"
    wait "$running" 2>/dev/null || true
    running=
    wait_until is_restored
done

# Either the cap works, or it is refused before any work.
if "${run[@]}" --range 1000 --memory 64M --out capped >out 2>err; then
    expect_json capped/results.json '.runs[0] | .memory.limit_bytes == 67108864
        and .settings.buffers_bytes == 33554432 and (.memory.peak_bytes // 1) > 0
        and ([.warnings[].code] | index("cached"))'
else
    expect_text err "a cap needs"
    [[ ! -e capped ]] || fail "work began before the refusal"
fi
