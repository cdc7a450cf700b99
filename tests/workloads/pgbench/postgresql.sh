# shellcheck shell=bash
# Source this after testing.sh. It skips the test where PostgreSQL is missing.

"$COLLATZBENCH" --workload pgbench --scale 1 --dry-run >out 2>err ||
    { grep -q "PostgreSQL is not available" err && skip "$(cat err)"; } || fail "$(cat err)"

brief=(--workload pgbench --scale 1 --duration 1)
export brief
