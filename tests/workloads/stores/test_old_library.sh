#!/usr/bin/env bash
# An optional engine whose library is too old is left out of the build, with advice.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

command -v cmake >/dev/null || skip "cmake is not installed"
mkdir modules
printf 'Name: rocksdb\nDescription: As in Ubuntu 22.04\nVersion: 6.11.4\n' >modules/rocksdb.pc
PKG_CONFIG_PATH=$scratch/modules:${PKG_CONFIG_PATH:-} expect_status 0 cmake -S "$COLLATZBENCH_SOURCE" -B build \
    -DCOLLATZBENCH_TESTS=OFF
expect_text out "Leaving out --engine rocksdb; to have it, install librocksdb-dev (or rocksdb-devel), version 7.8"
expect_text build/compile_commands.json stores/no_rocksdb.c
! grep -q stores/rocksdb.c build/compile_commands.json || fail "the adapter would be compiled"
