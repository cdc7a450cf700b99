/* What the measured processes do: load, work, and read the counters before and after. */
#include "tools/program/lesson/subject.h"

#include "tools/program/machine/kernel.h"
#include "tools/program/machine/page_cache.h"
#include "workloads/stores/settings.h"
#include "workloads/support/child.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/random.h"
#include "workloads/workload.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ATTACH_MS = 3, /* allowed for each further process before the clock starts */
};

enum operation {
    PUT,
    GET,
};

static bool operate(struct store *store, enum operation operation, uint64_t index,
                    struct random *random, struct failure *why)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%0*" PRIu64, EXPERIMENT_KEY_BYTES, index);
    char bytes[EXPERIMENT_VALUE_BYTES];
    struct store_bytes key = {digits, EXPERIMENT_KEY_BYTES};
    struct store_bytes value = {bytes, sizeof bytes};
    if (operation == PUT)
        random_fill(random, bytes, sizeof bytes);
    enum store_status status =
        operation == PUT ? store_put(store, key, value) : store_get(store, key, &value);
    if (status == STORE_MISSING)
        return failed(why, "the key %s was stored, and is gone", digits);
    return store_succeeded(store, status == STORE_OK ? store_boundary(store) : status, why);
}

/* Loads with the engine's defaults, which are quick, whatever the experiment is going to use. */
static bool load(const struct subject *subject, struct failure *why)
{
    const struct experiment *experiment = &subject->experiment;
    struct store_config config = subject->config;
    config.settings = store_default_settings(store_engine(&experiment->settings)->name);
    struct random random = random_seeded(subject->seed, EXPERIMENT_PROCESSES_MAX);
    struct store store;
    if (!store_succeeded(&store, store_create(&store, &config, NULL), why))
        return false;
    bool ok = true;
    for (uint64_t i = 0; ok && i < experiment->keys; i++)
        ok = operate(&store, PUT, experiment->loaded_backwards ? experiment->keys - 1 - i : i,
                     &random, why);
    enum store_status closed = store_finish(&store, NULL);
    return ok && store_succeeded(&store, closed, why);
}

static bool work(struct subject *subject, struct store *store, uint32_t process,
                 struct failure *why)
{
    const struct experiment *experiment = &subject->experiment;
    const uint64_t end_ns = subject->start_ns + ns_from_seconds(experiment->duration_s);
    struct random random = random_seeded(subject->seed, process);
    clock_sleep_until_ns(subject->start_ns);

    uint64_t done = 0;
    do {
        if (experiment->epoch_every && done > 0 && done % experiment->epoch_every == 0 &&
            !store_succeeded(store, store_checkpoint(store), why))
            return false;
        uint64_t choice = experiment->activity == UPDATE_IN_ORDER
                              ? done % experiment->keys
                              : random_below(&random, experiment->keys);
        if (!operate(store, experiment->activity == READ_AT_RANDOM ? GET : PUT, choice, &random,
                     why))
            return false;
    } while (++done < experiment->operations && clock_now_ns() < end_ns);
    subject->operations += done;
    return true;
}

static _Noreturn void leave(struct subject *subject, bool ok, const struct failure *why)
{
    if (!ok && !atomic_flag_test_and_set(&subject->has_failed))
        subject->why = *why;
    _exit(ok ? EXIT_OK : EXIT_FAILED);
}

static const struct store_observer *observer_of(const struct subject *subject)
{
    return subject->observer.observe ? &subject->observer : NULL;
}

static _Noreturn void follow(struct subject *subject, uint32_t process)
{
    while (subject->start_ns == 0)
        clock_sleep_until_ns(clock_now_ns() + NS_PER_MS);
    struct failure why;
    struct store store;
    bool ok = store_succeeded(&store, store_attach(&store, &subject->config, observer_of(subject)),
                              &why) &&
              work(subject, &store, process, &why) &&
              store_succeeded(&store, store_detach(&store), &why);
    leave(subject, ok, &why);
}

static bool wait_for_followers(uint32_t count, struct failure *why)
{
    for (; count > 0; count--) {
        int status = 0;
        if (wait(&status) < 0)
            return failed_errno(why, "cannot wait for a writer");
        if (status != 0) {
            child_describe_end(status, "a writer", why);
            return false;
        }
    }
    return true;
}

static bool count_cached_journal(struct subject *subject, struct failure *why)
{
    const char *directory = subject->config.journal_directory;
    g_auto(GStrv) names = strv_new();
    bool ok = directory_list(directory, &names, why);
    for (size_t i = 0; ok && names[i]; i++) {
        char *path = g_build_filename(directory, names[i], NULL);
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            subject->measurement.journal_cached_bytes += descriptor_cached_bytes(file);
            close(file);
        } else if (errno != ENOENT) { /* the engine may drop a generation meanwhile */
            ok = failed_errno(why, "cannot open %s", path);
        }
        free(path);
    }
    return ok;
}

static bool prepare_caches(const struct subject *subject, struct store *store, struct failure *why)
{
    const struct experiment *experiment = &subject->experiment;
    for (uint64_t i = 0; experiment->warm_pool && i < experiment->keys; i++)
        if (!operate(store, GET, i, NULL, why))
            return false;
    return !experiment->cold_page_cache || page_cache_evict(subject->config.directory, why);
}

struct kernel_io {
    uint64_t fetched_bytes; /* from the disk */
    uint64_t written_bytes; /* as passed to write calls */
};

/* Of this process. Zeroes if the kernel keeps no such accounts. */
static struct kernel_io read_kernel_io(void)
{
    struct kernel_io io = {0};
    kernel_field_number("/proc/self", "io", "read_bytes", &io.fetched_bytes);
    kernel_field_number("/proc/self", "io", "wchar", &io.written_bytes);
    return io;
}

static bool measure(struct subject *subject, struct store *store, struct failure *why)
{
    const struct experiment *experiment = &subject->experiment;
    struct measurement *result = &subject->measurement;
    if (!store_succeeded(store, store_read_stats(store, &result->before), why))
        return false;
    const struct kernel_io before = read_kernel_io();
    subject->start_ns = clock_now_ns() + (experiment->processes - 1) * ATTACH_MS * NS_PER_MS;
    if (!work(subject, store, 0, why) || !wait_for_followers(experiment->processes - 1, why))
        return false;
    /* What is still in the journal buffer would be missing from the count of cached bytes. */
    if (experiment->counts_cached_journal && !store_succeeded(store, store_sync(store), why))
        return false;
    double work_s = clock_seconds_since(subject->start_ns);
    if (experiment->counts_cached_journal && !count_cached_journal(subject, why))
        return false;

    uint64_t flush_start_ns = clock_now_ns();
    if (!store_succeeded(
            store, experiment->ends_in_kill ? store_sync(store) : store_checkpoint(store), why))
        return false;
    result->flush_s = clock_seconds_since(flush_start_ns);
    result->elapsed_s = work_s + result->flush_s;
    result->operations = subject->operations;
    const struct kernel_io after = read_kernel_io();
    result->kernel_read_bytes = after.fetched_bytes - before.fetched_bytes;
    result->written_bytes = after.written_bytes - before.written_bytes;
    return store_succeeded(store, store_read_stats(store, &result->after), why);
}

static bool lead(struct subject *subject, struct failure *why)
{
    if (!load(subject, why))
        return false;
    /* No store is open at this moment, as a fork requires. */
    for (uint32_t process = 1; process < subject->experiment.processes; process++) {
        pid_t child = child_fork();
        if (child < 0)
            return failed_errno(why, "cannot start a writer");
        if (child == 0)
            follow(subject, process);
    }
    struct store store;
    if (!store_succeeded(&store, store_reopen(&store, &subject->config, observer_of(subject)),
                         why) ||
        !prepare_caches(subject, &store, why) || !measure(subject, &store, why))
        return false;
    if (!subject->experiment.ends_in_kill &&
        !store_succeeded(&store, store_finish(&store, NULL), why))
        return false;
    subject->finished = true;
    if (subject->experiment.ends_in_kill)
        raise(SIGKILL);
    return true;
}

void subject_main(struct subject *subject)
{
    struct failure why;
    leave(subject, lead(subject, &why), &why);
}
