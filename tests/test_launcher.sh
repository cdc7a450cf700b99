#!/usr/bin/env bash
# The launcher builds only when something changed, and installs nothing when told not to.
# It is tried in a tiny stand-in project, so that this takes a moment.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
project="$scratch/a checkout"
mkdir -p "$project"/{engine,workloads,tools,plots} bin
cp "$COLLATZBENCH_SOURCE/collatzbench" "$project"
printf 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_executable(collatzbench tools/main.c)\n' \
    >"$project/CMakeLists.txt"
write_main() { echo "int puts(const char *); int main(int n, char **w) { puts(w[n - 1]); return $1; }" >"$project/tools/main.c"; }
write_main 0
export COLLATZBENCH_NO_INSTALL=1

PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH='' expect_status 1 "$project/collatzbench"
expect_text err "these packages are missing"
expect_text err "lmdb"

ln -s "$project/collatzbench" bin/link
expect_status 0 bin/link 'one word'
expect_text err building
[[ $(<out) == 'one word' ]] || fail "stdout was: $(cat out)"
expect_status 0 bin/link again
[[ ! -s err ]] || fail "it built again: $(cat err)"

write_main 7
expect_status 7 bin/link
write_main oops
expect_status 1 bin/link
expect_text err "the build failed"
