/*
 * The simulated machine's processes, threads and clock. Time stands still while a thread runs; when
 * it sleeps, the clock jumps to whichever thread wakes first.
 */
#include "engine/sim/machine.h"

#include <errno.h>

enum {
    STACK_BYTES = 256 * 1024,
    YIELD_NS = 10000,
    IDLE_WAITS_OF_A_HANG = 200000,
};

#define UNIX_TIME_AT_BOOT_NS INT64_C(1700000000000000000)
#define NEVER UINT64_MAX

bool sim_is_alive(const struct sim *sim)
{
    return !sim->current->process->dead;
}

static struct thread *host_thread(struct sim *sim)
{
    return &sim->threads[0];
}

/* The host never finishes, so there is always one. */
static struct thread *next_to_wake(struct sim *sim)
{
    struct thread *next = host_thread(sim);
    for (int i = 1; i < sim->thread_count; i++) {
        if (!sim->threads[i].finished && sim->threads[i].wakes_ns < next->wakes_ns)
            next = &sim->threads[i];
    }
    return next;
}

static void run_next(struct sim *sim)
{
    struct thread *self = sim->current;
    struct thread *next = next_to_wake(sim);
    if (next->wakes_ns == NEVER)
        abort(); /* every wait has a time limit, but for the host's and a join */
    sim->now_ns = max_u64(sim->now_ns, next->wakes_ns);
    sim->current = next;
    if (next != self && swapcontext(&self->context, &next->context) != 0)
        abort();
}

static void sleep_until(struct sim *sim, const void *word, uint64_t wakes_ns)
{
    struct thread *self = sim->current;
    self->awaited_word = word;
    self->wakes_ns = wakes_ns;
    run_next(sim);
    self->awaited_word = NULL;
}

void sim_sleep(struct sim *sim, uint64_t duration_ns)
{
    sleep_until(sim, NULL, sim->now_ns + duration_ns);
}

void processes_wake(struct sim *sim, const void *word)
{
    for (int i = 0; i < sim->thread_count; i++) {
        if (sim->threads[i].awaited_word == word)
            sim->threads[i].wakes_ns = sim->now_ns + dice_below(&sim->dice, YIELD_NS);
    }
}

static void finish_thread(struct sim *sim, struct thread *thread)
{
    thread->finished = true;
    processes_wake(sim, thread);
}

/* Its threads never run again. The host's own goes on as a ghost, to free what it holds. */
void process_kill(struct sim *sim, struct process *process)
{
    process->dead = true;
    for (int i = 1; i < sim->thread_count; i++) {
        if (sim->threads[i].process == process && !sim->threads[i].finished)
            finish_thread(sim, &sim->threads[i]);
    }
    files_close_all(sim, process);
    segments_detach_all(sim, process);
    if (process != &sim->host)
        memory_free_all(sim, process);
}

void processes_give_up(struct sim *sim)
{
    if (sim->hung && sim->current == host_thread(sim))
        abort(); /* not even failing calls end its loop */
    sim->hung = true;
    sim->idle_waits = sim->effort = 0;
    sim_crash(sim, SIM_KILL_ALL);
    sim_sleep(sim, 0);
}

void process_await(struct sim *sim, const void *word, uint64_t timeout_ns)
{
    if (++sim->idle_waits == IDLE_WAITS_OF_A_HANG)
        processes_give_up(sim);
    sleep_until(sim, word, sim->now_ns + timeout_ns);
}

/* makecontext() passes only ints, so the machine's address comes in two halves. */
static void enter_thread(unsigned high, unsigned low)
{
    struct sim *sim = (struct sim *)(uintptr_t)((uint64_t)high << 32 | low);
    struct thread *self = sim->current;
    self->body(self->argument);
    finish_thread(sim, self);
    run_next(sim);
}

__attribute__((noinline)) static void prepare_context(struct sim *sim, struct thread *thread)
{
    if (getcontext(&thread->context) != 0)
        abort();
    thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_BYTES};
    uint64_t address = (uintptr_t)sim;
    makecontext(&thread->context, (void (*)(void))enter_thread, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

/* NULL if there are too many. A stack is never reused: its last thread may have died in a call. */
static struct thread *start_thread(struct sim *sim, struct process *process,
                                   void (*body)(void *argument), void *argument)
{
    int index = 1;
    while (index < sim->thread_count && sim->threads[index].process != NULL)
        index++;
    if (index == MAX_THREADS)
        return NULL;
    sim->thread_count = (int)max_u64((uint64_t)sim->thread_count, (uint64_t)index + 1);
    struct thread *thread = &sim->threads[index];
    *thread = (struct thread){.stack = must_have(malloc(STACK_BYTES)),
                              .process = process,
                              .body = body,
                              .argument = argument,
                              .wakes_ns = sim->now_ns + dice_below(&sim->dice, YIELD_NS)};
    prepare_context(sim, thread);
    return thread;
}

static void release_thread(struct thread *thread)
{
    free(thread->stack);
    *thread = (struct thread){.finished = true};
}

static void await_finish(struct sim *sim, struct thread *thread)
{
    while (!thread->finished)
        sleep_until(sim, thread, NEVER);
}

static void run_process(void *machine)
{
    struct sim *sim = machine;
    struct process *process = sim->current->process;
    sim->body(sim->body_context, (int)(process - sim->processes));
    process_kill(sim, process); /* as exit() would, with whatever it has left open */
}

bool sim_run(struct sim *sim, int count, sim_process_body *body, void *context)
{
    struct thread *mains[SIM_MAX_PROCESSES];
    if (count > SIM_MAX_PROCESSES)
        abort();
    sim->process_count = count;
    sim->body = body;
    sim->body_context = context;
    sim->idle_waits = sim->effort = 0;
    sim->hung = false;
    memset(sim->visits, 0, sizeof sim->visits);
    for (int i = 0; i < count; i++) {
        sim->processes[i] = (struct process){0};
        mains[i] = must_have(start_thread(sim, &sim->processes[i], run_process, sim));
    }
    for (int i = 0; i < count; i++)
        await_finish(sim, mains[i]);
    for (int i = 1; i < sim->thread_count; i++) {
        if (sim->threads[i].process != &sim->host)
            release_thread(&sim->threads[i]);
    }
    sim->process_count = 0;
    return !sim->hung;
}

void processes_free(struct sim *sim)
{
    for (int i = 1; i < sim->thread_count; i++)
        release_thread(&sim->threads[i]);
}

static int thread_start(void *context, void (*body)(void *argument), void *argument, void **thread)
{
    struct sim *sim = context;
    if (!sim_is_alive(sim))
        return -EIO;
    *thread = start_thread(sim, sim->current->process, body, argument);
    return *thread != NULL ? 0 : -EAGAIN;
}

static int thread_join(void *context, void *thread)
{
    await_finish(context, thread);
    release_thread(thread);
    return 0;
}

static uint64_t monotonic_ns(void *context)
{
    return ((const struct sim *)context)->now_ns;
}

static int64_t unix_time_ns(void *context)
{
    return UNIX_TIME_AT_BOOT_NS + (int64_t)monotonic_ns(context);
}

static int random_bytes(void *context, void *bytes, size_t size)
{
    dice_fill(&((struct sim *)context)->dice, bytes, size);
    return 0;
}

static void wait_on_word(void *context, const void *word, uint32_t expected, uint64_t timeout_ns)
{
    process_await(context, word, load_u32(word) == expected ? timeout_ns : 0);
}

static void wake_all(void *context, void *word)
{
    processes_wake(context, word);
}

static void yield(void *context)
{
    process_await(context, NULL, YIELD_NS);
}

void processes_install(struct hail_system *system)
{
    system->monotonic_ns = monotonic_ns;
    system->unix_time_ns = unix_time_ns;
    system->random = random_bytes;
    system->wait = wait_on_word;
    system->wake_all = wake_all;
    system->yield = yield;
    system->thread_start = thread_start;
    system->thread_join = thread_join;
}
