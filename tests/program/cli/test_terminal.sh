#!/usr/bin/env bash
# A terminal gets a progress bar and colour; NO_COLOR and pipes get plain text.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
command -v script >/dev/null || skip "needs script(1)"
escape=$'\033'
export TERM=xterm SHELL=/bin/sh
unset NO_COLOR
# shellcheck disable=SC2016
on_terminal() { script -qefc 'echo $$ >pid && exec "$COLLATZBENCH" '"$*" /dev/null </dev/null; }

expect_status 2 on_terminal --nonsense
expect_text out "${escape}[1;31m"
NO_COLOR=1 expect_status 2 on_terminal --nonsense
! grep -q "$escape" out || fail "NO_COLOR was ignored"

# The run is ended when the bar has appeared, however long that takes here.
rm pid
on_terminal --range 1e9 --time-limit 60 --commit sync --buffers 16M --no-plot >screen 2>&1 &
terminal=$!
tidy_up() { [[ -z $terminal ]] || kill "$(<pid)" 2>/dev/null || true; }
wait_until grep -qs "starts/s.* left" screen
kill "$(<pid)"
status=0
wait "$terminal" || status=$?
terminal=''
((status == 130)) || fail "ended with $status: $(cat screen)"

expect_status 0 "$COLLATZBENCH" --range 1e9 --time-limit 0.3 --buffers 16M --no-plot
! grep -q "[$escape"$'\r]' out err || fail "a pipe got terminal codes"

for command in '' $("$COLLATZBENCH" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    expect_status 0 "$COLLATZBENCH" ${command:+"$command"} --help
    expect_text out "Usage: collatzbench $command"
done
