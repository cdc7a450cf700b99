#!/usr/bin/env bash
# tools/bench: its arithmetic on known figures, and a tiny real run.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
bench=$COLLATZBENCH_SOURCE/tools/bench

mkdir known
jq -nc '{title: "T", fastest_target: ">= 3", unit: "s", ours: 1, reached: 2500000} as $common
        | ((9, 4, 6) | $common + {"label": "T: gtm", peer: "gtm", target: ">= 5", ratio: ., theirs: .}),
          ((2, 3) | $common + {"label": "T: lmdb", peer: "lmdb", target: "", ratio: ., theirs: .})' \
    >known/memory.ratios
echo '{"label": "S", "target": "<= 0.75", "ratio": 0.5, "ours": 7, "theirs": 14, "unit": "MB"}' \
    >known/size.ratios
expect_status 0 "$bench" --out known none
expect_text out '| T: gtm | 1:2.5M | 1 s | 6 s | 6× | 4–9 in 3 | ≥ 5: met |'
expect_text out '**the fastest peer**, lmdb | 1:2.5M | 1 s | 2.5 s | 2.5× | 2–3 in 2 | ≥ 3: **missed** |'
expect_text out '| S |  | 7 MB | 14 MB | 0.5× | 1 run | ≤ 0.75: met |'

expect_status 0 "$bench" --out 'a b' --scale 0.0005 --repeat 1 --peers lmdb memory kv
expect_text out '1:5000, no memory cap: **the fastest peer**, lmdb'
expect_text out 'kv, Zipfian mix: lmdb'

# A build that is there already stands for its commit, so this one can tell that it was run.
if commit=$(git -C "$COLLATZBENCH_SOURCE" rev-parse HEAD 2>/dev/null); then
    mkdir -p "old/build-$commit/build"
    printf '#!/bin/sh\necho >>"%s/called"\nexec "%s" "$@"\n' "$PWD" "$COLLATZBENCH" \
        >"old/build-$commit/build/collatzbench"
    chmod +x "old/build-$commit/build/collatzbench"
    expect_status 0 "$bench" --out old --scale 0.001 --repeat 1 --against HEAD main
    expect_text out '1:40000: defaults against HEAD'
    expect_text out '1:40000: best settings against HEAD defaults'
    [[ $(wc -l <called) == 1 ]] || fail "the baseline did not run once"
fi
expect_status 2 "$bench" --against nowhere none
expect_text err nowhere

expect_status 2 "$bench" --scale 0
expect_text err --scale
expect_status 2 "$bench" --peers lmbd
expect_text err lmbd
expect_status 2 "$bench" memroy
expect_text err memroy
