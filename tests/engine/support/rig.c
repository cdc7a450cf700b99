#include "tests/engine/support/rig.h"

#include "engine/journal/writer.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PART_BYTES = 1 << 20,
    PARTS = 4
};

static void *part(uint8_t *memory, size_t index, size_t size)
{
    assert_true(size <= PART_BYTES);
    return memory + index * PART_BYTES;
}

struct bench bench_new(uint64_t seed, enum sim_switching switching, bool sync_io)
{
    struct bench bench = {.sim = sim_new(&(struct sim_settings){
                              .seed = seed, .switching = switching, .keep_log = true}),
                          .chain = {seed + 1, SIM_DATABASE}};
    bench.options = tiny_options(bench.sim);
    bench.options.sync_io = sync_io;
    bench.options.journal_buffer_bytes = 16 << 10;
    bench.options.journal_switch_bytes = HAIL_MIN_JOURNAL_SWITCH_BYTES;
    uint8_t *memory = mmap(NULL, (size_t)PARTS * PART_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    bench.members = part(memory, 0, members_shared_bytes(SLOT_COUNT));
    bench.gate = part(memory, 1, sizeof *bench.gate);
    bench.journal = part(memory, 2, journal_shared_bytes(&bench.options));
    bench.pool = part(memory, 3, pool_shared_bytes(&bench.options));
    members_begin_session(bench.members);
    journal_format(bench.journal, &bench.options, 0);
    pool_format(bench.pool, &bench.options,
                &(struct header){.block_bytes = bench.options.block_bytes});

    const struct hail_system *system = sim_system(bench.sim);
    int file = system->open(bench.sim, SIM_DATABASE, HAIL_OPEN_WRITE | HAIL_OPEN_NEW, 0644);
    assert_int_equal(system->close(bench.sim, file), 0);
    struct rig rig;
    rig_join(&rig, &bench, false);
    journal_set_chain(&rig.journal, &bench.chain);
    assert_done(&rig, journal_start(&rig.journal, 1, false));
    rig_leave(&rig);
    return bench;
}

void bench_free(struct bench *bench)
{
    sim_free(bench->sim);
    assert_int_equal(munmap(bench->members, (size_t)PARTS * PART_BYTES), 0);
}

void rig_join(struct rig *rig, const struct bench *bench, bool read_only)
{
    memset(rig, 0, sizeof *rig);
    os_init(&rig->os, &bench->options);
    assert_done(rig,
                file_open(&rig->os, &rig->file, SIM_DATABASE, read_only ? 0 : HAIL_OPEN_WRITE));
    member_attach(&rig->member, &rig->os, bench->members, &rig->file, read_only);
    rig->gate = (struct gate){.member = &rig->member, .shared = bench->gate};
    journal_attach(&rig->journal, &rig->member, bench->journal);
    assert_done(rig, pool_attach(&rig->pool, &rig->journal, bench->pool));
    if (!read_only)
        assert_done(rig, member_take_slot(&rig->member));
}

void rig_leave(struct rig *rig)
{
    assert_done(rig, member_give_up_slot(&rig->member, HAIL_OK));
    assert_done(rig, pool_detach(&rig->pool, HAIL_OK));
    assert_done(rig, file_close(&rig->os, &rig->journal.file));
    assert_done(rig, file_close(&rig->os, &rig->file));
}

struct offence {
    void (*call)(struct rig *rig);
    int messages;
};

static void offend(void *context, int index)
{
    (void)index;
    const struct offence *offence = context;
    assert_int_equal(setrlimit(RLIMIT_CORE, &(struct rlimit){0}), 0);
    assert_true(dup2(offence->messages, STDERR_FILENO) >= 0);
    struct bench bench = bench_new(1, SIM_AT_CALLS, false);
    struct rig rig;
    rig_join(&rig, &bench, false);
    offence->call(&rig);
}

void assert_breaks_rule(const char *rule, void (*call)(struct rig *rig))
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = start_child(offend, &(struct offence){call, ends[1]}, 0);
    assert_int_equal(close(ends[1]), 0);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    char message[1024] = {0};
    assert_true(read(ends[0], message, sizeof message - 1) >= 0);
    assert_int_equal(close(ends[0]), 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_contains(message, "broke its own rule");
    assert_contains(message, rule);
}
