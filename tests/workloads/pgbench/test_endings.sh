#!/usr/bin/env bash
# However a run ends, no process, shared memory or file of its cluster is left.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/pgbench/postgresql.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/pgbench/postgresql.sh"
mkdir target journal
program=''
tidy_up() { [[ -z $program ]] || kill -9 "$program" 2>/dev/null || true; }

exists() { compgen -G "$1" >/dev/null; }

# start FILE: a long run, as far as the cluster's having that file.
start() {
    setsid "$COLLATZBENCH" --workload pgbench --scale 1 --duration 200 --rate 200 --epoch 1 \
        --fs target --journal-fs journal --no-plot >out 2>err &
    program=$!
    wait_until exists "target/*/cluster/$1"
    mapfile -t family < <(descendants "$program")
}

# finish STATUS
finish() {
    local status=0 process
    wait "$program" 2>/dev/null || status=$?
    program=''
    [[ $status == "$1" ]] || fail "ended with $status, not $1: $(cat err)"
    for process in "${family[@]}"; do
        [[ $1 == 137 ]] || gone "$process" || fail "process $process outlived the program"
        wait_until gone "$process"
    done
    for process in "${family[@]}"; do
        ! awk -v creator="$process" '$5 == creator { found = 1 } END { exit !found }' /proc/sysvipc/shm ||
            fail "shared memory was left"
    done
    expect_empty target
    expect_empty journal
}

server() { head -n 1 target/*/cluster/data/postmaster.pid; }

start 'log.*'
[[ $(ps -o uid= -p "$(server)") -ne 0 ]] || fail "the server runs as root"
! grep /dev/shm "/proc/$(server)/maps" || fail "a kill would leave that behind"
while read -r socket; do
    grep -qw "${socket//[^0-9]/}" /proc/net/unix || fail "$socket is no Unix socket"
done < <(find "/proc/$(server)/fd" -lname 'socket:*' -printf '%l\n')
kill -INT -- "-$program"
finish 130

start 'log.*'
kill -9 -- "-$program"
finish 137

start data/global/pg_control # while initdb works
kill -9 "$program"
finish 137

start 'log.*'
kill -9 "$(server)"
finish 1
expect_text err "failed: "
