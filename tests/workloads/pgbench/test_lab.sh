#!/usr/bin/env bash
# The cluster runs on the lab's mounts, and within the cap.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/pgbench/postgresql.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/pgbench/postgresql.sh"
lab=("$COLLATZBENCH" lab --mkfs ext4 --journal-mkfs ext4 --memory 64M --json --quiet --no-plot)
"${lab[@]}" --range 10 >out 2>err || skip "there is no lab or no cap here: $(cat err)"

# The bank, at 60 MB, leaves no room under the cap.
expect_status 0 "${lab[@]}" --workload pgbench --scale 4 --duration 1 --maintenance off
expect_json out '.runs[0] | .verified and .postgresql.shared_buffers == "32MB" and
    .memory.peak_bytes > 48 * 1048576 and .server.read_bytes > 0 and .journal_fs.path != .fs.path'
