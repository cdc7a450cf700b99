# shellcheck shell=bash
# What every test script sources:  . "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
# The script then runs in a fresh directory, $scratch. $COLLATZBENCH is the built program.
set -euo pipefail

scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/collatzbench-test-XXXXXX")
cd "$scratch"

# A script that mounts or starts something redefines this.
tidy_up() { :; }
trap 'tidy_up; cd /; chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED (${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}): $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# expect_status STATUS COMMAND...: runs it, with its output in the files `out` and `err`.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >"$scratch/out" 2>"$scratch/err" || status=$?
    [[ $status == "$expected" ]] ||
        fail "$* ended with $status, not $expected: $(cat "$scratch/out" "$scratch/err")"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "'$2' is not in $1: $(head -c 4000 "$1")"
}

# expect_json FILE FILTER: the jq filter must be true of the file.
expect_json() {
    jq -e "${@:3}" "$2" "$1" >/dev/null || fail "$1 does not satisfy $2"
}

# wait_until COMMAND...: for at most a minute.
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.02
    done
}

# measure ARGUMENT...: a run that must succeed, with its results as JSON in the file `out`.
measure() {
    expect_status 0 "$COLLATZBENCH" --json --quiet --no-plot "$@"
}

# expect_refusal TEXT ARGUMENT...: exit status 2, and one line on stderr that holds TEXT.
expect_refusal() {
    expect_status 2 "$COLLATZBENCH" "${@:2}"
    expect_text "$scratch/err" "$1"
    [[ $(wc -l <"$scratch/err") == 1 ]] || fail "more than one message: $(cat "$scratch/err")"
}

expect_empty() {
    [[ -z $(ls -A -- "$1") ]] || fail "left in $1: $(ls -A -- "$1")"
}

# descendants PID, and gone PID
descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

gone() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

# browser OPTION...: headless Chromium, with no network and a profile of its own.
browser() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update)
    ((EUID != 0)) || flags+=(--no-sandbox) # it does not start as root otherwise
    HOME=$scratch chromium "${flags[@]}" --user-data-dir="$scratch/browser" "$@"
}

# transcript PAGE TEXT: the lines of that page's block of output which holds TEXT, without its commands.
transcript() {
    awk -v wanted="$2" '/^```/ { if (index(block, wanted)) printf "%s", block; block = ""; inside = /^```(text|console)/; next }
        inside && !/^([a-z]*\$ |\.\.\.$)/ { block = block $0 "\n" }' "$COLLATZBENCH_SOURCE/$1"
}

# expect_transcript PAGE TEXT FILE [REGEX]: FILE has the words of each line of that block, whatever its
# figures. REGEX picks the lines whose words do not depend on how the measurement came out.
expect_transcript() {
    local line lines printed figures='s/[-+]?[0-9][0-9.,]*[kM%]?( (µs|ms|s|B|KiB|MiB)\b)?/N/g'
    lines=$(transcript "$1" "$2" | sed -E "s/ +\(here [^)]*\)$//; $figures" | tr -s ' ' |
        sed 's/^ //' | grep -E "${4:-.}")
    [[ -n $lines ]] || fail "$1 shows no '$2'"
    printed=$(tr -s ' \n' ' ' <"$3" | sed -E "$figures")
    while read -r line; do
        [[ $printed == *"$line"* ]] || fail "$1 shows '$line', which is not in: $printed"
    done <<<"$lines"
}
