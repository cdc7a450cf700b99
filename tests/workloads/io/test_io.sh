#!/usr/bin/env bash
# The io workload: what each phase asks of the kernel, and its traps.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

io=("$COLLATZBENCH" --workload io --file-size 256k --appends 5 --json --quiet --no-plot)

# traced OPTION...: leaves the calls on the workload's files in `calls`.
traced() {
    expect_status 0 strace -f -y -s0 -o trace \
        -e openat,pread64,pwrite64,fsync,fdatasync,fallocate,fadvise64 "${io[@]}" "$@"
    grep -E '/(data|append-[a-z]+)-0' trace | sed -E 's/^[0-9]+ +//' >calls
}

# The calls in order, with each run of equal ones counted: "openat 1 pwrite64 32 ...".
summary() {
    cut -d'(' -f1 calls | uniq -c | awk '{ printf "%s %s ", $2, $1 }'
}

expect_status 0 "${io[@]}" --phases write --compressibility 75 --keep
percent_left=$(($(gzip -c collatzbench-*/data-0 | wc -c) / 2621))
((percent_left >= 25 && percent_left <= 30)) || fail "gzip left $percent_left% of the file, and not a quarter"
rm -r collatzbench-*

offsets() {
    sed -nE "s/^$1\\(.*, ([0-9]+)\\) += .*/\\1/p" calls
}

# Every phase moves the bytes that it should, and has every score.
expect_status 0 "${io[@]}" --workers 2
expect_json out '.runs[0] | .verified and ([.phases[:7][].bytes] | unique == [524288])
    and ([.phases[7:][].bytes] | unique == [81920])'
expect_json out '[.runs[0].metrics[] | select(.phase == "random write").name] == ["throughput",
    "rate", "median latency", "p99 latency", "worst latency", "flush", "CPU", "I/O wait"]'

# The flush is inside the time.
# shellcheck disable=SC2016
expect_json out '.runs[0] | (.metrics[] | select(.phase == "write" and .name == "flush").value) as
    $flush_us | .phases[0].elapsed_s * 1e6 >= $flush_us'

# Reads start cold, and only the reread warm. A tmpfs cannot, and then the run says so.
expect_json out '.runs[0] | any(.warnings[]; .code == "reads-not-cold") or
    ([.phases[1:7][].processes[0].cached_bytes] == [0, 0, 262144, 0, 0, 0])'

# A file that is only read is written in full, flushed and evicted first, preallocated or not.
traced --phases read --preallocate on
[[ $(summary) == "openat 1 pwrite64 32 fsync 1 fadvise64 1 openat 1 pread64 32 " ]] ||
    fail "read made these calls: $(summary)"
traced --phases write --preallocate on
[[ $(summary) == "openat 1 fallocate 1 fsync 1 openat 1 pwrite64 32 fsync "* ]] ||
    fail "write made these calls: $(summary)"

# Each kind of append syncs by its own method.
for method in fsync fdatasync; do
    traced --phases "append-$method"
    [[ $(summary) == *"$(printf "pwrite64 1 $method 1 %.0s" 1 2 3 4)pwrite64 1 $method"* ]] ||
        fail "append-$method made these calls: $(summary)"
done
traced --phases append-dsync
expect_text calls O_DSYNC
[[ $(summary) == *"pwrite64 5 "* ]] || fail "append-dsync made these calls: $(summary)"

# Random phases visit each record once. The seed repeats their order, and each has its own.
traced --phases random-read --seed 5
expect_json out '.runs[0].settings.seed == 5'
offsets pread64 >first
[[ $(sort -n first) == $(seq 0 8192 253952) ]] || fail "random read missed a record"
! sort -nC first || fail "random read went in order"
traced --phases random-read --seed 5
offsets pread64 | cmp -s first - || fail "one seed gave two orders"
traced --phases random-read --seed 6
! offsets pread64 | cmp -s first - || fail "two seeds gave one order"
traced --phases random-write --seed 5
! offsets pwrite64 | tail -32 | cmp -s first - || fail "two phases had one order"

# The data does not compress.
mkdir kept
expect_status 0 "${io[@]}" --phases write --fs kept --keep
packed_bytes=$(find kept -name data-0 -exec gzip -9c {} + | wc -c)
((packed_bytes >= 262144 * 99 / 100)) || fail "256 KiB of data packed into $packed_bytes bytes"

# Several targets at once.
mkdir a b
expect_status 0 "${io[@]}" --phases 'Write, random_read' --fs a --fs b --spread even --workers 4
expect_json out '[.runs[].phases[] | [.name, (.processes[].target[-1:])]] ==
    [["write", "a", "b", "a", "b"], ["random read", "a", "b", "a", "b"]]'

# A phase that runs out of time leaves the next a whole file.
expect_status 0 "${io[@]}" --phases append-fsync+write+read --record-size 100 \
    --phase-time 1us
expect_json out '.runs[0] | .verified and (.phases | length == 3)'

expect_status 2 "${io[@]}" --phases write,raed
expect_text err "--phases: 'raed' is not one of"
expect_status 2 "${io[@]}" --record-size 1M
expect_text err "--file-size 256 KiB is less than one record"
expect_status 2 "${io[@]}" --direct on --record-size 1000
expect_text err "direct I/O"
