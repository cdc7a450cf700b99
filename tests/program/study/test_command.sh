#!/bin/bash
# The study command, as an ordinary user runs it on directories.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

mkdir one two

# Every built-in study is listed, and is valid at both scales. A refusal for want of disk or of a
# memory cap is this machine's fault; one that names a line is the file's.
expect_status 0 "$COLLATZBENCH" study
cp out listed
for file in "$COLLATZBENCH_SOURCE"/tools/program/study/studies/*.study; do
    name=$(basename "$file" .study)
    expect_text listed "  $name "
    "$COLLATZBENCH" study "$name" --show | cmp - "$file"
    for scale in --full=no --full; do
        "$COLLATZBENCH" study "$name" "$scale" --dry-run >out 2>err || ! grep -q "$name:[0-9]" err ||
            fail "$(cat err)"
        grep -qE "Would make|Skipped" err || fail "$(cat err)"
    done
done

printf '%s\r\n' $'\xef\xbb\xbfcollatzbench study 1' 'title = Mine' '[options]' 'range = 1:100' \
    'range = 1:200' 'clients = 1' 'buffers = 8M' 'sync_io = off' '[lab]' 'mkfs = xfs' 'workers = 7' \
    '[full]' 'range = 1:300' '[published Seconds]' 'metric = elapsed_s' 'x = last' \
    '| | 1M | 2M |' '| abacus | 5 | 11 |' 'end' >mine.study

expect_status 0 "$COLLATZBENCH" study mine.study --fs one --fs two --out small
expect_text out abacus
expect_text small/elapsed.svg abacus
expect_json small/results.json '[.runs[].last] | sort == [100, 100, 200, 200]'
expect_json small/results.json '.runs | all(.verified and .settings.workers == 1)'
expect_json small/results.json '.study | .name == "mine" and .published[0].rows[0].values == [5, 11]'

# [full] replaces the ranges, and the command line replaces an option under any of its names.
expect_status 0 "$COLLATZBENCH" study mine.study --full --fs one --workers 2 --no-plot --out full
expect_json full/results.json '[.runs[] | [.last, .settings.workers]] == [[300, 2]]'

# A workload's section applies only with that workload, however it is spelled.
printf '%s\n' 'collatzbench study 1' '[options]' 'workers = 1' '[workload collatz]' 'range = 1:50' \
    '[Workload Read_Under_Write]' 'scale = 3' 'workers = 5' 'end' >either.study
expect_status 0 "$COLLATZBENCH" study either.study --fs one --dry-run
expect_text out "workers=1"
expect_text out "range=1:50"
expect_status 0 "$COLLATZBENCH" study either.study --fs one --dry-run --workload READ-under-write
expect_text out "workers=5"

# expect_refusal LINE MESSAGE: the line is the third of a study.
expect_refusal() {
    printf 'collatzbench study 1\n[options]\n%s\nend\n' "$1" >bad.study
    expect_status 2 "$COLLATZBENCH" study bad.study --fs one
    expect_text err "bad.study:3: "
    expect_text err "$2"
}
expect_refusal 'wrokers = 4' workers
expect_refusal 'buffers = lots' --buffers
expect_refusal 'range = 9:1' --range
expect_refusal '[workload pgbnech]' 'did you mean pgbench'
expect_refusal 'mkfs = fat' --mkfs
expect_refusal 'allow-system-changes' 'only the command line'

expect_status 2 "$COLLATZBENCH" study mine.study --fs one --throttle ssd
expect_text err "--throttle is for the lab"
expect_status 2 "$COLLATZBENCH" study tunning
expect_text err "did you mean tuning"
