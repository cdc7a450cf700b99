#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# Lists multiply out, and whatever is knowable is refused before any work.
# Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

mkdir a b
plan() { measure --dry-run "$@"; }

plan --fs a --fs b --sync_io OFF,yes --full-block-writes=0,true
expect_json out '[.cases[] | [(.fs.path | .[-1:]), .settings.sync_io, .settings.full_block_writes]] ==
    [("a", "b") as $fs | (false, true) as $full | (false, true) as $sync | [$fs, $sync, $full]]'
plan --sync-io --range 10
expect_json out '.cases[0].settings.sync_io'
plan --block-size 4k,4KB,4KiB,8192 --buffers 1.5G
expect_json out '[.cases[].settings | [.block_size_bytes, .buffers_bytes]] == [[4096, 1610612736], [8192, 1610612736]]'
plan --range 1:1,000,000 --steps 4 --range 5..9
expect_json out '[.cases[] | [.first, .last]] == [[1, 1000], [1, 10000], [1, 100000], [1, 1000000], [5, 5], [5, 9]]'
plan --journal-fs beside --journal-fs b
expect_json out '[.cases[] | has("journal_fs")] == [false, true]'

plan --fs a --fs ./a/
expect_text err "--fs a and --fs ./a/ are one directory"

# Names that are not UTF-8, or only spelled alike, are different targets.
mkdir $'caf\xe9' $'caf\xe8' 'caf\xe9'
plan --fs $'caf\xe9' --fs $'caf\xe8' --fs 'caf\xe9'
expect_json out '(.cases | length) == 3 and .cases[0].fs.path != .cases[1].fs.path'

# Where a number has two readings, the user hears of both.
expect_refusal "could be 1 or 1000" --range 1:1.000
expect_refusal "could be 4 or 4000" --block 4.000
expect_refusal "could be 1:100 or 1:1100" --range '1 100'
doubt() {
    plan "${@:2}"
    expect_text err "write $1"
}
doubt 2500 --workload io --appends 2,500
expect_json out '[.cases[].settings.appends] == [2, 500]'
doubt 1.5s --epoch 1,5s
doubt 1.5 --time-limit 1,5
doubt 1:100 --range 1,100
doubt 1,100 --block '1 100'
doubt 2500 --workload tpcb --rate 2.500
plan --block '2, 500' --epoch 1s,5s --workers 1,4,16,128 --range 1:2,500 --range '40 000' --buffers 1.5M
[[ ! -s err ]] || fail "a plain value was doubted: $(cat err)"

# Buffers that nobody set make room, and otherwise stay half of the cap. (The cap itself may be
# refused here, after the plan is shown.)
"$COLLATZBENCH" --dry-run --range 500k --memory 12M,32M,64M >out 2>err || true
! grep "too little" err || fail "the defaults do not fit"
grep -qE '32M .* 16M +1M ' out || fail "$(cat out)"
grep -qE '64M .* 32M +8M ' out || fail "$(cat out)"

# A combination that makes no sense runs once, and is named.
plan --engine hailstone,lmdb --sync-io off,on
expect_json out '[.cases[] | [.engine, .settings.sync_io]] == [["hailstone", false], ["lmdb", null], ["hailstone", true]]'
expect_text err "skipped --sync-io on where it means nothing to lmdb"

expect_status 0 "$COLLATZBENCH" --dry-run --workers 1,2 --buffers 4M
expect_text out "buffers=4M (4194304 bytes)"

touch file
long=$(printf '%0*d' $((210 - ${#scratch})) 0)
mkdir "$long"
! "$COLLATZBENCH" --engine gtm --dry-run >/dev/null 2>&1 || expect_refusal "223 bytes" --engine gtm --fs "$long"
expect_refusal "--fs: cannot use the directory absent" --fs absent
expect_refusal "Not a directory" --fs file
expect_refusal "--journal-fs" --journal-fs absent
expect_refusal "is too small" --range 1e15
expect_refusal "is too small" --range 1e15 --time-limit 0,1 --dry-run --json
expect_refusal "is reversed" --range 10:1
expect_refusal "--range: '1:ten'" --range 1:ten
expect_refusal "--range needs a value" --range --keep
expect_refusal "--fs needs a value" --fs ''
expect_refusal "unexpected 'b'" --fs a b
expect_refusal "did you mean --workers?" --wrokers 2
expect_refusal "did you mean --range?" -range 5
expect_refusal "did you mean hailstone?" --engine halestone
expect_refusal "did you mean generate?" generat
expect_refusal "use --fs" ./a
expect_refusal "a command goes before its options" --quiet lab
for bad in 4x -1 0 4294967296 1,,2; do
    expect_refusal "--workers: " --workers $bad
done
expect_refusal "a comma makes a list" --block 4,096
expect_refusal "--repeat: 'often'" --repeat often
expect_refusal "--sync-io means nothing to lmdb" --engine lmdb --sync-io on
expect_refusal "--range is not an option of --workload io" --workload io --range 10
expect_refusal "--allow-system-changes" --dirty-bytes 16M
expect_refusal "--buffers: 1 TiB is more than" --buffers 1T
expect_refusal "--memory: 64 MiB is too little" --memory 64M --buffers 64M
expect_refusal "raise it, or lower --journal-buffer" --memory 32M --journal-buffer 32M
expect_refusal "--memory: 1 KiB is too little" --memory 1k
! grep -q lower err || fail "it blames an option that nobody set"
expect_refusal "multiply out" --workers "$(seq -s, 200)" --block "$(seq -s, 200)"
[[ ! -e results ]] || fail "a refused or dry run made a result directory"
expect_empty a
