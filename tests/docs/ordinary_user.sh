# shellcheck shell=bash
# Source this after testing.sh. It makes a home directory with a copy of the program in it, since
# an ordinary user may be unable to reach the build, and goes there.

home=$PWD/home
mkdir "$home"
cp "$COLLATZBENCH" "$home/collatzbench"
cd "$home" || exit

if ((EUID == 0)); then
    chmod go+x ..
    chown 65534:65534 "$home"
    as_user() { HOME=$home setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
else
    as_user() { HOME=$home "$@"; }
fi
