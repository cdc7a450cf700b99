#!/usr/bin/env bash
# Four MPI ranks give one merged, verified result.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
OMPI_COMM_WORLD_SIZE=1 measure --range 10 --out alone
! ldd "$COLLATZBENCH" | grep -q libmpi || fail "ordinary runs load MPI"
[[ -x $COLLATZBENCH-mpi ]] || skip "built without MPI"
mpirun --version 2>&1 | grep -q 'Open MPI' || skip "needs Open MPI's mpirun"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun=(mpirun --oversubscribe --mca btl 'self,vader' --mca plm isolated)
mkdir target

expect_status 0 "${mpirun[@]}" -n 4 "$COLLATZBENCH" --fs target --range 1000 --workers 1 --buffers 4M --repeat 2 --json --no-plot
expect_json out '(.runs | length) == 2 and all(.runs[]; .verified and .longest == 178 and .reads == 4 * 3227 and
    [.ranks[] | [.rank, .reads, .verified]] == [range(4) | [., 3227, true]] and
    .elapsed_s == ([.ranks[].elapsed_s] | max))'
made=(results/*)
((${#made[@]} == 1)) || fail "the ranks made ${#made[@]} result directories"
expect_empty target

expect_status 2 "${mpirun[@]}" -n 1 "$COLLATZBENCH" --range 10 : -n 1 "$COLLATZBENCH" --range 10 --fs absent
expect_text err "rank 1: --fs"

# Two ranks on one machine would both change its dirty-page limits. These are an imitation.
mkdir vm
COLLATZBENCH_VM_DIRECTORY=$scratch/vm expect_status 2 "${mpirun[@]}" -n 2 "$COLLATZBENCH" --range 10 \
    --dirty-bytes 64M --allow-system-changes
expect_text err "one MPI rank on each machine"
