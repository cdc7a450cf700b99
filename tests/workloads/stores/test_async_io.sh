#!/usr/bin/env bash
# The settings for a database beyond its pool reach their engines, and the answers stay right.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

run() { expect_status 0 "$COLLATZBENCH" --json --no-plot --buffers 1M "$@"; }
holds() { jq -e "$1" out >/dev/null || fail "not so: $1"; }

run --range 1:100k --async-io off,on --journal-compression none,lz4
holds '[.runs[].verified] == [true, true, true, true]'
holds 'all(.runs[]; .settings.async_io
           == (.counters.batches_by_io_uring + .counters.batches_by_threads > 0))'
holds '[.runs[] | {(.settings.journal_compression): .journal_bytes}] | add | .lz4 < 0.75 * .none'

"$COLLATZBENCH" --engine gtm --range 1:10 --dry-run >/dev/null 2>&1 || exit 0
for switch in off on; do
    expect_status 0 strace -f -o "$switch" -e trace=io_submit \
        "$COLLATZBENCH" --no-plot --engine gtm --range 1:2k --workers 1 --async-io "$switch"
done
expect_text on 'io_submit('
! grep -q 'io_submit(' off || fail "GT.M wrote asynchronously with --async-io off"
