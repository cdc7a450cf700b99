# shellcheck shell=bash
# Result files with known figures, for the test scripts here.

# results DIRECTORY SECONDS... [-- JQ_FILTER]: one case, with a run for each time.
results() {
    local directory=$1 times=()
    shift
    while (($#)) && [[ $1 != -- ]]; do
        times+=("$1")
        shift
    done
    mkdir -p -- "$directory"
    printf '%s\n' "${times[@]}" | jq -s '{
        schema: 1, machine: {hostname: "alpha", kernel: "6.1"},
        runs: map({workload: "collatz", engine: "hailstone", status: "ok", first: 1, last: 1000,
                   fs: {type: "xfs", path: "/mnt", free_bytes: .}, settings: {sync_io: false},
                   elapsed_s: ., reads_per_s: (3000 / .), updates_per_s: (2000 / .)})
    }'"| ${2:-.}" >"$directory/results.json"
}
