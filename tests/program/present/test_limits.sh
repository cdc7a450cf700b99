#!/bin/bash
# Short of space or memory, a file is whole or absent, and the last line names the cause.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/program/present/results.sh
. "$COLLATZBENCH_SOURCE/tests/program/present/results.sh"

# limited OPTION VALUE COMMAND...: under that ulimit.
limited() { (ulimit "$1" "$2" && exec "${@:3}"); }

expect_refusal '/dev/zero: it is a device, not a result file' report /dev/zero
truncate --size 1025M huge.json
expect_refusal 'larger than 1 GiB, the limit for a result file' report huge.json

# Whatever the limit, and wherever it strikes, the cause is named.
results big 10 -- '.runs[0].samples = [range(40000) | {t_s: ., reads: ., updates: .}]'
kilobytes=20000
until limited -v $kilobytes "$COLLATZBENCH" --version >/dev/null 2>&1; do
    ((kilobytes += 5000))
done
shortages=0
until limited -v $((kilobytes += 2000)) "$COLLATZBENCH" report big --no-plot >out 2>err; do
    expect_text err "out of memory: \`ulimit -v\` allows only"
    ((++shortages))
done
((shortages > 0)) || fail "memory was never short"
expect_text out 'took 10 s'

command -v gnuplot >/dev/null || skip "gnuplot is not installed"

expect_whole_files() {
    local file
    for file in "$1"/* "$1"/.[!.]*; do
        case $file in
        *.png) tail -c 12 "$file" | grep -aq IEND ;;
        *.svg) tail "$file" | grep -q '</svg>' ;;
        *.html) tail "$file" | grep -q '</html>' ;;
        *.json) jq empty "$file" ;;
        *.csv) [[ -z $(tail -c 1 "$file") ]] ;;
        *.new) false ;;
        esac || fail "$file is not whole"
    done
}

# 30 KiB hold the data of a small run, but not all of its PNG files.
expect_status 1 limited -f 30 "$COLLATZBENCH" --workload writers --total-size 8k --workers 1 --out full
expect_whole_files full
[[ $(tail -1 err) == *'.png: File too large'*'The measurements are saved'* ]] || fail "$(cat err)"
for script in full/*.gp; do
    [[ ! -e $script || -e ${script%.gp}.png ]] || fail "a plot that failed left $script"
done
expect_text full/report.html 'Plots are missing: cannot write'
expect_status 0 "$COLLATZBENCH" report full
expect_whole_files full
[[ -s full/timeline.png ]] || fail "the second try drew no plot"

mkdir broken
printf '#!/bin/sh\nexit 1\n' >broken/gnuplot
chmod +x broken/gnuplot
PATH=$PWD/broken:$PATH expect_status 0 "$COLLATZBENCH" --range 100 --out plotless
[[ $(tail -1 err) == 'Results and report.html are in plotless' ]] || fail "$(cat err)"
expect_status 0 env -C plotless gnuplot elapsed.gp
