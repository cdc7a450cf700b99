#!/usr/bin/env bash
# The installed program, its man page and its completions work with no checkout.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
build=$(dirname "$COLLATZBENCH")
expect_status 0 cmake --install "$build" --prefix "$scratch/prefix"
installed=prefix/bin/collatzbench

expect_status 0 $installed --version
expect_text out "collatzbench 1."
trace=()
! strace -o /dev/null true 2>/dev/null || trace=(strace -e 'trace=%file' -o opened)
expect_status 0 "${trace[@]}" $installed --range 1000 --out first
[[ -s first/elapsed.png ]] || fail "the installed program drew no plot"
! grep -F "\"$COLLATZBENCH_SOURCE/" opened 2>/dev/null || fail "it looked into the checkout"

# Every option in the help is in the man page, and is offered by the completions.
manual=prefix/share/man/man1/collatzbench.1
completions=prefix/share/bash-completion/completions/collatzbench
# shellcheck source=/dev/null
. $completions
offered() {
    COMP_WORDS=(collatzbench "$@") COMP_CWORD=$#
    _collatzbench || true
    printf '%s\n' "${COMPREPLY[@]}"
}
$installed run --help | sed -n 's/^  \(--[a-z-]*\).*/\1/p' | sort -u >options
(($(wc -l <options) > 40)) || fail "the help lists too few options"
offered run -- | sort >offers
sed 's/\\-/-/g' $manual | grep -o -- '--[a-z-]*' | sort -u >documented
[[ -z $(comm -23 options offers)$(comm -23 options documented) ]] || fail "options are missing"
[[ $(offered --engine hailstone,l) == hailstone,lmdb ]] || fail "a list does not complete"
[[ $(offered --journal = no) == nobefore ]] || fail "a value after = does not complete"
[[ $(offered db int) == integ ]] || fail "a subcommand does not complete"

if command -v groff >/dev/null; then
    expect_status 0 groff -k -man -Tutf8 -ww $manual
    [[ ! -s err ]] || fail "the man page is not clean: $(cat err)"
fi
if command -v zsh >/dev/null; then
    # shellcheck disable=SC2016
    expect_status 0 zsh -fc 'compdef() {}; . $1; previous=--commit; _collatzbench_offer; echo $offer' \
        zsh prefix/share/zsh/site-functions/_collatzbench
    expect_text out "async sync"
fi
