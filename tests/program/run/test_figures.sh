#!/usr/bin/env bash
# Figures that should agree do.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

engines=hailstone,lmdb
for engine in sqlite rocksdb gtm; do
    ! "$COLLATZBENCH" --engine $engine --dry-run >/dev/null 2>&1 || engines+=,$engine
done

measure --workload tpcb --scale 1 --duration 0.3 --buffers 4M --commit sync,async
expect_json out 'all(.runs[]; .written_bytes == .counters.database_bytes_written + .counters.journal_bytes_written)'
expect_json out '[.runs[].crash_loses] == ["nothing", "recent commits"]'
expect_json out '.runs[0] | [.spans[] | [.name, .timed]] ==
    [["create", false], ["loading", false], ["transactions", true], ["maintenance", false], ["close", false]]'
expect_json out '.runs[0] | ([.spans[] | .start_s, .end_s] | . == sort) and .spans[-1].end_s <= .system.duration_s and
    (.spans[2].end_s - .spans[2].start_s - .elapsed_s | fabs) < 1e-6 and
    (.spans[4].end_s - .spans[4].start_s - .close_s | fabs) < 1e-6'

# Each synced append dirties a whole page again, but writes only its own bytes.
if [[ -r /proc/self/io ]]; then
    measure --workload io --phases append-fsync+random-write --record-size 512 --appends 50 --file-size 64k
    expect_json out '.runs[0] | .payload_bytes == 50 * 512 + 2 * 65536 and .written_bytes == .payload_bytes'
fi

# A request is due at the start of its slot, and none when the time is up.
measure --workload tpcb --scale 1 --rate 2 --duration 1,1.25 --maintenance off
expect_json out '[.runs[] | .transactions + .unserved] == [2, 3]'
expect_json out 'all(.runs[]; any(.warnings[]; .code == "few-latencies"))'
expect_json out 'all(.runs[].metrics[] | select(.name == "rate"); .value <= 2 and .value > 1)'

# The estimate bounds what is on disk, with the padding of small synced commits.
within_estimate() {
    measure --dry-run "$@"
    mv out estimate
    mkdir kept
    measure --fs kept --keep "$@"
    local index=0 directory
    while read -r directory; do
        expect_json estimate ".cases[$index].disk_bytes >= $(du -sB1 "$directory" | cut -f1)"
        index=$((index + 1))
    done < <(jq -r '.runs[].kept[0]' out)
    rm -r kept
}
within_estimate --range 300 --engine "$engines" --commit sync
if "$COLLATZBENCH" --sync-io on --dry-run >/dev/null 2>&1; then
    within_estimate --range 1100 --workers 1 --sync-io on --commit sync --journal-switch 1M,256M --journal-keep on
fi

# tmpfs takes O_DIRECT, and buffers all the same.
if [[ $(stat -fc %T /dev/shm) == tmpfs && -w /dev/shm ]]; then
    measure --workload io --phases append --appends 10 --fs /dev/shm
    expect_json out '.runs[0] | (.phases | length) == 3 and any(.warnings[]; .code == "no-direct-io")'
    expect_refusal "no direct I/O" --workload io --phases append-direct --fs /dev/shm
fi
