#!/usr/bin/env bash
# The two bank workloads on every engine, and the epochs in their results.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

bank=("$COLLATZBENCH" --scale 1 --duration 0.2 --json --quiet --no-plot)

for engine in hailstone lmdb sqlite rocksdb gtm; do
    if ! "${bank[@]}" --workload tpcb --engine $engine --dry-run >plan 2>&1; then
        expect_text plan install
        echo "skipped: $engine is not installed"
        continue
    fi
    expect_status 0 "${bank[@]}" --workload tpcb --engine $engine --commit sync
    expect_json out '.runs[0] | .verified and .transactions > 0 and
        .latency_us.transaction.count == .transactions and .samples[-1].operations == .transactions'
    expect_status 0 "${bank[@]}" --workload read-under-write --engine $engine
    expect_json out '.runs[0] | .verified and .requests > 0 and .updates > 0'
done

# The load is no part of the session, whose epochs are marked; the maintenance pass is timed.
expect_status 0 "$COLLATZBENCH" --workload tpcb --scale 1 --duration 1 --epoch 0.2 --rate 500 \
    --json --quiet --no-plot
expect_json out '.runs[0] | .session_counters.commits == .transactions and
    (.epochs | length > 0) and
    any(.metrics[]; .phase == "maintenance" and .value > 0)'

expect_status 0 "${bank[@]}" --workload read-under-write --write-rate 0
expect_json out '.runs[0] | .verified and .updates == 0 and .session_counters.puts == 0'

# A rate that cannot be kept up is said to be so.
expect_status 0 "${bank[@]}" --workload tpcb --rate 1e7 --commit sync --maintenance off
expect_json out '.runs[0] | .unserved > 1e6 and any(.warnings[]; .code == "rate")'
expect_status 2 "${bank[@]}" --workload tpcb --rate 1
expect_text err "--rate allows less than one transaction"
