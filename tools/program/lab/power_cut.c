/* Revives the images, and in a sandbox does what a boot and an operator would: fsck, mount, recover
 * the database. Then compares what is there with what had been acknowledged. */
#include "tools/program/lab/power_cut.h"

#include "tools/program/cut/history.h"
#include "tools/program/cut/sandbox.h"
#include "workloads/support/subprocess.h"

#include <sys/wait.h>

enum {
    BOOT_PATIENCE_S = 120,
    PHYSICAL_SECTOR_BYTES = 4096, /* of today's drives, whatever sector they show */
    FSCK_LEFT_ERRORS = 4,         /* the least status after which a boot stops */
};

struct boot {
    struct recording *recording;
    bool needed_hands;   /* fsck gave up, and was told to say yes to everything */
    char complaint[160]; /* why it gave up */
    uint64_t commits;
};

/* e2fsck starts each message with the device, and its last is the same whatever the fault. */
static void note_complaint(struct boot *boot, const char *output)
{
    g_autoptr(GRegex) regex =
        g_regex_new(".*/loop\\d+: (.+?)[.\\s]*\\s\\S+ UNEXPECTED INCONSISTENCY",
                    G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (output && g_regex_match(regex, output, 0, &match)) {
        g_autofree char *fault = g_match_info_fetch(match, 1);
        g_snprintf(boot->complaint, sizeof boot->complaint, " (%s)", fault);
    }
}

static bool fsck(struct boot *boot, const struct image *image, const char *mode,
                 struct failure *why)
{
    g_autofree char *name = g_strconcat("fsck.", image->recipe.type, NULL);
    g_autofree char *installed = subprocess_find(name);
    struct subprocess command = {.arguments = ARGUMENTS(name, mode, image->loop.path),
                                 .keep_output = true};
    bool passed =
        !installed || subprocess_run(&command, why) || command.exit_status < FSCK_LEFT_ERRORS;
    note_complaint(boot, command.output);
    free(command.output);
    return passed;
}

static bool repair_and_mount(struct boot *boot, struct image *image, struct failure *damage)
{
    const char *whose = image->for_journal ? "the journal's filesystem" : "the filesystem";
    if (!fsck(boot, image, "-a", damage)) {
        if (!fsck(boot, image, "-y", damage))
            return failed_while(damage, "%s is beyond repair", whose);
        boot->needed_hands = true;
    }
    return image_mount(image, damage) || failed(damage, "%s does not mount", whose);
}

static bool start_up(void *state, struct failure *damage)
{
    struct boot *boot = state;
    struct recording *recording = boot->recording;
    for (size_t i = 0; i < recording->image_count; i++)
        if (!repair_and_mount(boot, &recording->images[i], damage))
            return false;
    recording_locate_store(recording);
    return history_recover(&recording->config, recording->seed, &boot->commits, damage);
}

static void join_lines(struct failure *message)
{
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(blanks, message->text, -1, 0, " ", 0, NULL);
    g_strlcpy(message->text, g_strstrip(line), sizeof message->text);
}

static void count_losses(const struct timeline *timeline, uint64_t kept, struct cut *cut)
{
    uint64_t acknowledged = cut->moment.acknowledged;
    cut->commits_lost = acknowledged - MIN(kept, acknowledged);
    cut->seconds_lost = timeline_seconds_between(timeline, kept, acknowledged);
}

static void judge_losses(uint64_t kept, struct cut *cut)
{
    const struct moment *moment = &cut->moment;
    cut->verdict = kept < moment->promised ? SAFETY_LOSES_COMMITS : SAFETY_SURVIVED;
    if (cut->commits_lost == 0)
        failure_set(&cut->what, 0, "no acknowledged commit is lost");
    else
        failure_set(&cut->what, 0,
                    "the database lacks the last %s of %s acknowledged commits (%s of work), %s of "
                    "them synced",
                    format_count(cut->commits_lost).text, format_count(moment->acknowledged).text,
                    format_seconds(cut->seconds_lost).text,
                    kept < moment->promised ? format_count(moment->promised - kept).text : "none");
}

static void judge(const struct boot *boot, bool intact, const struct failure *damage,
                  struct cut *cut)
{
    count_losses(boot->recording->timeline, intact ? boot->commits : 0, cut);
    if (intact)
        judge_losses(boot->commits, cut);
    else
        cut->what = *damage;
    if (boot->needed_hands)
        failure_prefix(&cut->what, "fsck stops the boot to ask for help%s. After fsck -y",
                       boot->complaint);
    if (!intact || boot->needed_hands)
        cut->verdict = SAFETY_CORRUPTS;
    join_lines(&cut->what);
}

static bool revive_images(struct recording *recording, enum write_cache cache, struct cut *cut,
                          struct failure *why)
{
    uint32_t sector_bytes = recording->site.sector_bytes;
    struct crash crash = {.record = recording->record,
                          .position = cut->moment.position,
                          .settled = recording->timeline->first,
                          .cache = cache,
                          .atom_bytes = sector_bytes ? sector_bytes : PHYSICAL_SECTOR_BYTES,
                          .seed = cut->seed};
    for (size_t i = 0; i < recording->image_count; i++) {
        struct crash_damage damage;
        if (!image_revive(&recording->images[i], &recording->site, &crash, &damage, why))
            return false;
        cut->damage.kept += damage.kept;
        cut->damage.dropped += damage.dropped;
        cut->damage.torn += damage.torn;
    }
    return true;
}

/* A disk whose server was killed gives errors that are no fault of the subject's. */
static bool disks_are_alive(const struct recording *recording, struct failure *why)
{
    for (size_t i = 0; i < recording->image_count; i++) {
        siginfo_t end = {0};
        id_t server = (id_t)recording->images[i].server.process;
        if (waitid(P_PID, server, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0)
            return failed(why, "the process that served the disk has died");
    }
    return true;
}

static bool examine(struct recording *recording, enum write_cache cache, struct cut *cut,
                    struct failure *why)
{
    struct boot boot = {.recording = recording};
    struct sandbox machine = {start_up,       &boot,           sizeof boot,
                              "the recovery", BOOT_PATIENCE_S, .own_machine = true};
    enum sandbox_end end =
        revive_images(recording, cache, cut, why) ? sandbox_run(&machine, why) : SANDBOX_ABORTED;
    if (end != SANDBOX_ABORTED && !disks_are_alive(recording, why))
        end = SANDBOX_ABORTED;
    if (end != SANDBOX_ABORTED)
        judge(&boot, end == SANDBOX_DONE, why, cut);
    return recording_remove_images(recording, end != SANDBOX_ABORTED, why);
}

bool power_cut(struct recording *recording, uint64_t seed, struct cut *cut, struct failure *why)
{
    *cut = (struct cut){.seed = seed,
                        .moment = timeline_choose(recording->timeline, recording->record, seed)};
    return examine(recording, recording->cache, cut, why);
}

bool power_cut_control(struct recording *recording, struct failure *why)
{
    struct cut none = {.moment = {.position = record_position(recording->record),
                                  .acknowledged = TIMELINE_COMMITS,
                                  .promised = TIMELINE_COMMITS}};
    return examine(recording, WRITE_CACHE_PROTECTED, &none, why) &&
           (none.verdict == SAFETY_SURVIVED ||
            failed(why, "even without a cut, %s", none.what.text));
}
