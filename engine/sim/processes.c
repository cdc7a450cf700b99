/*
 * The simulated machine's processes and clock. Time stands still while a process runs; when it
 * sleeps, the clock jumps to whichever process wakes first.
 */
#include "engine/sim/machine.h"

enum {
    STACK_BYTES = 256 * 1024,
    YIELD_NS = 10000,
    IDLE_WAITS_OF_A_HANG = 200000,
};

#define UNIX_TIME_AT_BOOT_NS INT64_C(1700000000000000000)

bool sim_is_alive(const struct sim *sim)
{
    return !sim->current->dead;
}

void process_kill(struct sim *sim, struct process *process)
{
    process->dead = true;
    files_close_all(sim, process);
    segments_detach_all(sim, process);
}

/* The living go first, so that no ghost can disturb them. NULL when all have finished. */
static struct process *next_to_wake(struct sim *sim)
{
    struct process *next = NULL;
    for (int i = 0; i < sim->process_count; i++) {
        struct process *process = &sim->processes[i];
        if (!process->finished &&
            (next == NULL ||
             (process->dead == next->dead ? process->wakes_ns < next->wakes_ns : next->dead)))
            next = process;
    }
    return next;
}

static void switch_context(struct process *from, struct process *to)
{
    if (swapcontext(&from->context, &to->context) != 0)
        abort();
}

void sim_sleep(struct sim *sim, uint64_t duration_ns)
{
    struct process *self = sim->current;
    self->wakes_ns = sim->now_ns + duration_ns;
    if (self == &sim->host || next_to_wake(sim) == self)
        sim->now_ns = self->wakes_ns;
    else
        switch_context(self, &sim->host);
}

void process_await(struct sim *sim, const void *word, uint64_t timeout_ns)
{
    struct process *self = sim->current;
    if (++sim->idle_waits == IDLE_WAITS_OF_A_HANG) {
        sim->hung = true;
        sim_crash(sim, SIM_KILL_ALL);
    } else if (sim->idle_waits > 2 * IDLE_WAITS_OF_A_HANG) {
        /* Not even failing calls end its wait, so it can only be abandoned. */
        if (self == &sim->host)
            abort();
        self->finished = true;
    }
    self->awaited_word = word;
    sim_sleep(sim, timeout_ns);
    self->awaited_word = NULL;
}

void processes_wake(struct sim *sim, const void *word)
{
    for (int i = 0; i < sim->process_count; i++) {
        if (sim->processes[i].awaited_word == word)
            sim->processes[i].wakes_ns = sim->now_ns + dice_below(&sim->dice, YIELD_NS);
    }
}

/* makecontext() passes only ints, so the machine's address comes in two halves. */
static void enter_process(unsigned high, unsigned low)
{
    struct sim *sim = (struct sim *)(uintptr_t)((uint64_t)high << 32 | low);
    sim->body(sim->body_context, (int)(sim->current - sim->processes));
    sim->current->finished = true;
}

static void start_process(struct sim *sim, struct process *process)
{
    if (process->stack == NULL)
        process->stack = must_have(malloc(STACK_BYTES));
    process->finished = false;
    process->dead = false;
    process->awaited_word = NULL;
    process->wakes_ns = sim->now_ns + dice_below(&sim->dice, YIELD_NS);
    if (getcontext(&process->context) != 0)
        abort();
    process->context.uc_stack = (stack_t){.ss_sp = process->stack, .ss_size = STACK_BYTES};
    process->context.uc_link = &sim->host.context;
    uint64_t address = (uintptr_t)sim;
    makecontext(&process->context, (void (*)(void))enter_process, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

bool sim_run(struct sim *sim, int count, sim_process_body *body, void *context)
{
    if (count > SIM_MAX_PROCESSES)
        abort();
    sim->process_count = count;
    sim->body = body;
    sim->body_context = context;
    sim->idle_waits = 0;
    sim->hung = false;
    for (int i = 0; i < count; i++)
        start_process(sim, &sim->processes[i]);

    for (struct process *next; (next = next_to_wake(sim)) != NULL;) {
        sim->now_ns = max_u64(sim->now_ns, next->wakes_ns);
        sim->current = next;
        switch_context(&sim->host, next);
    }
    sim->current = &sim->host;
    return !sim->hung;
}

void processes_free(struct sim *sim)
{
    for (int i = 0; i < SIM_MAX_PROCESSES; i++)
        free(sim->processes[i].stack);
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
}
