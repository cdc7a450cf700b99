#!/usr/bin/env bash
# With --rate 0 a reader has no timetable, so it can never fall behind one.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

measure --workload read-under-write --scale 1 --workers 1 --rate 0 --duration 0.5
expect_json out '.runs[0] | .verified and .requests > 0 and .unserved == 0'
expect_refusal "less than one request" --workload read-under-write --rate 0.1 --duration 1
