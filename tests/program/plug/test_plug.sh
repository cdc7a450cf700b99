#!/bin/bash
# `plug`, as an ordinary user. A kill stands in for the cut; lab/test_recording.c makes a real one.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"

plug() { as_user timeout 60 ./collatzbench plug "$@"; }
drive="a b'c"$'\xe9'
as_user mkdir "$drive" journal

expect_refusal "give --acknowledged" plug verify --fs "$drive"
expect_refusal "--acknowledged" plug verify --fs "$drive" --acknowledged many
expect_refusal "--fs: cannot use" plug write --fs nowhere
expect_refusal "no journal that --journal-fs" plug write --engine lmdb --journal-fs journal
expect_status 1 plug verify --fs "$drive" --acknowledged 1
expect_text "$scratch/err" "Is its filesystem mounted?"

# Whatever was printed before a kill is there afterwards.
writer=
tidy_up() { [[ -z $writer ]] || kill -KILL "$writer" 2>/dev/null || true; }
# shellcheck disable=SC2016
as_user bash -c 'echo $$ >pid && exec ./collatzbench plug write --fs "$1" --journal-fs "$1"' - "$drive" \
    >"$scratch/terminal" 2>"$scratch/err" &
wait_until grep -q '^acknowledged 50$' "$scratch/terminal"
writer=$(<pid)
kill -KILL "$writer"
wait || true
writer=
last=$(tail -n 1 "$scratch/terminal" | cut -d' ' -f2)

expect_status 2 plug write --fs "$drive"
expect_text "$scratch/err" "Verify it, or remove it"
expect_status 1 plug verify --fs "$drive" --acknowledged $((last + 10))
expect_text "$scratch/out" "loses-commits: "
expect_status 0 plug verify --fs "$drive" --acknowledged "$last"
echo "acknowledged $last" >>"$scratch/out"
expect_transcript docs/safety.md survived: "$scratch/out"
expect_status 0 plug verify --fs "$drive" --acknowledged "$last" --json
expect_json "$scratch/out" ".verdict == \"survived\" and (.commits - $last | . == 0 or . == 1)"

# A test that survived makes way for the next. Commits that did not wait may be lost.
expect_status 0 plug write --fs "$drive" --engine lmdb --commit async --commits 30
[[ $(ls "$drive") == collatzbench-plug ]] || fail "the old journal is left: $(ls "$drive")"
expect_status 0 plug verify --fs "$drive" --acknowledged 32
expect_text "$scratch/out" "it lost 2 of the 32 that were acknowledged, which --commit async allows"

truncate -s 12k "$drive/collatzbench-plug/data.mdb"
expect_status 1 plug verify --fs "$drive" --acknowledged 30
expect_text "$scratch/out" "corrupts: "
expect_status 2 plug write --fs "$drive"
sed -i 's/"schema": 1/"schema": 2/' "$drive/collatzbench-plug/plug.json"
expect_status 2 plug verify --fs "$drive" --acknowledged 30
expect_text "$scratch/err" "newer version"

# A directory of that name which is somebody else's stays as it is.
as_user mkdir journal/collatzbench-plug
as_user touch journal/collatzbench-plug/mine
expect_status 2 plug write --fs journal
[[ $(ls journal/collatzbench-plug) == mine ]] || fail "a stranger's directory was changed"
