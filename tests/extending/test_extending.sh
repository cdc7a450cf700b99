#!/usr/bin/env bash
# The program with two more files, added_workload.c and added_store.c, and no other change.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

COLLATZBENCH=$(dirname "$COLLATZBENCH")/tests/collatzbench-extended

for command in "run --help" "generate bash" "generate man"; do
    # shellcheck disable=SC2086 # the command is two words
    expect_status 0 "$COLLATZBENCH" $command
    for word in keys tally effort spool; do
        expect_text out $word
    done
done

expect_status 0 "$COLLATZBENCH" --workload key-tally --keys 20 --engine hailstone,spool --effort 0,20ms --out both
expect_text out "keys/s"
expect_text err "skipped --effort 0.02 where it means nothing to hailstone"
expect_json both/results.json '[.runs[] | [.engine, .verified, .stored, .settings.effort_s, (.settings | has("sync_io"))]] ==
    [["hailstone", true, 20, null, true], ["spool", true, 20, 0, false], ["spool", true, 20, 0.02, false]]'
! command -v gnuplot >/dev/null || [[ -s both/key-tally-scores.svg ]] || fail "no plot among: $(ls both)"

# The server's time and writes count, though it left its parent and worked through children.
expect_json both/results.json '.runs[0].server == null and
    (.runs[2] | .server.cpu_s > 0.35 and .system.own_cpu_s > 0.39 and .time_split_s.cpu < 0.2)'
[[ ! -r /proc/self/io ]] || expect_json both/results.json '.runs[2] | .server.written_bytes == 20480 and
    .written_bytes >= 20480 and .written_bytes < 21000'
