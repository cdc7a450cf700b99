#!/usr/bin/env bash
# Every variable points at a decoy cluster, which this test makes. The run must not reach it.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/workloads/pgbench/postgresql.sh
. "$COLLATZBENCH_SOURCE/tests/workloads/pgbench/postgresql.sh"
bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
[[ -x $bin/initdb ]] || skip "the decoy needs Debian's postgresql"
# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"

unset "${!PG@}"
export PGDATA=$home/decoy PGHOST=$home PGPORT=5433 PGUSER=collatzbench PGDATABASE=postgres
tidy_up() { as_user "$bin/pg_ctl" stop --mode immediate >/dev/null || true; }
expect_status 0 as_user "$bin/initdb" --no-sync --auth trust --username "$PGUSER"
expect_status 0 as_user "$bin/pg_ctl" start --log "$home/decoy.log" \
    --options "-h '' -k '$home' -c log_connections=on -c lc_messages=C"
printf '[decoy]\nhost=%s\nport=%s\n' "$PGHOST" "$PGPORT" >services
printf '\\connect postgres collatzbench %s %s\n' "$PGHOST" "$PGPORT" >.psqlrc
export PGSERVICEFILE=$home/services PGSERVICE=decoy PSQLRC=$home/.psqlrc PGCLUSTER=15/$PGHOST:$PGPORT
export PGOPTIONS='-c synchronous_commit=off -c default_transaction_read_only=on'

# The decoy's owner is the run's, so nothing but the program keeps them apart.
HOME=$home measure "${brief[@]}" --maintenance off
expect_json ../out '.runs[0] | .verified and .postgresql.synchronous_commit == "on"'
! grep "connection received" decoy.log || fail "the run reached the decoy"

expect_status 0 as_user "$bin/psql" --command 'SELECT 1'
expect_text decoy.log "connection received"
