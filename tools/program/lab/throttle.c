/* Most of a database's writes are issued later, by the kernel's flusher threads, so a limit on our
 * processes alone would miss them.
 *
 * Cgroup v1 charges those threads to the root group, so the rule for our device goes there.
 * Cgroup v2 allows no rule at the root, but charges writeback to whoever dirtied the page, if the
 * filesystem cooperates; there the program moves into a group of its own. */
#include "tools/program/lab/throttle.h"

#include "tools/program/machine/filesystem.h"
#include "tools/program/machine/kernel.h"
#include "workloads/support/clock.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Slower than any disk that the lab could be on, so that an ignored rule shows. */
#define CHECK_BYTES_PER_S (16 * MIB)
#define CHECK_SECONDS 0.5
/* The kernel allows a burst of up to 100 ms. */
#define CHECK_TOLERANCE 1.6
#define LEAST_BYTES_PER_S MIB

static const struct throttle magnetic = {"magnetic", 200, 150 * MIB};
static const struct throttle sata_ssd = {"ssd", 40000, 500 * MIB};

static const struct {
    const char *name;
    const struct throttle *throttle;
} presets[] = {{"magnetic", &magnetic}, {"hdd", &magnetic}, {"disk", &magnetic}, {"ssd", &sata_ssd},
               {"sata-ssd", &sata_ssd}, {"none", NULL},     {"off", NULL}};

static bool cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    if (length < suffix_length || strcasecmp(text + length - suffix_length, suffix) != 0)
        return false;
    text[length - suffix_length] = '\0';
    return true;
}

static bool parse_part(char *part, struct throttle *throttle, struct failure *why)
{
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++) {
        if (text_same_name(part, presets[i].name)) {
            *throttle = presets[i].throttle ? *presets[i].throttle : (struct throttle){0};
            return true;
        }
    }
    throttle->preset = NULL;
    if (cut_suffix(part, "iops"))
        return parse_count(part, &throttle->iops, why) && throttle->iops > 0 &&
               throttle->iops < INT32_MAX;
    cut_suffix(part, "/s");
    return parse_size(part, &throttle->bytes_per_s, why) &&
           throttle->bytes_per_s >= LEAST_BYTES_PER_S;
}

bool throttle_parse(const char *text, struct throttle *throttle, struct failure *why)
{
    *throttle = (struct throttle){0};
    g_auto(GStrv) parts = text_split(text, '+');
    bool valid = true;
    for (char **part = parts; valid && *part; part++)
        valid = parse_part(*part, throttle, why);
    return valid || failed(why,
                           "'%s' is no throttle: give magnetic, ssd or none, or operations and "
                           "bytes (1M or more) a second, as in 200iops+20M",
                           text);
}

static bool set_v1_rule(const char *group, const char *name, dev_t device, uint64_t limit,
                        struct failure *why)
{
    g_autofree char *rule = g_strdup_printf("%u:%u %" PRIu64, major(device), minor(device), limit);
    return kernel_set(group, name, rule, why);
}

static bool set_v1_rules(const char *group, dev_t device, const struct throttle *throttle,
                         struct failure *why)
{
    uint64_t iops = throttle->iops, bytes_per_s = throttle->bytes_per_s;
    return set_v1_rule(group, "blkio.throttle.read_iops_device", device, iops, why) &&
           set_v1_rule(group, "blkio.throttle.write_iops_device", device, iops, why) &&
           set_v1_rule(group, "blkio.throttle.read_bps_device", device, bytes_per_s, why) &&
           set_v1_rule(group, "blkio.throttle.write_bps_device", device, bytes_per_s, why);
}

static void append_v2_limit(GString *rule, const char *unit, uint64_t limit)
{
    if (limit == 0)
        g_string_append_printf(rule, " r%s=max w%s=max", unit, unit);
    else
        g_string_append_printf(rule, " r%s=%" PRIu64 " w%s=%" PRIu64, unit, limit, unit, limit);
}

static bool set_rules(const struct throttler *throttler, dev_t device,
                      const struct throttle *throttle, struct failure *why)
{
    if (throttler->has_group) {
        g_autoptr(GString) rule = g_string_new(NULL);
        g_string_printf(rule, "%u:%u", major(device), minor(device));
        append_v2_limit(rule, "iops", throttle->iops);
        append_v2_limit(rule, "bps", throttle->bytes_per_s);
        return kernel_set(throttler->group.place.directory, "io.max", rule->str, why);
    }
    /* A version 1 rule is not inherited, so our own group needs it as well as the root. */
    struct cgroup_place own;
    return cgroup_find_own("blkio", &own, why) && set_v1_rules(own.top, device, throttle, why) &&
           set_v1_rules(own.directory, device, throttle, why);
}

bool throttle_reaches(const char *type, const char *mount_options, struct failure *why)
{
    struct cgroup_place own;
    return !cgroup_find_own("blkio", &own, why) || own.version == 1 ||
           filesystem_writes_back_by_cgroup(type, mount_options) ||
           failed(why, "cgroup v2 cannot throttle its background writeback");
}

static bool open_throttler(struct throttler *throttler, struct failure *why)
{
    struct cgroup_place own;
    if (!cgroup_find_own("blkio", &own, why))
        return false;
    if (own.version == 1 || throttler->has_group)
        return true;
    throttler->has_group = cgroup_create("blkio", &throttler->group, why);
    return throttler->has_group && cgroup_find_own("blkio", &throttler->former, why) &&
           cgroup_join(throttler->group.place.directory, why);
}

bool throttle_is_possible(struct failure *why)
{
    struct throttler throttler = {0};
    bool possible = open_throttler(&throttler, why);
    throttler_close(&throttler);
    return possible || failed_while(why, "the lab cannot throttle");
}

/* Unlike fsync(), syncfs() hands the writing to the flusher threads. */
static bool time_writeback(const char *directory, size_t bytes, double *bytes_per_s,
                           struct failure *why)
{
    int file = filesystem_open_nameless(directory);
    if (file < 0)
        return failed_errno(why, "cannot create a file in %s", directory);
    struct random random = random_seeded(0, 0);
    void *data = g_malloc(bytes);
    random_fill(&random, data, bytes);
    uint64_t start_ns = clock_now_ns();
    bool done = (descriptor_write(file, data, bytes) && syncfs(file) == 0) ||
                failed_errno(why, "cannot write to %s", directory);
    *bytes_per_s = (double)bytes / clock_seconds_since(start_ns);
    g_free(data);
    close(file);
    return done;
}

static bool check_writeback(const struct throttler *throttler, const struct throttle *throttle,
                            dev_t device, const char *directory, json_t *emulated,
                            struct failure *why)
{
    struct throttle trial = {.bytes_per_s = CHECK_BYTES_PER_S};
    if (throttle->bytes_per_s > 0 && throttle->bytes_per_s < trial.bytes_per_s)
        trial.bytes_per_s = throttle->bytes_per_s;
    double limit = (double)trial.bytes_per_s, measured;
    if (!set_rules(throttler, device, &trial, why) ||
        !time_writeback(directory, (size_t)(limit * CHECK_SECONDS), &measured, why))
        return false;
    json_set_count(emulated, "check_limit_bytes_per_s", trial.bytes_per_s);
    json_set_real(emulated, "check_measured_bytes_per_s", round(measured));
    return measured <= CHECK_TOLERANCE * limit ||
           failed(why,
                  "the kernel does not throttle background writeback here: a buffered write "
                  "reached %s/s against a limit of %s/s",
                  format_size((uint64_t)measured).text, format_size(trial.bytes_per_s).text);
}

json_t *throttle_apply(struct throttler *throttler, const struct throttle *throttle, dev_t device,
                       const char *directory, struct failure *why)
{
    json_t *emulated = json_object();
    if (throttle->preset)
        json_set_text(emulated, "preset", throttle->preset);
    if (throttle->iops > 0)
        json_set_count(emulated, "iops", throttle->iops);
    if (throttle->bytes_per_s > 0)
        json_set_count(emulated, "bytes_per_s", throttle->bytes_per_s);
    json_set_text(emulated, "not_modelled",
                  "seeks, the latency of one request, cache flushes, garbage collection, and reads "
                  "competing with writes");
    if (open_throttler(throttler, why) &&
        check_writeback(throttler, throttle, device, directory, emulated, why) &&
        set_rules(throttler, device, throttle, why))
        return emulated;
    failure_prefix(why, "cannot throttle");
    json_decref(emulated);
    return NULL;
}

void throttle_lift(const struct throttler *throttler, dev_t device)
{
    /* If this fails, the rule still goes when the device does. */
    struct failure ignored;
    set_rules(throttler, device, &(struct throttle){0}, &ignored);
}

void throttler_close(struct throttler *throttler)
{
    struct failure ignored;
    if (throttler->has_group) {
        cgroup_join(throttler->former.directory, &ignored);
        cgroup_remove(&throttler->group);
    }
    throttler->has_group = false;
}
