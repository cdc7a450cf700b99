#!/usr/bin/env bash
# Both engines give the answers of an independent program, with one worker and with many.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

rows=0
while read -r first last longest start highest reads updates key_bytes value_bytes; do
    [[ $first != first ]] || continue
    ((last - first < 1000000)) || continue
    workers=1,2,4,64
    ((last - first < 100000)) || workers=1
    measure --range "$first:$last" --engine hailstone,lmdb --workers $workers --block 100 --buffers 64M
    expect_json out "(.runs | length) == 2 * ([$workers] | length) and all(.runs[];
        .verified and .first == $first and .last == $last and .longest == $longest and
        .longest_start == $start and .highest == \"$highest\" and
        .reads - .updates == $last - $first + 1 and .updates >= $updates)"
    expect_json out "all(.runs[] | select(.settings.workers == 1); .reads == $reads and
        .updates == $updates and .key_bytes == $key_bytes and .value_bytes == $value_bytes)"
    rows=$((rows + 1))
done <"$COLLATZBENCH_SOURCE/tests/workloads/collatz/answers.tsv"
((rows == 10)) || fail "only $rows rows were run"

measure --range 1M --workers 2,4,64 --block 0
expect_json out 'all(.runs[]; .longest == 524 and .longest_start == 837799 and .highest == "56991483520")'

# More workers than LMDB has reader slots by default.
measure --range 10k --engine hailstone,lmdb --workers 200 --block 10
expect_json out 'all(.runs[]; .verified and .longest == 261)'

# The last start that fits in 64 bits; JSON's integers end before it.
measure --range 18446744073709551614:18446744073709551615 --workers 2 --block 1
expect_json out '.runs[0] | .verified and .last == "18446744073709551615" and .reads - .updates == 2'
