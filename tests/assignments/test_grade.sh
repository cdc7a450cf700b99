#!/bin/bash
# The grader passes the right solution of each assignment, and fails the source as it was handed
# out and two wrong solutions, for the reason that each is wrong and the same way on every run.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
command -v patch >/dev/null || skip "patch is not installed"

grade=$COLLATZBENCH_SOURCE/tools/grade
out=$scratch/out

# expect_verdict STATUS TEXT
expect_verdict() {
    expect_status "$1" "$grade" "$name" "work on $name"
    expect_text "$out" "$2"
    head -n -1 "$out" >first
    expect_status "$1" "work on $name/judge-build/judge" "$name"
    cmp first "$out" || fail "$name was judged differently the second time"
}

# solve SOLUTION STATUS TEXT
solve() {
    local solution=$COLLATZBENCH_SOURCE/tests/assignments/$name-$1.patch
    patch --quiet -p1 -d "work on $name" <"$solution"
    expect_verdict "$2" "$3"
    patch --quiet --reverse -p1 -d "work on $name" <"$solution"
}

# begin ASSIGNMENT TEXT
begin() {
    name=$1
    expect_status 0 "$grade" --start "$name" "work on $name"
    expect_verdict 1 "$2"
}

begin policy 'LRU-2 has'
solve right 0 'PASS  policy'
solve plain-lru 1 'LRU-2 has'
solve inherited-history 1 'LRU-2 has'

begin bug 'with the power cut at call'
solve right 0 'PASS  bug'
solve sync-last 1 'with the power cut at call'
solve sync-each-block 1 'WRONG an epoch of 40 dirty blocks'

begin commit 'took away what read'
solve right 0 'PASS  commit'
solve last-read-only 1 'took away what read'
solve always-sync 1 'all that it read was durable'

echo 'not C' >>'work on commit/engine/txn/commit.c'
expect_status 1 "$grade" commit 'work on commit'
expect_text "$out" 'it does not build'
expect_status 2 "$grade" --start commit 'work on commit'
expect_status 2 "$grade" commit "$COLLATZBENCH_SOURCE"
expect_status 2 "$grade" comit 'work on commit'
