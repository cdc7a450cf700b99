#!/usr/bin/env bash
# --version and every result name the release, and the commit where it is known.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

said=$("$COLLATZBENCH" --version)
[[ $said =~ ^collatzbench\ ([0-9.]+)\ \(.*\)(\ commit\ ([0-9a-f]{7,}(-dirty)?))?$ ]] || fail "$said"
version=${BASH_REMATCH[1]} commit=${BASH_REMATCH[3]}
measure --range 1:100
expect_json out ".version == \"$version\" and (.commit // \"\") == \"$commit\""

command -v git >/dev/null || exit 0
name_commit() {
    cmake "-DROOT=$scratch/$1" -P "$scratch/$1/commit.cmake"
    cut -d '"' -f 2 commit.h
}
mkdir checkout plain exported
cp "$COLLATZBENCH_SOURCE/tools/program/build_info/commit.cmake" checkout
sed -i -E 's/^set\(commit ".*"\)$/set(commit "$''Format:%h$")/' checkout/commit.cmake # as in a checkout
cp checkout/commit.cmake plain
echo 'commit.cmake export-subst' >checkout/.gitattributes
git -C checkout init -q
git -C checkout add .
git -C checkout -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm first
git -C checkout archive HEAD | tar -xC exported
commit=$(git -C checkout rev-parse --short HEAD)
[[ $(name_commit checkout) == "$commit" ]] || fail "a checkout's commit is wrong"
[[ $(name_commit exported) == "$commit" ]] || fail "an archive's commit is wrong"
[[ -z $(name_commit plain) ]] || fail "a plain copy has a commit"
echo >>checkout/.gitattributes
[[ $(name_commit checkout) == "$commit-dirty" ]] || fail "an edit goes unmarked"
