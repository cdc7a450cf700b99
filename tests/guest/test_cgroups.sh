#!/bin/bash
# --memory and --throttle on cgroup v2, where nobody has enabled a controller: in the root group, in
# a nested one, and in a container's. Each leaves the groups as it found them.
# shellcheck source=tests/guest/guest.sh
. "$COLLATZBENCH_SOURCE/tests/guest/guest.sh"
need mkfs.jfs
top=/sys/fs/cgroup
small=(--range 1000 --buffers 1M --journal-buffer 1M --memory 16M)

state() {
    find $top -name cgroup.subtree_control -exec grep -Hc . {} + | sort
    cat /proc/$$/cgroup
}
is_as_found() { [[ $(state) == "$found" ]]; }

# 24 MiB are written under a cap of 16, at 12 MiB a second. The cap's group is inside the throttle's.
try_cap_and_throttle() {
    found=$(state)
    expect_status 0 "$@" "$COLLATZBENCH" lab --json --no-plot --mkfs ext4 --throttle 12M \
        --image-size 128M --memory 16M --workload io --phases write --file-size 24M --workers 1
    expect_json out '.runs[0] | .memory.mechanism == "cgroup v2"
        and (.memory.peak_bytes | . > 8e6 and . < 18e6)
        and .system.device_write_bytes > 24e6 and .system.duration_s > 1.5'
    is_as_found || fail "the groups were left as $(state)"
}

try_cap_and_throttle

mkdir -p $top/outer/inner
echo $$ >$top/outer/inner/cgroup.procs
try_cap_and_throttle

# A run that ends must not take the controller from one that goes on; nor may a kill leave it on.
"$COLLATZBENCH" --no-plot --workload tpcb --scale 1 --rate 1 --duration 100 "${small[@]:2}" &>log &
running=$!
is_capped() { grep -qs . $top/outer/inner/collatzbench-run-*/cgroup.procs; }
wait_until is_capped
measure "${small[@]}"
expect_text $top/outer/inner/collatzbench-run-*/memory.max 16777216
kill -KILL "$running"
wait_until is_as_found

# A container sees its own group as the top, with processes in it.
container=(unshare --cgroup --mount sh -c "umount $top && mount -t cgroup2 none $top && exec \"\$@\"" -)
expect_status 2 "${container[@]}" "$COLLATZBENCH" "${small[@]}"
expect_text err "echo +memory"
expect_status 0 "${container[@]}" "$COLLATZBENCH" lab --mkfs ext4@ssd --range 10 --dry-run
expect_text err "without --dry-run, the lab cannot throttle"
is_as_found || fail "a refusal left the groups as $(state)"
echo +memory +io | tee $top/{,outer/}cgroup.subtree_control >/dev/null
try_cap_and_throttle "${container[@]}"
expect_status 2 unshare --mount sh -c "mount -o remount,bind,ro $top && exec \"\$@\"" - \
    "$COLLATZBENCH" "${small[@]}"
expect_text err "--privileged"

# jfs has no writeback by cgroup.
expect_status 0 "$COLLATZBENCH" lab --mkfs jfs,ext4:data=journal,ext4 --throttle ssd --range 10 --dry-run
expect_text err "Skipped jfs: cgroup v2 cannot throttle"
expect_text err "Skipped ext4:data=journal"
expect_status 0 "$COLLATZBENCH" lab --json --no-plot --mkfs jfs,jfs@ssd,ext4 --image-size 64M \
    "${small[@]}" --dirty-bytes 8M --allow-system-changes
expect_text err "Skipped jfs@ssd"
expect_json out '[.runs[] | [.warnings[].code | select(test("cap|dirty"))]] == [["cap-unequal"], ["dirty-scaled"]]'

# Under systemd the program asks for a scope. This stand-in for busctl grants it as systemd would.
mkdir -p /run/systemd/system bin
cat >bin/busctl <<'END'
#!/bin/sh
mkdir "/sys/fs/cgroup/$8" && echo "${14}" >"/sys/fs/cgroup/$8/cgroup.procs"
END
chmod +x bin/busctl
PATH=$scratch/bin:$PATH expect_status 0 "$COLLATZBENCH" lab --json --no-plot --mkfs ext4@ssd \
    --image-size 64M "${small[@]}" --repeat 2
expect_json out '[.runs[].memory.mechanism] == ["systemd scope", "systemd scope"]'
rmdir $top/collatzbench-*.scope || fail "the scope was not left empty"
