#!/bin/bash
# The static program runs every lesson as an ordinary user, in a root that holds nothing else.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"

handout=$(dirname "$COLLATZBENCH")/handout/collatzbench
[[ -x $handout ]] || skip "the handout was not built"
((EUID == 0)) || skip "needs root, to change the root"
unshare --mount true || skip "needs the right to mount"

mkdir -p bare/{proc,home,dev}
chmod 777 bare/home
chmod 755 bare
cp "$handout" bare/
in_bare_root() {
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount -t proc proc bare/proc && exec "$@"' - \
        unshare --root=bare --wd=/home --setuid 65534 --setgid 65534 /collatzbench "$@"
}

expect_status 0 "$COLLATZBENCH" lesson
for name in $(awk '/^  [a-z]/ { print $1 }' "$scratch/out" | xargs); do
    [[ $name != sync-io ]] || dd if=/dev/zero of=probe bs=4k count=1 oflag=direct status=none || continue
    expect_status 0 in_bare_root lesson "$name" --scale 0.01
    expect_text "$scratch/out" 'Functions to read'
done
expect_status 0 in_bare_root lesson crash --html crash.html
cmp bare/home/crash.html "$COLLATZBENCH_SOURCE/docs/lessons/crash.html"
expect_status 0 in_bare_root exercises ada
expect_status 0 in_bare_root db put shop.hail apples 12
