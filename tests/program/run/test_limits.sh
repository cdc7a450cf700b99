#!/usr/bin/env bash
# Under a limit of the system's, a run works, or says which limit it met. Every wait ends.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

program=''
tidy_up() { [[ -z $program ]] || kill -9 "$program" 2>/dev/null || true; }

# limited ULIMIT-OPTION VALUE ARGUMENT...
limited() (
    ulimit "$1" "$2"
    exec "$COLLATZBENCH" --json --quiet --no-plot "${@:3}"
)

for engine in hailstone lmdb; do
    expect_status 1 limited -f 100 --engine $engine --range 20k
    expect_text err "ulimit -f limits a file to 100 KiB"
    ! grep -i "no space" err || fail "it blames the disk"
done
expect_status 0 limited -v 2000000 --engine lmdb --range 100
expect_status 1 limited -v 400000 --buffers 512M --range 100
expect_text err "ulimit -v"

shim=$(dirname "$COLLATZBENCH")/tests/libshim_odd_filesystem.so
if "$COLLATZBENCH" --engine sqlite --dry-run >/dev/null 2>&1; then
    expect_status 1 env LD_PRELOAD="$shim" NO_LOCKS=1 "$COLLATZBENCH" --engine sqlite,lmdb --range 100 --no-plot
    [[ $(grep -c "failed: .*No locks available" err) == 2 ]] || fail "$(cat err)"
fi

# ZFS and NFS state their transfer size as their block size.
for bytes in 131072 1048576; do
    expect_status 2 env LD_PRELOAD="$shim" BLOCK_BYTES=$bytes "$COLLATZBENCH" --range 100 \
        --full-block-writes off,on --out refused
    expect_text err "--full-block-writes on cannot cover the filesystem's blocks"
    [[ ! -e refused ]] || fail "work began"
    LD_PRELOAD=$shim BLOCK_BYTES=$bytes measure --range 100
done

# A worker that will never go on again does not hold the run for ever.
"$COLLATZBENCH" --workload writers --workers 1 --total-size 64M --record-size 16 --time-limit 3 \
    --no-plot >out 2>err &
program=$!
stop_writer() { compgen -G 'collatzbench-*/writer-0' >/dev/null && kill -STOP "$(pgrep -P "$(pgrep -nP "$program")")"; }
wait_until stop_writer
status=0
wait "$program" || status=$?
program=''
[[ $status == 1 ]] || fail "ended with $status: $(cat err)"
expect_text err "the workers are stuck"
