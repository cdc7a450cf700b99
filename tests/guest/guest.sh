# shellcheck shell=bash
# What a test that needs the guest kernel sources, with any options for tools/guest as arguments.
# On the host it starts the test again in a guest; there it goes on as testing.sh does.
if ! grep -q 'User Mode Linux' /proc/cpuinfo; then
    exec "$COLLATZBENCH_SOURCE/tools/guest" "$@" bash "$0"
fi
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
PATH=$PATH:/usr/sbin:/sbin

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# expect_warning true|false CODE: whether the first run in the file `out` has the warning.
expect_warning() {
    expect_json out "(.runs[0].warnings | any(.code == \"$2\")) == $1"
}
