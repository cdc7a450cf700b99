#!/bin/bash
# Every lesson, as an ordinary user and at a small scale.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"

out=$scratch/out
lesson() { as_user ./collatzbench lesson "$@"; }

expect_status 0 lesson
mapfile -t names < <(awk '/^  [a-z]/ { print $1 }' "$out")
((${#names[@]} == 12)) || fail "the list has ${#names[@]} lessons"

for name in "${names[@]}"; do
    if [[ $name == sync-io ]] && ! dd if=/dev/zero of=../probe bs=4k count=1 oflag=direct status=none; then
        expect_status 1 lesson "$name"
        expect_text "$scratch/err" 'no direct I/O'
        continue
    fi
    expect_status 0 lesson "$name" --scale 0.02 --predict B --out pictures
    cp "$out" "../$name.txt"
    grep -qE '^The answer here is [abc]\).* You predicted|cannot tell' "$out" || fail "$name gave no answer"
    ! grep -qiwE 'nan|inf' "$out" || fail "$name printed no number: $(<"$out")"
    [[ -s pictures/$name.png ]] || fail "$name drew nothing: $(<"$scratch/err")"
    [[ -f $COLLATZBENCH_SOURCE/docs/lessons/$name.md ]] || fail "$name has no page"
done
[[ $(ls -A) == $'collatzbench\npictures' ]] || fail "left behind: $(ls -A)"

# What holds on any machine. Recovery redoes exactly one epoch's updates:
grep -qE '^ *200 .* 200 ' ../epoch-length.txt || fail "$(<../epoch-length.txt)"
# and a process that waits for each update syncs for each, and once more for the last epoch.
grep -qE '^ *sync +[^ ]+ +[^ ]+ +(1|0\.[5-9][0-9]*) ' ../sync-cost.txt || fail "$(<../sync-cost.txt)"

# The narrated cuts mend a torn block, lose only what they may, and can be had again.
story() { awk -v RS= "/^Journal $1/" "$2" | tail -n +2 | tr -s ' \n' ' '; }
[[ $(story 'before, sync' ../crash.txt) == *torn*'sectors arrived'*'lost nothing that was'* &&
    $(story 'before, async' ../crash.txt) == *'of the acknowledged'*'integ is clean'* &&
    $(story 'nobefore, sync' ../crash.txt) == *'rolled forward'* &&
    $(story off ../crash.txt) == *'lost everything'* ]] || fail "$(<../crash.txt)"
read -ra cut < <(grep -oE -- '--seed [0-9]+ --cut [0-9]+' ../crash.txt)
expect_status 0 lesson crash --scale 0.01 --no-plot "${cut[@]}"
[[ $(story 'before, sync' "$out") == "$(story 'before, sync' ../crash.txt)" ]] ||
    fail "the same cut told another story"

# Each broken rule is exposed by a cut, and the cut that is told is the one that its seed replays.
[[ $(grep -c '^  BROKEN' ../write-ahead.txt) == 5 ]] || fail "$(<../write-ahead.txt)"
expect_status 1 lesson crash --break write-ahead --scale 0.2 --no-plot
read -ra cut < <(grep -ohE -- '--seed [0-9]+ --cut [0-9]+' "$out" "$scratch/err" | tail -n 1)
broken=$(grep -A1 '^  BROKEN' "$out")
expect_status 1 lesson crash --break write-ahead --scale 0.2 --no-plot "${cut[@]}"
[[ $(grep -A1 '^  BROKEN' "$out") == "$broken" ]] || fail "${cut[*]} replays another story: $(<"$out")"

expect_status 0 lesson eviction --scale 0.02 --no-plot --json
# shellcheck disable=SC2016
expect_json "$out" '.rows | .["the optimum"] as $best | .lru["misses in a loop"].value > 99
    and all(.[] | to_entries[]; .value.value >= $best[.key].value)'

expect_status 2 lesson sync-cots
expect_text "$scratch/err" 'did you mean sync-cost'
expect_status 2 lesson sync-cost --predict maybe
expect_status 2 lesson sync-cost --fs missing

# at_the_prompt TEXT: types TEXT on a terminal, and then ends the input.
at_the_prompt() {
    printf '%b' "$1" | expect_status 0 script -qec \
        './collatzbench lesson sync-cost --scale 0.01 --no-plot' /dev/null
    expect_text "$out" 'Functions to read'
}
# A long line is one wrong answer, whatever it ends in.
at_the_prompt "$(printf '%079d' 0)a\n B)\n"
[[ $(grep -c 'not one of the choices' "$out") == 1 ]] || fail "$(<"$out")"
grep -qE 'is b\).*You predicted that|You predicted b\)|cannot tell' "$out" || fail "$(<"$out")"
for skipping in ' \n' ''; do
    at_the_prompt "$skipping"
    ! grep -qE 'You predicted|not one of' "$out" || fail "$(<"$out")"
done

mkdir ../interrupted
./collatzbench lesson sync-cost --scale 20 --fs ../interrupted --no-plot >/dev/null 2>&1 &
has_begun() { compgen -G '../interrupted/*/*/store.hail' >/dev/null; }
wait_until has_begun
kill -TERM $!
expect_status 130 wait $!
rmdir ../interrupted
