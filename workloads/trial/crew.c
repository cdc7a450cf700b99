/* The coordinator and its workers meet at a board in shared memory. The coordinator posts a task
 * and raises `round`; each worker does the task and notes that round in its own seat. */
#include "workloads/trial/crew.h"

#include "workloads/support/child.h"
#include "workloads/support/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_NS (10 * NS_PER_S)

/* Two cache lines, because processors fetch them in pairs. */
#define APART alignas(128)

struct seat {
    APART _Atomic uint64_t counts[WORKLOAD_COUNTS_MAX];
    uint64_t end_ns;
    double user_cpu_s, system_cpu_s;
    _Atomic uint32_t finished_round;
    atomic_bool resting; /* since end_ns */
};

struct board {
    APART atomic_bool stop;
    atomic_bool abandon, turn_is_over;
    APART _Atomic uint32_t round;
    _Atomic uint32_t turn;
    _Atomic uint32_t working; /* only to wake the coordinator: the seats say who is done */
    crew_task *task;          /* NULL sends the workers home */
    uint64_t start_ns, end_ns;
    atomic_bool blamed;
    struct failure failure; /* complete once `abandon` is set */
    struct seat seats[];
};

struct member {
    struct crew *crew;
    struct worker worker;
    bool present;
    pid_t process;
    pthread_t thread;
};

struct crew {
    struct board *board;
    struct histogram *latencies; /* shared; latency_count for each worker */
    size_t board_bytes, latencies_bytes, latency_count;
    struct member *members;
    uint32_t size;
    bool threads;
    uint64_t kill_at_ns;
};

/* Both callers check their condition again, so a wait may end early for any reason. */
static void sleep_while_equal(_Atomic uint32_t *word, uint32_t value, const struct timespec *until)
{
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET, value, until, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void add_cpu_time(const struct crew *crew, struct seat *seat, double sign)
{
    struct rusage usage;
    if (getrusage(crew->threads ? RUSAGE_THREAD : RUSAGE_SELF, &usage) != 0)
        return;
    seat->user_cpu_s += sign * seconds_from_timeval(usage.ru_utime);
    seat->system_cpu_s += sign * seconds_from_timeval(usage.ru_stime);
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct board *board = member->crew->board;
    struct seat *seat = &board->seats[member->worker.index];
    for (uint32_t round = 0;;) {
        while (board->round == round)
            sleep_while_equal(&board->round, round, NULL);
        round = board->round;
        if (!board->task)
            return NULL;

        struct failure why;
        member->worker.phase_start_ns = board->start_ns;
        member->worker.phase_end_ns = board->end_ns;
        member->worker.rested_ns = 0;
        add_cpu_time(member->crew, seat, -1);
        if (!board->task(&member->worker, &why))
            crew_abandon(member->crew, &why);
        seat->end_ns = clock_now_ns();
        add_cpu_time(member->crew, seat, +1);
        seat->finished_round = round;
        if (--board->working == 0)
            wake_all(&board->working);
    }
}

void worker_rest(struct worker *worker)
{
    struct board *board = worker->crew->board;
    struct seat *seat = &board->seats[worker->index];
    uint32_t turn = board->turn;
    seat->end_ns = clock_now_ns();
    seat->resting = true;
    if (--board->working == 0)
        wake_all(&board->working);
    while (board->turn == turn)
        sleep_while_equal(&board->turn, turn, NULL);
    worker->rested_ns += board->start_ns - worker->phase_start_ns;
    worker->phase_start_ns = board->start_ns;
    worker->phase_end_ns = board->end_ns;
}

static bool recruit(struct crew *crew, const struct trial *trial, uint32_t index,
                    struct failure *why)
{
    struct member *member = &crew->members[index];
    member->crew = crew;
    member->worker = (struct worker){.trial = trial,
                                     .index = index,
                                     .counts = crew->board->seats[index].counts,
                                     .latencies = crew->latencies + index * crew->latency_count,
                                     .stop = &crew->board->stop,
                                     .abandon = &crew->board->abandon,
                                     .turn_is_over = &crew->board->turn_is_over,
                                     .crew = crew};
    if (crew->threads) {
        errno = pthread_create(&member->thread, NULL, serve, member);
        member->present = errno == 0;
    } else {
        member->process = child_fork();
        if (member->process == 0) {
            serve(member);
            _exit(EXIT_SUCCESS);
        }
        member->present = member->process > 0;
    }
    return member->present || failed_errno(why, "cannot start worker %u", index + 1);
}

struct crew *crew_start(const struct trial *trial, uint32_t size, bool threads, struct failure *why)
{
    struct crew *crew = g_malloc0(sizeof *crew);
    crew->size = size;
    crew->threads = threads;
    crew->members = g_malloc0_n(size, sizeof *crew->members);
    crew->latency_count = workload_latency_count(trial->workload);
    crew->board_bytes = sizeof(struct board) + size * sizeof(struct seat);
    crew->latencies_bytes = size * crew->latency_count * sizeof(struct histogram);
    crew->board = shared_memory_create(crew->board_bytes, why);
    crew->latencies = shared_memory_create(crew->latencies_bytes, why);

    bool started = crew->board && crew->latencies;
    for (uint32_t index = 0; started && index < size; index++)
        started = recruit(crew, trial, index, why);
    if (started)
        return crew;
    crew_dismiss(crew);
    return NULL;
}

uint64_t crew_begin(struct crew *crew, crew_task *task, uint64_t allowed_ns)
{
    struct board *board = crew->board;
    uint32_t present = 0;
    for (uint32_t i = 0; i < crew->size; i++) {
        memset(&board->seats[i], 0, sizeof board->seats[i]);
        present += crew->members[i].present;
    }
    for (size_t i = 0; i < crew->size * crew->latency_count; i++)
        if (crew->latencies[i].count) /* untouched pages take no memory */
            memset(&crew->latencies[i], 0, sizeof crew->latencies[i]);
    crew->kill_at_ns = 0;
    board->stop = board->abandon;
    board->turn_is_over = false;
    board->working = present;
    board->task = task;
    uint64_t start_ns = board->start_ns = clock_now_ns();
    board->end_ns = allowed_ns ? start_ns + allowed_ns : 0;
    board->round++;
    wake_all(&board->round);
    return start_ns;
}

static void notice_death(struct crew *crew, struct member *member)
{
    int status = 0;
    if (waitpid(member->process, &status, WNOHANG) != member->process)
        return;
    member->present = false;
    char who[32];
    snprintf(who, sizeof who, "worker %u", member->worker.index + 1);
    struct failure why;
    child_describe_end(status, who, &why);
    crew_abandon(crew, &why);
    crew->board->abandon = true; /* in case it died while it gave a reason of its own */
}

static bool is_busy(const struct crew *crew, uint32_t index)
{
    return crew->members[index].present && !crew->board->seats[index].resting &&
           crew->board->seats[index].finished_round != crew->board->round;
}

static bool any_busy(const struct crew *crew)
{
    for (uint32_t index = 0; index < crew->size; index++)
        if (is_busy(crew, index))
            return true;
    return false;
}

static void look_after_processes(struct crew *crew)
{
    if (crew->board->abandon && !crew->kill_at_ns)
        crew->kill_at_ns = clock_now_ns() + GRACE_NS;
    bool overdue = crew->kill_at_ns && clock_now_ns() > crew->kill_at_ns;
    for (uint32_t index = 0; index < crew->size; index++) {
        if (crew->members[index].present)
            notice_death(crew, &crew->members[index]);
        if (overdue && is_busy(crew, index))
            kill(crew->members[index].process, SIGKILL);
    }
}

bool crew_wait(struct crew *crew, uint64_t until_ns)
{
    struct timespec until = timespec_from_ns(until_ns);
    uint32_t working = crew->board->working;
    if (any_busy(crew))
        sleep_while_equal(&crew->board->working, working, &until);
    if (any_busy(crew) && !crew->threads)
        look_after_processes(crew);
    return !any_busy(crew);
}

void crew_end_turn(struct crew *crew)
{
    crew->board->turn_is_over = true;
}

bool crew_is_resting(const struct crew *crew)
{
    for (uint32_t index = 0; index < crew->size; index++)
        if (crew->members[index].present && crew->board->seats[index].resting)
            return true;
    return false;
}

uint64_t crew_resume(struct crew *crew)
{
    struct board *board = crew->board;
    uint64_t rested_ns = clock_now_ns() - crew_totals(crew).last_end_ns;
    board->start_ns += rested_ns;
    board->end_ns += board->end_ns ? rested_ns : 0;
    board->turn_is_over = false;
    for (struct seat *seat = board->seats; seat < board->seats + crew->size; seat++) {
        seat->end_ns += rested_ns;
        board->working += atomic_exchange(&seat->resting, false);
    }
    board->turn++;
    wake_all(&board->turn);
    return rested_ns;
}

void crew_stop(struct crew *crew)
{
    crew->board->stop = true;
}

void crew_abandon(struct crew *crew, const struct failure *reason)
{
    if (!atomic_exchange(&crew->board->blamed, true)) {
        crew->board->failure = *reason;
        crew->board->abandon = true;
    }
    crew_stop(crew);
}

bool crew_is_sound(const struct crew *crew, struct failure *why)
{
    return !crew->board->abandon || failed(why, "%s", crew->board->failure.text);
}

struct crew_totals crew_totals(const struct crew *crew)
{
    const struct board *board = crew->board;
    struct crew_totals totals = {.last_end_ns = board->start_ns};
    for (const struct seat *seat = board->seats; seat < board->seats + crew->size; seat++) {
        for (size_t which = 0; which < WORKLOAD_COUNTS_MAX; which++)
            totals.counts[which] += seat->counts[which];
        if (seat->finished_round != board->round && !seat->resting)
            continue;
        if (seat->end_ns > totals.last_end_ns)
            totals.last_end_ns = seat->end_ns;
        totals.busy_s += seconds_from_ns(seat->end_ns - board->start_ns);
        totals.user_cpu_s += seat->user_cpu_s;
        totals.system_cpu_s += seat->system_cpu_s;
    }
    return totals;
}

void crew_merge_latency(const struct crew *crew, size_t which, struct histogram *merged)
{
    memset(merged, 0, sizeof *merged);
    for (size_t i = 0; i < crew->size; i++)
        histogram_merge(merged, &crew->latencies[i * crew->latency_count + which]);
}

void crew_dismiss(struct crew *crew)
{
    if (crew->board && crew->latencies)
        crew_begin(crew, NULL, 0);
    for (struct member *member = crew->members; member < crew->members + crew->size; member++) {
        if (member->present && crew->threads)
            pthread_join(member->thread, NULL);
        else if (member->present)
            while (waitpid(member->process, NULL, 0) < 0 && errno == EINTR)
                continue;
    }
    shared_memory_release(crew->board, crew->board_bytes);
    shared_memory_release(crew->latencies, crew->latencies_bytes);
    free(crew->members);
    free(crew);
}
