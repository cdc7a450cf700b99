/* collatzbench-mpi: the only code that is linked to MPI (see ../ranks.h).
 *
 * Its standard input is a socket to one rank of collatzbench. For each line that it reads there,
 * it gathers the lines of all ranks, and answers {"rank": N, "messages": [line, line...]}. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* MPI waits by spinning, which would take a CPU from the ranks that are still being timed. */
static void wait_for_all_ranks(void)
{
    const struct timespec nap = {.tv_nsec = 500000};
    MPI_Request arrival;
    MPI_Ibarrier(MPI_COMM_WORLD, &arrival);
    for (int arrived = 0; MPI_Test(&arrival, &arrived, MPI_STATUS_IGNORE), !arrived;)
        nanosleep(&nap, NULL);
}

static bool relay(char *line, int length, int rank, int count)
{
    int *lengths = calloc(2 * (size_t)count, sizeof *lengths);
    if (!lengths)
        return false;
    int *offsets = lengths + count, total = 0;
    line[length - 1] = rank + 1 < count ? ',' : ']';
    wait_for_all_ranks();
    MPI_Allgather(&length, 1, MPI_INT, lengths, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++) {
        offsets[i] = total;
        total += lengths[i];
    }
    char *all = calloc((size_t)total + 1, 1);
    if (all)
        MPI_Allgatherv(line, length, MPI_CHAR, all, lengths, offsets, MPI_CHAR, MPI_COMM_WORLD);
    bool answered = all && dprintf(STDIN_FILENO, "{\"rank\":%d,\"messages\":[%s}\n", rank, all) > 0;
    free(all);
    free(lengths);
    return answered;
}

/* MPI's default is to end the whole job on any error of its own. */
int main(int argc, char **argv)
{
    if (isatty(STDIN_FILENO) || argc > 1) {
        fputs("collatzbench starts this program itself: mpirun -n 4 collatzbench ...\n", stderr);
        return 2;
    }
    signal(SIGINT, SIG_IGN); /* its rank decides when to stop */
    signal(SIGTERM, SIG_IGN);
    int rank, count;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);

    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, stdin)) > 0;)
        if (!relay(line, (int)length, rank, count))
            MPI_Abort(MPI_COMM_WORLD, 1);
    free(line);
    MPI_Finalize();
    return 0;
}
