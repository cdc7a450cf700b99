#!/usr/bin/env bash
# Whatever the user's shell says about the user's own GT.M or YottaDB, a run keeps to its own files.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

unset gtm_dist
real=$(find /usr/lib /usr/local/lib -maxdepth 4 -path '*/fis-gtm/V*/libgtmshr.so' -printf '%h\n' |
    grep -v '/utf8$' | sort | tail -n 1) || skip "GT.M is not installed"

# An installation that behaves as YottaDB does: a ydb_ variable overrides its gtm one.
mkdir yottadb users
ln -s "$real"/* yottadb
rm yottadb/mumps
cat >yottadb/mumps <<END
#!/bin/sh
env >>"$scratch/seen"
gtmgbldir=\${ydb_gbldir:-\$gtmgbldir} gtm_dist="$real" exec "$real/mumps" "\$@"
END
chmod +x yottadb/mumps
gtm_dist=$scratch/yottadb ydb_gbldir=$scratch/users/own.gld gtm_repl_instance=$scratch/users/repl \
    GTMXC=$scratch/users/calls "$COLLATZBENCH" --engine gtm --range 1:100 --no-plot >out 2>err || true
expect_text seen gtmgbldir=
! grep "$scratch/users" seen || fail "GT.M inherited the user's variables"
expect_empty users

gtm_etrap='halt' gtm_chset=UTF-8 gtmgbldir=$scratch/users/own.gld measure --engine gtm --range 1:100
expect_empty users

if [[ -d $real/utf8 ]]; then
    gtm_dist=$real/utf8/ measure --engine gtm --range 1:100
    expect_json out ".runs[0].engine_version == \"${real##*/}\""
fi
