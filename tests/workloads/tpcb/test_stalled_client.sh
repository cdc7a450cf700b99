#!/usr/bin/env bash
# A client that is stopped for 2 s, at a fixed rate, shows in the percentiles.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

# LMDB loads without sleeping, though it may wait for the disk. So a client that has waited often,
# and is asleep, is past the load.
"$COLLATZBENCH" --workload tpcb --engine lmdb --scale 1 --clients 1 --rate 1000 --duration 3 \
    --json --quiet --no-plot >result.json &
program=$!

client_is_at_work() {
    client=$program
    while child=$(pgrep --newest --parent "$client"); do
        client=$child
    done
    ((client != program)) &&
        awk '/^State/ { state = $2 } /^voluntary_ctxt/ { exit state != "S" || $2 < 100 }' \
            "/proc/$client/status" 2>/dev/null
}
wait_until client_is_at_work
kill -STOP "$client"
sleep 2
kill -CONT "$client"
wait "$program"

# However late the stop came, two fifths of the transactions fell due meanwhile. Timed from their
# real start, all but one would have been quick.
expect_json result.json '.runs[0] | .verified and (.latency_us.transaction |
    .count >= 2990 and .p90 > 1.3e6 and .max > 1.95e6)'
jq -c '.runs[0].latency_us' result.json
