#!/bin/bash
# tools/guest brings back a command's output, files and exit status, and passes Ctrl-C on.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
guest=$COLLATZBENCH_SOURCE/tools/guest
command -v linux.uml >/dev/null || skip "user-mode-linux is not installed"

expect_status 125 "$guest" --memory lots true
expect_text err "--memory needs a size"

mkdir "a b'c" && cd "a b'c"
odd=$'two\nlines $(x) "*'
# shellcheck disable=SC2016
GREETING=hello expect_status 7 "$guest" bash -c 'printf "%s\0" "$1" "$GREETING"; ls /sys/class/net >&2
    "$COLLATZBENCH" --range 100 --buffers 1M --no-plot --out result &>/dev/null; exit 7' - "$odd"
printf '%s\0' "$odd" hello | cmp - ../out
[[ $(<../err) == lo ]] || fail "the guest's network is not just its loopback: $(<../err)"
expect_json result/results.json '.machine.guest == "user-mode Linux" and .runs[0].verified'
"$COLLATZBENCH" --range 100 --no-plot --json --quiet >on-host
expect_json on-host '.machine | has("guest") | not'

"$guest" bash -c 'trap "exit 42" INT; touch started; sleep 100' &
running=$!
tidy_up() { kill "$running" 2>/dev/null || true; }
wait_until test -e started
kill -TERM "$running"
expect_status 42 wait "$running"
