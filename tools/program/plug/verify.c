/* `plug verify`: recovers the database of `plug write`, and says what survived. */
#include "tools/program/cut/history.h"
#include "tools/program/cut/sandbox.h"
#include "tools/program/plug/plug.h"
#include "tools/program/plug/site.h"
#include "tools/program/results/results.h"
#include "tools/program/results/safety.h"
#include "workloads/support/file.h"

struct verify_options {
    const char *fs, *acknowledged;
    bool json;
};

static const struct setting verify_settings[] = {
    {TEXT_SETTING("fs", struct verify_options, fs), .preset = ".", .value_name = "DIR",
     .help = "The directory that `plug write` was given"},
    {TEXT_SETTING("acknowledged", struct verify_options, acknowledged), .value_name = "N",
     .help = "The last number that `plug write` printed"},
    {FLAG_SETTING("json", struct verify_options, json), .help = "Print only JSON on stdout"},
    {0},
};

struct recovery {
    const struct plug_site *site;
    uint64_t acknowledged, kept;
    bool intact;
    struct failure damage;
};

static bool recover(void *state, struct failure *damage)
{
    struct recovery *recovery = state;
    return history_recover(&recovery->site->config, recovery->site->seed, &recovery->kept, damage);
}

static enum safety_verdict judge(const struct recovery *recovery, GString *reason)
{
    if (!recovery->intact) {
        g_string_printf(reason, "%s", recovery->damage.text);
        return SAFETY_CORRUPTS;
    }
    g_string_printf(reason, "the database is consistent, and holds %s commits: ",
                    format_count(recovery->kept).text);
    if (recovery->kept >= recovery->acknowledged) {
        g_string_append_printf(reason, "all %s that were acknowledged are among them",
                               format_count(recovery->acknowledged).text);
        return SAFETY_SURVIVED;
    }
    bool allowed = recovery->site->config.settings.commit == STORE_COMMIT_ASYNC;
    g_string_append_printf(reason, "it lost %s of the %s that were acknowledged%s",
                           format_count(recovery->acknowledged - recovery->kept).text,
                           format_count(recovery->acknowledged).text,
                           allowed ? ", which --commit async allows" : "");
    return allowed ? SAFETY_SURVIVED : SAFETY_LOSES_COMMITS;
}

static void print_json(const struct recovery *recovery, enum safety_verdict verdict,
                       const char *reason)
{
    json_auto_t *answer = json_pack("{si}", "schema", 1);
    json_set_text(answer, "verdict", safety_name(verdict));
    json_set_text(answer, "reason", reason);
    json_set_count(answer, "acknowledged", recovery->acknowledged);
    if (recovery->intact)
        json_set_count(answer, "commits", recovery->kept);
    results_print_json(stdout, answer); /* main() reports a failure */
}

static int report(const struct verify_options *options, const struct recovery *recovery)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    enum safety_verdict verdict = judge(recovery, reason);
    bool survived = verdict == SAFETY_SURVIVED;
    struct failure why;
    if (options->json)
        print_json(recovery, verdict, reason->str);
    else
        printf("%s: %s.\n%s", safety_name(verdict), reason->str,
               survived ? "One cut is evidence, not proof. Try several.\n" : "");
    bool had_survived = json_is_true(json_object_get(recovery->site->note, "survived"));
    if (survived != had_survived && !plug_site_save_note(recovery->site, survived, &why))
        command_warning("%s", why.text);
    return survived ? EXIT_OK : EXIT_FAILED;
}

static int verify(const struct verify_options *options, struct plug_site *site,
                  uint64_t acknowledged)
{
    struct recovery recovery = {.site = site, .acknowledged = acknowledged};
    struct failure why;
    enum plug_site_state state = plug_site_open(site, &why);
    if (state == PLUG_SITE_REFUSED)
        return command_error(EXIT_USAGE, "%s", why.text);
    if (state == PLUG_SITE_LOST && !path_exists(site->config.directory))
        return command_error(EXIT_FAILED,
                             "%s. Is its filesystem mounted? If it is, and `plug write` ran here, "
                             "the cut lost the whole database",
                             why.text);
    struct sandbox sandbox = {recover, &recovery, sizeof recovery, .name = "the recovery"};
    enum sandbox_end end = state == PLUG_SITE_OPEN ? sandbox_run(&sandbox, &why) : SANDBOX_FAILED;
    if (end == SANDBOX_ABORTED)
        return command_error(EXIT_FAILED, "%s", why.text);
    recovery.intact = end == SANDBOX_DONE;
    recovery.damage = why;
    return report(options, &recovery);
}

static bool parse_acknowledged(const char *text, uint64_t *count, struct failure *why)
{
    if (!text)
        return failed(why, "give --acknowledged N, the last number that `plug write` printed");
    return parse_count(text, count, why) || failed_while(why, "--acknowledged");
}

static int verify_main(const struct invocation *invocation)
{
    const struct verify_options *options = invocation->options;
    struct plug_site site = {0};
    struct failure why;
    uint64_t acknowledged = 0;
    bool valid = parse_acknowledged(options->acknowledged, &acknowledged, &why) &&
                 plug_site_name(&site, options->fs, NULL, &why);
    int code =
        valid ? verify(options, &site, acknowledged) : command_error(EXIT_USAGE, "%s", why.text);
    plug_site_close(&site);
    return code;
}

const struct command plug_verify_command = {
    .name = "verify",
    .summary = "Recover the database after the cut, and say what survived",
    .description = "Recovers the database as its engine's manual says, checks every record, and "
                   "compares its commits with those that were acknowledged. It exits with 0 if "
                   "they survived, and with 1 if not. The database stays until you remove it, or, "
                   "if it survived, until the next `plug write`.",
    .examples = "collatzbench plug verify --fs /mnt/data --acknowledged 48213",
    .options = verify_settings,
    .options_bytes = sizeof(struct verify_options),
    .main = verify_main,
};
