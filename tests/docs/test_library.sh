#!/bin/bash
# The library's example, built against an installed tree through pkg-config and find_package.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

build=$(dirname "$COLLATZBENCH")
example=$COLLATZBENCH_SOURCE/engine/examples
! grep -q 'COLLATZBENCH_SANITIZE:BOOL=ON' "$build/CMakeCache.txt" ||
    skip "a sanitized library links only into sanitized programs"

expect_status 0 cmake --install "$build" --prefix "$scratch/prefix"
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name hailstone.pc)")
export PKG_CONFIG_PATH
libraries=$(dirname "$PKG_CONFIG_PATH")

read -ra flags <<<"$(pkg-config --cflags --libs hailstone)"
[[ ${flags[*]} == *"$scratch/prefix"* ]] || fail "pkg-config points elsewhere: ${flags[*]}"
expect_status 0 "${CC:-cc}" -std=c11 -Wall -Wextra -Wpedantic -Werror "$example/transfer.c" \
    "${flags[@]}" -o transfer
expect_status 0 env LD_LIBRARY_PATH="$libraries" ./transfer bank.hail ada bo

expect_status 0 cmake -S "$example" -B example -DCMAKE_PREFIX_PATH="$scratch/prefix"
expect_status 0 cmake --build example
expect_status 0 example/transfer bank.hail ada cy

rm "$libraries"/libhailstone.so*
expect_status 0 example/transfer_static bank.hail cy bo
[[ $(<out) == $'ada -20\nbo 20\ncy 0' ]] || fail "wrong balances: $(<out)"
