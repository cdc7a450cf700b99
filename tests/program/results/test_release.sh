#!/usr/bin/env bash
# A sweep that release 1.0.0 left unfinished, without the settings and fields added since, goes on.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
fixture=$COLLATZBENCH_SOURCE/tests/program/results/release-1.0.0

mkdir old target
jq --arg here "$scratch" '.working_directory = $here' "$fixture/plan.json" >old/plan.json
cp "$fixture/results.json" old
cp -r old released

measure --resume old
expect_json out '.plan.finished and (.runs | length == 4 and all(.safety.verdict) and
    (map(.settings | length) | unique | length) == 2)'
[[ $(cut -d, -f8,11 old/summary.csv | xargs) == 'case,runs workers=1,2 workers=2,2' ]] ||
    fail "$(cat old/summary.csv)"

settings='[.differences[].fact | select(startswith("settings."))]'
same=(--fs target --fs-label disk --range 100 --buffers 4M --workers '1,2')
measure "${same[@]}" --out new
expect_status 0 "$COLLATZBENCH" compare released new --json
expect_json out "(.cases | length) == 2 and $settings == []"
measure "${same[@]}" --epoch-images ignored --out changed
expect_status 0 "$COLLATZBENCH" compare released changed --json
expect_json out "$settings == [\"settings.epoch_images\"]"

jq '.cases[0].buffers = "8M"' old/plan.json >released/plan.json
expect_refusal "no longer give the saved cases" --resume released
