#!/usr/bin/env bash
# The six mixes, and a user's data, on every engine that is installed.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

engines=hailstone
for engine in lmdb sqlite rocksdb gtm; do
    ! "$COLLATZBENCH" --engine $engine --dry-run >/dev/null 2>&1 || engines+=,$engine
done
ycsb() { measure --workload ycsb --buffers 16M "$@"; }

ycsb --engine "$engines" --ycsb a --ycsb b --ycsb c --ycsb d --ycsb e --ycsb f
expect_json out 'all(.runs[]; .verified and .ycsb.records == 1000 and (.ycsb.operations | add) == 1000)'
expect_json out 'all(.runs[] | select(.settings.ycsb == "e");
                     .latency_us.scan.count == .ycsb.operations.scan and .ycsb.operations.scan > 900
                     and .latency_us.load.count == 1000)'
expect_json out '[.runs[0].metrics[] | select(.rank).phase] == ["load", "run"]'

# Workers that share the latest records, with fields of all lengths, and batches that hide inserts.
cat >crowded <<END
threadcount=3
recordcount=50
operationcount=1500
readproportion=1
updateproportion=1
insertproportion=1
scanproportion=1
readmodifywriteproportion=1
maxscanlength=5
requestdistribution=latest
fieldlengthdistribution=uniform
measurementtype=raw
END
ycsb --engine "$engines" --ycsb crowded --property fieldcount=3 --property fieldlength=9000 --batch 8
expect_json out 'all(.runs[]; .verified and .settings.workers == 3 and all(.ycsb.operations[]; . > 200))'
expect_text out 'have no effect here: measurementtype'

ycsb --property operationcount=100,target=400
expect_json out '.runs[0].ycsb.run_s >= 0.25'

{
    printf 'label\ndate ZWR\n^E=""\n'
    seq 500 | sed 's/.*/^DIC(&,"B")="value &"/'
    printf '^DIC(1,"B")="%0100000d"\n' 7
} >site.zwr
ycsb --engine "$engines" --ycsb crowded --data site.zwr
expect_json out 'all(.runs[]; .verified and .ycsb.records == 501)'
expect_text out 'recordcount'

echo '^A(' >>site.zwr
expect_refusal 'line 505' --workload ycsb --data site.zwr
expect_refusal 'limit is 1 MiB' --workload ycsb --property fieldlength=1000000
expect_refusal 'never end' --workload ycsb --property operationcount=0
expect_refusal 'NAME=VALUE' --workload ycsb --property recordcount
