#!/bin/bash
# Runs the commands that the README and the pages on the tools show, as an ordinary user: every
# `sh` block, in order, except those that a <!-- slow --> comment precedes.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"

quick_commands() {
    awk '/^```/ { if (inside) inside = quick = 0; else { inside = 1; quick = $0 == "```sh" && !slow } }
         !/^```/ && quick { print }
         NF { slow = /<!-- slow -->/ }' "$1"
}

for page in README.md docs/{db,extracts,teaching,tutorial,workloads/ycsb}.md; do
    commands=$(quick_commands "$COLLATZBENCH_SOURCE/$page")
    [[ $commands == *collatzbench* ]] || fail "$page shows no quick command"
    rm -f shop.hail* # each page begins afresh
    PATH=$home:$PATH expect_status 0 as_user bash -euxo pipefail -c "$commands" </dev/null
done
