#!/usr/bin/env bash
# The two bank workloads on every engine, and the epochs in their results.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/bank/long_enough.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/bank/long_enough.sh"

bank=("$COLLATZBENCH" --scale 1 --json --quiet --no-plot)

for engine in hailstone lmdb sqlite rocksdb gtm; do
    if ! "${bank[@]}" --workload tpcb --engine $engine --dry-run >plan 2>&1; then
        expect_text plan install
        echo "skipped: $engine is not installed"
        continue
    fi
    long_enough 0.2 '.runs[0].transactions > 0' "${bank[@]}" --workload tpcb --engine $engine \
        --commit sync
    expect_json out '.runs[0] | .verified and
        .latency_us.transaction.count == .transactions and .samples[-1].operations == .transactions'
    long_enough 0.2 '.runs[0] | .requests > 0 and .updates > 0' \
        "${bank[@]}" --workload read-under-write --engine $engine
    expect_json out '.runs[0].verified'
done

# The load is no part of the session, whose epochs are marked; the maintenance pass is timed.
long_enough 1 '.runs[0].epochs | length > 0' "${bank[@]}" --workload tpcb --epoch 0.2 --rate 500
expect_json out '.runs[0] | .session_counters.commits == .transactions and
    any(.metrics[]; .phase == "maintenance" and .value > 0)'

expect_status 0 "${bank[@]}" --workload read-under-write --duration 0.2 --write-rate 0
expect_json out '.runs[0] | .verified and .updates == 0 and .session_counters.puts == 0'

# A rate that cannot be kept up is said to be so.
expect_status 0 "${bank[@]}" --workload tpcb --duration 0.2 --rate 1e7 --commit sync \
    --maintenance off
expect_json out '.runs[0] | .unserved > 1e6 and any(.warnings[]; .code == "rate")'
expect_status 2 "${bank[@]}" --workload tpcb --duration 0.2 --rate 1
expect_text err "--rate allows less than one transaction"
