#!/usr/bin/env bash
# A run sets the server up as asked, reports what it did, and leaves nothing, wherever it is.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/pgbench/postgresql.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/pgbench/postgresql.sh"

COLLATZBENCH_POSTGRESQL=$scratch expect_refusal "which has no postgres" "${brief[@]}"
expect_refusal "--engine is not an option of --workload pgbench" "${brief[@]}" --engine lmdb
expect_refusal "the least is 32M" "${brief[@]}" --epoch-size 1M
expect_refusal "less than one transaction" "${brief[@]}" --rate 0.5
expect_refusal "lower --buffers" "${brief[@]}" --buffers 64M --memory 70M

# $scratch is closed to other users. The path is also too long for a socket, and unfit for a shell.
target=$'-a b:c,d\'e"f`g`$(h)\ni/'$(printf '%0200d' 0)
mkdir -p -- "$target" "$target-journal"
measure "${brief[@]}" --fs="$target" --journal-fs="$target-journal" --clients 3 --epoch 0.3 --buffers 2M
expect_empty "$target"
expect_empty "$target-journal"
expect_json out '.runs[0] | .verified and .engine == "postgresql" and .crash_loses == "nothing" and
    .settings.commit == "sync" and .journal_fs != null and .close_s > 0 and .database_bytes > 1e7'
expect_json out '.runs[0].postgresql | .listen_addresses == "" and .synchronous_commit == "on" and
    .fsync == "on" and .full_page_writes == "on" and .wal_sync_method == "fdatasync"'
expect_json out '.runs[0] | .transactions > 0 and .transactions == .samples[-1].operations and
    .transactions == .latency_us.transaction.count and .samples[-1].t_s == .elapsed_s and
    ([.samples[].max_us] | max) == .latency_us.transaction.max'
expect_json out '.runs[0] | [.metrics[] | select(.rank and .value > 0) | .name] == ["rate", "p99", "VACUUM"]'
expect_json out '.runs[0] | (.epochs | length > 0) and any(.warnings[]; .code == "epochs-at-once") and
    .session_counters.journal_bytes > 100 * .transactions and .counters.blocks_written_by_epoch > 0 and
    .counters.blocks_written_by_client > 0'
[[ ! -r /proc/self/io ]] ||
    expect_json out '.runs[0] | .server.written_bytes > 100 * .transactions and
        .written_bytes > .server.written_bytes and .server.cpu_s > 0 and .system.own_cpu_s > .server.cpu_s'

# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"
as_user mkdir data journal
expect_status 0 as_user ./collatzbench --json --quiet --no-plot "${brief[@]}" --fs data --keep \
    --journal-fs journal --script read-under-write --rate 50 --write-rate 100 --commit async \
    --buffers 16M --sync-io on --epoch 45 --epoch-size 64M --epoch-writes at-once \
    --background-delay 50ms --background-pages 7 --background-multiplier 3.5 --maintenance off
expect_json ../out '.runs[0].postgresql | [.synchronous_commit, .shared_buffers, .wal_sync_method,
    .checkpoint_timeout, .max_wal_size, .checkpoint_completion_target, .bgwriter_delay,
    .bgwriter_lru_maxpages, .bgwriter_lru_multiplier] ==
    ["off", "16MB", "open_datasync", "45s", "64MB", "0", "50ms", "7", "3.5"]'
expect_json ../out '.runs[0] | .verified and .crash_loses == "recent commits" and
    .requests > 0 and .requests < 100 and .transactions > 0 and .transactions < 200 and
    [.metrics[] | select(.rank) | .phase] == ["request latency"]'
wal=(data/*/cluster/data/pg_wal/0*)
[[ $(realpath "${wal[0]}") == "$(realpath journal)"/* ]] || fail "the kept WAL is at ${wal[0]}"
