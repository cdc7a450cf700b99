#!/usr/bin/env bash
# Globals, large values, `db info` and the journal's filters. Also runs under the sanitizers.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

db() { "$COLLATZBENCH" db "$@"; }
nodes() { db extract m.hail --format zwr | tail -n +3 | cut -d= -f1 | paste -sd' '; }

{ printf '^DIC(%s)=1\n' 4 5 50 '5,"B"' && seq 2500 | sed 's/.*/^DIC(5,&,0)="&"/'; } | db load m.hail >/dev/null
db put m.hail --global '^DIC("5",1,0)' Alabama --journal-keep
[[ $(db get m.hail --global '^DIC(5,1,0)') == Alabama ]] || fail "the node was not replaced"
expect_status 1 db get m.hail '^DIC(5,1,0)'
expect_text err 'add --global'
expect_status 2 db get m.hail --global '^DIC(5'

middle=$(date -u +%FT%T.%NZ)
db delete m.hail --global '^DIC(5)' --node-only --journal-keep
expect_status 0 db get m.hail --global '^DIC(5,"B")'
db delete m.hail --global '^DIC(5)' --journal-keep
[[ $(nodes) == '^DIC(4) ^DIC(50)' ]] || fail "left after the delete: $(nodes | head -c 200)"
expect_status 1 db delete m.hail --global '^DIC(5)' --journal-keep

expect_status 0 db journal m.hail --global --key '^DIC(5,1,0)'
[[ $(grep -cF '^DIC(' out) == 2 ]] || fail "not one put and one delete: $(cat out)"
expect_status 0 db journal m.hail --global --prefix '^DIC(5)' --until-time "$middle"
[[ $(grep -F '^DIC(' out) == *'put ^DIC(5,1,0) = "Alabama"' ]] || fail "not the put alone: $(head out)"
expect_status 0 db journal m.hail --global --prefix '^DIC(5)' --since-time "$middle"
[[ $(grep -c 'delete ^DIC' out) == 2502 ]] || fail "not all the deletes"
expect_status 0 db journal m.hail --key nothing
expect_text out 'None of the'

db put m.hail plain 1
expect_status 1 db extract m.hail m.zwr --format zwr
expect_text err 'the key "plain" is not a global'

printf '"large" = "%01048576d"\n' 1 | db load m.hail >/dev/null
[[ $(db get m.hail large | wc -c) == 1048577 ]] || fail "the large value is not whole"
expect_status 0 db integ m.hail
expect_text out '259 overflow blocks'
expect_status 0 db info m.hail --json
expect_json out '.state == "closed" and .format_version == 2 and .large_values == 1 and .journal_mode == "before"'
printf '"larger" = "%01048577d"\n' 1 | expect_status 1 db load m.hail
expect_text err 'the limit is 1048576'
head -c 70000000 /dev/zero | tr '\0' x | expect_status 1 db load m.hail || true
expect_text err 'longer than 64 MiB'

db backup m.hail copy.hail >/dev/null
expect_status 0 db info copy.hail --json
expect_json out '.is_backup and .backup_position > 0'

cp "$COLLATZBENCH_SOURCE"/tests/engine/fixtures/format-1/crashed.db* .
expect_status 0 db info crashed.db
expect_text out crashed
cmp crashed.db "$COLLATZBENCH_SOURCE/tests/engine/fixtures/format-1/crashed.db"

mkdir live
"$COLLATZBENCH" --fs live --workload commit --duration 60 --buffers 4M --quiet --no-plot >/dev/null 2>&1 &
run=$!
tidy_up() { kill $run || true; wait $run || true; }
is_busy() { db info live/*/ --json 2>/dev/null | jq -en 'input | .state == "open" and .writers >= 2 and .counters.puts > 0' >/dev/null 2>&1; }
wait_until is_busy
