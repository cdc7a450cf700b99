#!/bin/bash
# The output that the manual shows is what the program prints, and its links lead somewhere. The tests
# of advise, of the lab's cuts and of plug check their own transcripts, since those need root.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

story=$(transcript docs/lessons/crash.md 'Journal before, async')
read -ra cut < <(grep -oE -- '--seed [0-9]+ --cut [0-9]+' <<<"$story")
expect_status 0 "$COLLATZBENCH" lesson crash --scale 0.01 --no-plot "${cut[@]}"
[[ $(<out) == *"$story"* ]] || fail "the seed in crash.md tells another story: $(<out)"

transcript docs/extracts.md 'hailstone extract' >shown.txt
expect_status 0 "$COLLATZBENCH" db load shown.hail shown.txt
expect_status 0 "$COLLATZBENCH" db extract shown.hail --numbers
diff <(sort shown.txt) <(sort out) || fail "extracts.md shows another extract"

grep -v '^end' "$COLLATZBENCH_SOURCE/tools/program/study/studies/writers.study" >my.study
expect_status 2 "$COLLATZBENCH" study my.study
expect_transcript docs/studies/writing.md 'stops here' err

if strace true 2>/dev/null; then
    expect_status 0 "$COLLATZBENCH" db put shop.hail apples 12
    expect_status 0 strace -f -qq -o calls -e trace=pwrite64,fdatasync,fsync "$COLLATZBENCH" db put shop.hail pears 3
    names() { grep -oE 'pwrite64|fdatasync|fsync'; }
    diff <(grep -E '^\| [0-9]+ \|' "$COLLATZBENCH_SOURCE/docs/lessons/one-update.md" | names) <(names <calls) ||
        fail "one-update.md lists other calls"
fi

cd "$COLLATZBENCH_SOURCE"
mapfile -t pages < <(find README.md docs engine -name '*.md')
[[ $(cat "${pages[@]}" | grep -cE '^```(text|console)') == 6 ]] || fail "a transcript has come or gone: give each a test"
while IFS=: read -r page link; do
    path=${link%%#*} && path=${path:+$(dirname "$page")/$path} && path=${path:-$page}
    [[ -e $path ]] || fail "$page links to $link, which does not exist"
    [[ $link != *.md#* && $link != \#* ]] ||
        sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; p }' "$path" | grep -ix -- "${link#*#}" >/dev/null ||
        fail "$page links to $link, and there is no such heading"
done < <(grep -oE '\]\([^):]+\)' "${pages[@]}" | sed -E 's/\]\((.*)\)/\1/')

while read -r picture; do
    expect_text tools/pictures "$(basename "${picture%.*}")"
done < <(find docs -name '*.png' -o -name '*.svg')
