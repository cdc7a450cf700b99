#!/bin/bash
# What every output must say, and summary.csv. Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/program/present/results.sh
. "$COLLATZBENCH_SOURCE/tests/program/present/results.sh"

command -v gnuplot >/dev/null || skip "gnuplot is not installed"

results sweep 10 10.1 10.2 10.3 10.4 -- '
    . + {started: "2030-01-02T03:04:05Z", version: "1.1.0", commit: "abc1234",
         plan: {cases: ["xfs", "ext4", "jfs"], repeats: 5, finished: false}}
    | .machine.guest = "user-mode Linux"
    | .runs[] += {case: 0, crash_loses: "nothing"}
    | .runs += (.runs[:4] | map(.case = 1 | .fs.type = "ext4" | .elapsed_s *= 2
                                | .warnings = [{code: "busy", message: "Others were busy."}]))'
caveats='Unfinished sweep: only 9 of 15 planned runs. Measured in a guest (user-mode Linux).'
expect_status 0 "$COLLATZBENCH" report sweep --out copy --markdown
for file in out copy/{report.html,summary.csv,results.csv,scores.svg,elapsed.svg}; do
    expect_text "$file" "$caveats"
done
expect_text out '| ext4 | 4 of 5 runs |'
expect_text copy/report.html 'Never run: jfs.'
expect_text copy/report.html '<td>commit</td><td>abc1234</td>'

untested='untested,0,0,,"The power was not cut, and nothing that was recorded speaks against it."'
origin=1,2030-01-02T03:04:05Z,alpha,6.1,1.1.0,abc1234
diff - copy/summary.csv <<END
schema,date,host,kernel,version,commit,workload,case,engine,filesystem,runs,score,unit,median,\
low,high,against_best,verdict,other_scores,crash_loses,warnings,caveats,outcome,margin_percent,\
settle_s,safety,cuts,failed_cuts,most_commits_lost,safety_reason
$origin,collatz,xfs,hailstone,xfs,5,starts/s,,98.0392,96.1793,99.9544,1,fastest,,nothing,,$caveats,\
faster,5,,$untested
$origin,collatz,ext4,hailstone,ext4,4,starts/s,,49.2623,48.277,50.2714,0.502475,slower,,nothing,\
busy,$caveats,slower,5,,$untested
$origin,,jfs,,,0,,,,,,,not run,,,,$caveats,,,,,,,,
END

results whole 5 -- '.plan = {cases: [""], repeats: 1, finished: true} | .runs[].fs.type = "btrfs"'
expect_status 0 "$COLLATZBENCH" report sweep whole --out merged --no-plot --markdown
expect_status 0 "$COLLATZBENCH" report merged sweep --out merged --no-plot --markdown
[[ $(grep -c '^Unfinished in sweep: .* Never run: jfs.$' out) == 1 ]] || fail "$(cat out)"
expect_text out 'some runs were made in a guest'
expect_text out 'these runs come from 2 sweeps'
expect_text merged/summary.csv 'alpha,6.1,,,collatz,btrfs'

# The first release recorded no plan.
results older 10 10 -- '.runs[1].status = "interrupted"'
expect_status 0 "$COLLATZBENCH" report older --no-plot
expect_text older/report.html 'Unfinished sweep: only 1 run.'

echo mine >whole/summary.csv
expect_status 0 "$COLLATZBENCH" report whole --no-plot
grep -q 'Unfinished\|guest' out && fail "a whole sweep is called otherwise: $(cat out)"
expect_text err 'summary.csv is not a file that collatzbench made'
expect_text whole/summary.csv mine
