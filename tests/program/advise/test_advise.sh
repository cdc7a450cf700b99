#!/usr/bin/env bash
# advise finds the faster target, passes over one that is at risk, and leaves an ordinary result.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
shim=$(dirname "$COLLATZBENCH")/tests/libshim_slow_directory.so
mkdir fast slow
memory=$(mktemp -d /dev/shm/collatzbench-test-XXXXXX)
tidy_up() { rm -rf "$memory"; }

expect_refusal 'missing' advise --fs missing
expect_refusal '--budget' advise --budget 1s
expect_refusal 'needs --mkfs' advise --throttle ssd
expect_refusal 'given twice' advise --fs fast --fs fast
expect_refusal 'unknown option' advise --range 100

expect_status 3 "$COLLATZBENCH" advise --fs "$memory" --budget 5s --no-plot --out none
expect_text out 'No target can be recommended.'
expect_text out 'kept in memory'
expect_text out 'append + fdatasync'
expect_json none/results.json '.advice | .fs == null and .tied == []'
expect_refusal 'made by advise' --resume none

measure --fs fast --range 100 --buffers 1M
[[ $(jq -r '.runs[0].safety.verdict' out) == untested ]] || skip "the scratch directory is at risk"

# Twenty times slower is far beyond any noise.
expect_status 0 env LD_PRELOAD="$shim" SLOW_DIRECTORY="$PWD/slow/" SLOW_PERCENT=2000 "$COLLATZBENCH" advise \
    --fs slow --fs "$memory" --fs fast --journal-fs "$memory" --budget 10s --json --no-plot --out result
expect_json out '.advice | .fs == "fast" and (.settings | type) == "object" and
    (.rejected | length) == 2 and any(.factors[]; .factor == "fs" and .to == "slow" and .ratio.value < 0.5)'
expect_json out '.advice.sync_costs | map(select(.method == "fdatasync" and .p99_us >= .p50_us)) | length == 4'
expect_json out '.advice.reasons[0] | test("^A commit waited for storage .* on fast.* on slow")'
expect_json out 'all(.runs[]; .verified and .journal_fs == null) and .plan.finished'
expect_empty fast
expect_empty slow
expect_empty "$memory"
expect_status 0 "$COLLATZBENCH" report result --no-plot
expect_text result/report.html 'Use fast'

# The command that it gives is one that runs.
command=$(jq -r .advice.command result/results.json)
eval "expect_status 0 \"\$COLLATZBENCH\" ${command#collatzbench } --dry-run"
