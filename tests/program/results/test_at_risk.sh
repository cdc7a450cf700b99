#!/usr/bin/env bash
# On real mounts, the evidence finds the targets that a power cut would hurt, and accuses no other.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
small=(--range 60 --buffers 4M --workers 1 --commit sync)

if [[ $(stat -f -c %T /dev/shm) == tmpfs ]]; then
    measure "${small[@]}" --journal-fs /dev/shm
    expect_json out '.runs[0] | .safety.verdict == "at-risk" and .safety.cuts == 0 and
        (.crash_safe | not) and (.durability | contains("memory"))'
fi

((EUID == 0)) || skip "the rest needs root"
expect_status 0 "$COLLATZBENCH" lab "${small[@]}" --mkfs ext4:nobarrier,ext4,xfs,btrfs --sync-io off,on \
    --image-size 400M --no-plot --quiet --out lab
expect_text out 'At risk (ext4:nobarrier'
expect_json lab/results.json '.runs | length == 8 and all(
    [.safety.verdict, .crash_safe, .fs.skips_flushes] ==
    if .fs.label == "ext4:nobarrier" then ["at-risk", false, true] else ["untested", true, null] end)'

# The device's counters tell it too, in a result that has neither the verdict nor other evidence.
jq 'del(.runs[] | .safety, .fs.skips_flushes, .fs.mount_options) | .runs[].crash_safe = true' \
    lab/results.json >counted.json
expect_status 0 "$COLLATZBENCH" report counted.json --out counted --no-plot
[[ $(grep -c ',at-risk,.*sent no flush' counted/summary.csv) == 2 ]] || fail "$(cat counted/summary.csv)"
