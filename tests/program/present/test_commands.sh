#!/bin/bash
# The plot, report and compare commands, on result files with known figures.
# Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/program/present/results.sh
. "$COLLATZBENCH_SOURCE/tests/program/present/results.sh"

results before 10 10.1 10.2 10.3 10.4
results again 10.35 10.05 10.25 10.15 10.45
results slower 12.5 12.6 12.7 12.8 12.9 -- '.machine.kernel = "6.8" | .runs[].settings.sync_io = true'
results noisy 9 10 13 14 15
results once 20
results broken 1 -- '.runs[].status = "failed"'
results longer 10 -- '.runs[].last = 2000'
results both 10 20 -- '.runs[0].fs.type = "ext4"'
results newer 10 -- '.schema = 2'

expect_status 0 "$COLLATZBENCH" compare before again --threshold 0
expect_text out 'no clear difference'
expect_text out 'Settings and environment were the same.'

# Within one sweep these would differ clearly. Between two, so small a shift may be drift.
results drifted 10.45 10.55 10.65 10.75 10.85
expect_status 0 "$COLLATZBENCH" compare before drifted --threshold 0
expect_text out 'no clear difference'

expect_status 0 "$COLLATZBENCH" compare before slower --markdown
expect_text out '| 0.80× ('
expect_text out '| settings.sync_io | off | on |'
expect_text out '| machine.kernel | 6.1 | 6.8 |'

expect_status 1 "$COLLATZBENCH" compare before slower --threshold 10% --json
expect_json out '.cases[0] | .regression and .verdict == "slower" and .ratio.high < 0.85'
expect_status 0 "$COLLATZBENCH" compare before slower --threshold 25
expect_status 0 "$COLLATZBENCH" compare slower before --threshold 10
expect_status 0 "$COLLATZBENCH" compare before noisy --threshold 10
expect_status 1 "$COLLATZBENCH" compare before once --threshold 10
expect_text out 'too few repeats'
expect_status 1 "$COLLATZBENCH" compare before broken --threshold 10
expect_text out 'no score in B'
expect_status 0 "$COLLATZBENCH" compare once both --json
expect_json out '.cases[0].ratio.value == 1 and .only_in_b == ["ext4"]'

results bank 1 -- '.runs[] += {workload: "tpcb", metrics: [{name: "rate", unit: "tx/s", value: 9, rank: true}]}'
expect_status 0 "$COLLATZBENCH" compare bank bank --markdown
expect_text out '| rate (tx/s) | 9 | 9 |'

expect_status 2 "$COLLATZBENCH" compare before longer
expect_text err 'no scored case in common'
expect_status 2 "$COLLATZBENCH" compare before again --threshold much
expect_text err '--threshold'
for command in plot report compare; do
    expect_status 2 "$COLLATZBENCH" "$command" before newer
    expect_text err 'newer/results.json: line 2: schema 2 is from a newer collatzbench'
done
[[ ! -e results ]] || fail "a refused command left a directory"

expect_status 0 "$COLLATZBENCH" report before again --out merged --no-plot --json
expect_json merged/results.json '.runs | length == 10 and all(.machine.hostname == "alpha")'
expect_status 0 "$COLLATZBENCH" report merged before slower --out merged --no-plot --markdown
expect_text out '| sync_io=off | 1 | 10 |'
expect_text merged/report.html 'sync_io=off is faster'

cp before/results.json kept.json
expect_status 2 "$COLLATZBENCH" report before again --out before --no-plot
expect_text err 'holds other results'
cmp before/results.json kept.json

command -v gnuplot >/dev/null || skip "gnuplot is not installed"
expect_status 0 "$COLLATZBENCH" plot before longer
expect_text results/*/elapsed.dat $'2000\t10\t'
expect_status 0 "$COLLATZBENCH" plot once
expect_text once/reads.svg 'xfs hailstone'

# A new merge takes the old one's plots away, and nobody else's.
merged=$(echo results/*)
echo 'plot x' | tee "$merged/mine.gp" >"$merged/mine.svg"
expect_status 0 "$COLLATZBENCH" report before slower --out "$merged" --no-plot
expect_text "$merged/report.html" 'No plots were drawn'
[[ $(cd "$merged" && echo *.gp *.svg) == 'mine.gp mine.svg' ]] || fail "wrong plots are left"
