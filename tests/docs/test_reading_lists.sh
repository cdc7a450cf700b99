#!/bin/bash
# The lessons' pages send readers to functions, as [`name`](path). Each must be defined there, and
# every picture must exist.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

cd "$COLLATZBENCH_SOURCE/docs/lessons"
functions=0
while read -r page name path; do
    [[ -e $path || $path == ../*.md ]] || fail "$page links to $path, which does not exist"
    [[ $name =~ ^\`([a-z_0-9]+)\`$ && $path == *.[ch] ]] || continue
    grep -qE "^[A-Za-z_].*\b${BASH_REMATCH[1]}\(" "$path" || fail "$page: $name is not in $path"
    functions=$((functions + 1))
done < <(grep -oE '[^[ ]*\]\([^)#]+' ./*.md | sed -E 's/:/ /; s/\]\(/ /')
((functions >= 30)) || fail "only $functions functions were found"
