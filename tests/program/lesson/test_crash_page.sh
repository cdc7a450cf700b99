#!/bin/bash
# The crash page in a browser as narrow as a phone's: every cut shows what the engine recovered.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

expect_status 0 "$COLLATZBENCH" lesson crash --html crash.html
cmp crash.html "$COLLATZBENCH_SOURCE/docs/lessons/crash.html" ||
    fail "the page in docs/ is stale: run tools/pictures crash-page"
! grep -qE 'https?:|src=' crash.html || fail "the page needs the network"
echo mine >mine.html
"$COLLATZBENCH" lesson crash --html mine.html 2>/dev/null && fail "a user's file was accepted"
[[ $(<mine.html) == mine ]] || fail "a user's file was overwritten"

sed -n 's|^<script id="film" type="application/json">\(.*\)</script>$|\1|p' crash.html >film.json
while read -r name; do
    grep -rqE "^[a-z].*\b$name\(" "$COLLATZBENCH_SOURCE/engine" || fail "the engine has no $name()"
done < <(jq -r '[.. | .function? // empty] | unique[]' film.json)
expect_json film.json '["split", "epoch", "undo", "redo"] - [.. | .kind? // empty] == []'

# Whatever is cut, the survivors are the result of some first updates, all promised ones among them.
# shellcheck disable=SC2016
expect_json film.json '. as $film |
    def after($count): reduce $film.updates[:$count][] as $update ($film.initial;
        if $update.value then .[$update.key] = $update.value else del(.[$update.key]) end);
    all(.steps[]; [after(range(.promised; .issued + 1))] as $allowed
        | all(.cuts[].survivors; . as $left | any($allowed[]; . == $left)))'

command -v chromium >/dev/null || skip "chromium is not installed"
{
    cat crash.html
    echo '<style>html { width: 360px }</style><script>'
    cat "$COLLATZBENCH_SOURCE/tests/program/lesson/drive_page.js"
    echo '</script>'
} >driven.html
expect_status 0 browser --window-size=500,800 --dump-dom "file://$scratch/driven.html"
sed -n 's|.*<pre id="seen">\(.*\)</pre>.*|\1|p' "$scratch/out" >seen.json
# shellcheck disable=SC2016
expect_json seen.json '$film[0].steps as $steps
    | (.cuts | length) == 3 * ($steps | length) and .back == ($steps | length) - 2 and .overflow == 0
    and all(.cuts[]; $steps[.step] as $step | $step.cuts[.luck].survivors as $recovered
        | .survivors == $recovered and .tree == $recovered and (.honest | startswith("Right"))
        and ($step.issued == 0 or (.wrong | startswith("Not right"))))' --slurpfile film film.json
