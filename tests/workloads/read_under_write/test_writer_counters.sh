#!/usr/bin/env bash
# The counters of who wrote the dirty blocks add up to the blocks that strace sees written.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/bank/long_enough.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/bank/long_enough.sh"

block_bytes=4096
header_bytes=32768

all_had_work='.runs[0].session_counters | .blocks_written_by_epoch > 0 and
    .blocks_written_by_background > 0 and .blocks_written_by_client > 0 and
    .background_rounds_stopped > 0 and .epochs_timed > 0 and .buffers_allocated > 0'

traced() {
    rm -f trace.*
    strace -ff -y -s0 -o trace -e write,writev,pwrite64,pwritev,pwritev2 "$@"
}

for whole_blocks in off on; do
    # A small pool, and a background writer that cannot keep up, give all three work to do.
    long_enough 1 "$all_had_work" traced \
        "$COLLATZBENCH" --workload read-under-write --scale 1 --buffers 1M --block-size $block_bytes \
        --write-rate 3000 --epoch 0.3 --background-writer on --background-delay 20ms \
        --background-pages 5 --full-block-writes $whole_blocks --json --quiet --no-plot

    # A line ends with ", OFFSET) = BYTES". The last block of a write may be partial.
    seen=$(cat trace.* | grep -F '/store.hail>' | sed -E 's/.*, ([0-9]+)\) += ([0-9]+)$/\1 \2/' |
        awk -v block=$block_bytes -v header=$header_bytes \
            '$1 >= header { blocks += int(($2 + block - 1) / block) } END { print blocks }')
    echo "full block writes $whole_blocks: strace saw $seen blocks"
    jq -c '.runs[0].counters | with_entries(select(.key | startswith("blocks_written")))' out
    expect_json out ".runs[0].counters | .blocks_written == $seen and $seen ==
        .blocks_written_by_epoch + .blocks_written_by_background + .blocks_written_by_client"
done
