# shellcheck shell=bash
# Source this after testing.sh.

# long_enough SECONDS FILTER COMMAND...: runs the command with that --duration. A busy machine may
# get nothing done in that time, so it goes on to longer ones until FILTER is true of the result.
long_enough() {
    local duration
    for duration in "$1" 4 16; do
        expect_status 0 "${@:3}" --duration "$duration"
        if jq -e "$2" out >/dev/null; then
            return
        fi
    done
    fail "even $duration s were too short for $2"
}
