#!/bin/bash
# summary.html says what it must, and Chromium prints it on one sheet, of A4 or of Letter.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

for program in gnuplot chromium pdfinfo pdftotext; do
    command -v "$program" >/dev/null || skip "$program is not installed"
done

# sweep DIRECTORY FILESYSTEMS SETTINGS [JQ_FILTER]: five rounds. Each filesystem takes a fifth longer
# than the one before, and sync_io saves a tenth.
sweep() {
    mkdir "$1"
    jq -n --argjson filesystems "$2" --argjson settings "$3" '{
        schema: 1, version: "9.9", started: "2030-01-02T03:04:05Z", command: "collatzbench --fs <a>",
        machine: {hostname: "alpha", kernel: "6.1", cpu: "Abacus", cpus: 2, memory_bytes: 8589934592},
        runs: [range(5) as $round | range($filesystems) as $fs | range($settings) as $set | {
            workload: "collatz", engine: "hailstone", status: "ok", first: 1, last: 1000,
            case: ($fs * $settings + $set), repeat: ($round + 1), crash_loses: "nothing",
            fs: {type: "xfs", label: "fs\($fs)"},
            settings: {sync_io: ($set % 2 == 1), full_block_writes: ($set > 1)},
            elapsed_s: (pow(1.2; $fs) * (1 - $set % 2 / 10) * (1 + ($round * $set % 3) / 200))}]
    }'"| ${4:-.}" >"$1/results.json"
    expect_status 0 "$COLLATZBENCH" report "$1"
}

# print PAGE PAPER: leaves printed.pdf, and its words in printed.txt.
print() {
    sed "s|</style>|@page { size: $2; }&|" "$1" >page.html
    rm -f printed.pdf
    expect_status 0 browser --no-pdf-header-footer --print-to-pdf=printed.pdf "file://$scratch/page.html"
    pdfinfo printed.pdf >printed.info
    expect_text printed.info "($2)"
    pdftotext printed.pdf - | tr '\n' ' ' >printed.txt
}

# expect_one_sheet DIRECTORY TEXT...: nothing is cut off the foot, and the plot can still be read.
expect_one_sheet() {
    for paper in A4 letter; do
        print "$1/summary.html" "$paper"
        grep -qE '^Pages: +1$' printed.info || fail "$1 on $paper: $(grep Pages printed.info)"
        for text in "${@:2}" 'alpha, 2 CPUs, Abacus, 8 GiB of memory' 'collatzbench --fs <a>'; do
            expect_text printed.txt "$text"
        done
        pdftotext -bbox printed.pdf - | awk -F'"' '/>intervals;?</ { height = $8 - $4 }
            END { exit !(height >= 5.5) }' || fail "the plot of $1 on $paper is too small to read"
    done
}

sweep two 2 1
expect_one_sheet two 'fs0 is faster' 'Safety in a power cut' 'Not settled, or not finished'

sweep many 6 4
expect_one_sheet many 'What each factor is worth' 'sync_io on' '11 of 24 bars'

# shellcheck disable=SC2016
trouble='
    ("/mnt/" + "WAREHOUSE_" * 20) as $long
    | .plan = {cases: ([range(30) | "\($long)<b>fs1 workers=\(.)"]), repeats: 6, finished: false}
    | .runs[] |= (.fs.label as $fs | .fs.label = "\($long)<b>\($fs)"
        | .warnings = [{code: "busy", message: ("The machine was busy with \($fs[2:] | "x" * (tonumber + 1)). " * 12)}]
        | if $fs == "fs0" then .safety = {verdict: "at-risk", reason: ("It sends no flush. " * 20)}
          elif $fs == "fs5" then .status = "failed" | .error = "No space left in \($long)" else . end)'
sweep long 6 4 "$trouble"
expect_one_sheet long 'Unfinished' 'at risk' 'more in report.html'
expect_text long/summary.html '/mnt/WAREH…USE_WAREHOUSE_&lt;b&gt;fs1'
grep -A2 'class="choice"' long/summary.html | grep -q 'fs1 sync_io=on' || fail "an unsafe case leads"

# shellcheck disable=SC2016
sweep advised 6 4 "$trouble"' | ([range(9) | "Reason \(.) is long. " * 30]) as $many
    | .advice = {choice: ("Use fs1. " * 90), reasons: $many, unsettled: $many, command: $many[0],
                 factors: ($many | map({text: .})), rejected: ($many | map({label: "fs0", reason: .}))}'
expect_one_sheet advised 'Use fs1.' 'Reason 0' 'To reproduce'

# The report opens with the same page, and goes on.
print many/report.html letter
grep -qE '^Pages: +1$' printed.info && fail "the report has only one page"
[[ $(head -c 60 printed.txt) == '3n+1: 24 cases compared'* ]] || fail "$(head -c 200 printed.txt)"

echo mine >two/summary.html
expect_status 0 "$COLLATZBENCH" report two --no-plot
expect_text err 'summary.html is not a file that collatzbench made'
expect_text two/summary.html mine
