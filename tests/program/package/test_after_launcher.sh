#!/usr/bin/env bash
# The launcher builds only the target `collatzbench`, and `cmake --install` must find the rest too.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

expect_status 0 cmake -S "$COLLATZBENCH_SOURCE" -B build -DCMAKE_BUILD_TYPE=None -DCOLLATZBENCH_TESTS=OFF
expect_status 0 cmake --build build --parallel 2 --target collatzbench
expect_status 0 cmake --install build --prefix prefix
expect_text prefix/share/man/man1/collatzbench.1 COLLATZBENCH
compgen -G 'prefix/lib*/libhailstone.so' >/dev/null || fail "the shared library was not installed"
