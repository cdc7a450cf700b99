#!/usr/bin/env bash
# The check behind tools/lint lets includes point downwards only.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
mkdir -p engine/{low,high,stray} tools
printf 'engine\ntools\n' >.layers
printf '# lowest first\nlow\nhigh # the top\n' >engine/.layers

# include_in FILE HEADER STATUS
include_in() {
    echo "#include \"$2\"" >"$1"
    expect_status "$3" awk -f "$COLLATZBENCH_SOURCE/tools/layers.awk" "$1"
}

include_in engine/high/a.c engine/low/b.h 0
include_in engine/low/a.c engine/low/b.h 0
include_in tools/a.c engine/high/b.h 0
include_in engine/low/a.c engine/high/b.h 1
expect_text err "engine/low/a.c:1: engine/high/b.h is in a layer above engine/low"
include_in engine/high/a.c tools/b.h 1
include_in engine/low/a.c ../high/b.h 1
include_in engine/stray/a.c engine/low/b.h 1
expect_text err "engine/.layers does not list stray"
