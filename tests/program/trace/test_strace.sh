#!/bin/bash
# A trace agrees with strace, call for call, and fio replays it.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

command -v fio >/dev/null || skip "needs fio"
strace -o /dev/null true || skip "needs strace, and the right to use it"

# Runs a command under strace, and prints "thread operation file offset length" for each call on a
# file that matches the pattern. It stops when a journal is removed: in a run, that is the end of
# closing, and all that follows is the self-check.
calls_of() {
    local pattern=$1
    shift
    rm -f strace.*
    expect_status 0 strace --seccomp-bpf -ff -ttt -y -s 0 -o strace \
        -e trace=/read,/write,/sync,/unlink -e signal=none "$@"
    grep -H . strace.* | sort -s -t: -k2,2n | awk -v pattern="$pattern" '
        /unlink.*\.journal"/ { closed = 1 }
        closed || !match($2, /<[^>]*>/) { next }
        {
            file = substr($2, RSTART + 1, RLENGTH - 2)
            sub(/.*\//, "", file)
            if (file !~ pattern) next
            split($1, origin, /[.:]/)
            call = substr($2, 1, index($2, "(") - 1)
            if (call ~ /^f(data)?sync$/) print origin[2], "sync", file, 0, 0
            else if (call ~ /^p(read|write)64$/)
                print origin[2], substr(call, 2, length(call) - 3), file, $5 + 0, $4 + 0
            else print origin[2], call, file
        }'
}

by_thread() { sort -s -k1,1n; }

calls_of '^(store\.hail|collatzbench-)' "$COLLATZBENCH" --range 1:40000 --workers 3 --block 500 \
    --buffers 1M --epoch-size 1M --trace --out result | by_thread >seen
awk -F, 'NR > 1 && $5 != "commit" { print $4, $5, $7, $8, $9 }' result/trace.csv | by_thread >traced
diff seen traced || fail "the trace and strace disagree"
for kind in read,database write,database sync,database write,journal sync,journal sync,directory; do
    expect_text result/trace.csv ",$kind,"
done
expect_text result/trace.csv ,eviction
echo "$(wc -l <traced) calls agree, from $(cut -d' ' -f1 traced | uniq | wc -l) threads"

expect_json result/results.json '.runs[0].trace | .lost_events == 0 and (.files | length) == 6'
expect_json result/trace.perfetto.json '[.traceEvents[] | select(.ph == "X")] | length == '"$(
    tail -n +2 result/trace.csv | wc -l)"

# fio makes the same calls in the same order, after the one byte that gives the database its size.
calls_of '^replay-' fio --name replay --ioengine psync --fadvise_hint=random \
    --read_iolog result/trace.fio |
    cut -d' ' -f2,4,5 | tail -n +2 >replayed
awk -F, '$5 != "commit" && $6 ~ /database|journal/ { print $5, $8, $9 }' result/trace.csv |
    diff - replayed || fail "fio made other calls"
