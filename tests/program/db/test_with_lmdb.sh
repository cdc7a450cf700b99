#!/usr/bin/env bash
# mdb_load takes what we write, and we take what mdb_dump writes.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

command -v mdb_load >/dev/null || skip "lmdb-utils is not installed"
db() { "$COLLATZBENCH" db "$@"; }

{
    seq 2000 | sed 's/.*/"key &\\x00\\xff" = "\\n&"/'
    printf '"empty" = ""\n"large" = "%0300000d"\n' 1
} | db load ours.hail >/dev/null
db extract ours.hail ours.mdb --format mdb
mdb_load -n -f ours.mdb lmdb
for option in -n -np; do
    mdb_dump $option lmdb | db load "back$option.hail" >/dev/null
    cmp <(db extract ours.hail) <(db extract "back$option.hail")
done
expect_status 1 db load none.hail lmdb
expect_text err 'dump it with mdb_dump'

db put ours.hail "$(printf '%0512d' 0)" 1
expect_status 1 db extract ours.hail long.mdb --format mdb
expect_text err '511 bytes'
[[ ! -e long.mdb ]] || fail "half an extract was left"
