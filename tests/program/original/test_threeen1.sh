#!/usr/bin/env bash
# The original program's lines, and the pointers from other commands.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

threeen1() { "$COLLATZBENCH" threeen1 --quiet --no-plot --buffers 16M "$@"; }
least=$((2 * $(nproc)))
more=$((least + 1))

printf '1 10000 1\r\n  27\t27 %s 5\n1 1000 %s 2\n\n1 5 5\n' $more $more | expect_status 0 threeen1 --out kept
mapfile -t lines <out
((${#lines[@]} == 3)) || fail "an empty line does not end the input: $(cat out)"
block=$(sed -E 's/([0-9])([0-9]{3})$/\1,\2/' <<<$(((9999 + least) / least)))
[[ ${lines[0]} == "1 10,000 (1->$least) (0->$block) 261 27,114,424 "* ]] || fail "${lines[0]}"
[[ ${lines[1]} =~ ^"27 27 $more (5->1) 111 9,232 "(0\ 111\ 112|[1-9].*)$ ]] || fail "${lines[1]}"
[[ ${lines[2]} == "1 1,000 $more 2 178 250,504 "* ]] || fail "${lines[2]}"
expect_json kept/results.json '.runs[0].longest == 261'
expect_json kept/line-3/results.json '.runs[0].settings.block == 2'

expect_status 2 threeen1 <<<'10 1 4'
expect_text err 'line 1: FIRST must be'
expect_status 2 threeen1 --range 5 </dev/null

echo '1 3000000 4 100' >input
printf 'recordcount=10\nworkload=site.ycsb.workloads.CoreWorkload\n' >workloada
printf '[global]\nioengine=psync\n[job]\nrw=randread\n' >job.fio
# points_to TEXT ARGUMENT...
points_to() {
    ! "$COLLATZBENCH" "${@:2}" >out 2>err || fail "${*:2} was accepted"
    expect_text err "$1"
}
points_to 'collatzbench threeen1' 1 3000000 4
points_to 'collatzbench threeen1' --range '1 3000000 4 100'
points_to 'collatzbench threeen1' db load none.hail input
points_to '--workload ycsb --ycsb' study workloada
points_to '--workload ycsb --ycsb' workloada
points_to '--workload io' --workload ycsb --ycsb job.fio
points_to '--workload io' report job.fio
