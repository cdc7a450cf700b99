/* Replays the cuts of a saved recording. */
#include "tools/program/lab/replay.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/lab/enclosure.h"
#include "tools/program/lab/power_cut.h"
#include "tools/program/run/options.h"

#include <inttypes.h>

static bool check_options(GStrv arguments, struct run_options *given, struct failure *why)
{
    for (char **argument = arguments; *argument; argument++) {
        g_autofree char *name = argument_name(*argument);
        if (strcmp(name, "seed") != 0)
            return failed(why,
                          "--replay takes everything but --seed from its recording, so it "
                          "takes no --%s",
                          name);
    }
    return run_options_parse((const char *const *)arguments, given, why);
}

static bool check_tools(const struct recording *recording, struct failure *why)
{
    char refusal[STORE_ERROR_MAX];
    for (size_t i = 0; i < recording->image_count; i++)
        if (!image_is_possible(&recording->images[i], why))
            return false;
    return store_check(&recording->config, refusal) || failed(why, "%s", refusal);
}

static void print_subject(const json_t *subject)
{
    const json_t *settings = json_object_get(subject, "settings");
    printf("%s with --commit %s on %s", json_get_text(settings, "engine"),
           json_get_text(settings, "commit"), json_get_text(subject, "database"));
    if (json_object_get(subject, "journal"))
        printf(", its journal on %s", json_get_text(subject, "journal"));
    printf(", with a %s write cache\n", json_get_text(subject, "write_cache"));
}

static void print_cut(const struct recording *recording, const struct cut *cut)
{
    const struct timeline *timeline = recording->timeline;
    printf("\nSeed %" PRIu64 ": the power fails %s, after %" PRIu64 " of %" PRIu64
           " requests to the disk.\n",
           cut->seed, cut->moment.description, cut->moment.position - timeline->first,
           timeline->last - timeline->first);
    printf("  Commits: %" PRIu64 " acknowledged, %" PRIu64 " synced.\n", cut->moment.acknowledged,
           cut->moment.promised);
    printf("  Writes that were not yet safe: %" PRIu64 " kept, %" PRIu64 " dropped, %" PRIu64
           " torn.\n",
           cut->damage.kept, cut->damage.dropped, cut->damage.torn);
    printf("  %s: %s\n", safety_name(cut->verdict), cut->what.text);
}

/* A failure that comes again is what was asked for, and no error. */
static int cut_again(struct recording *recording, const json_t *cuts)
{
    struct failure why;
    print_subject(recording->subject);
    bool fine = power_cut_control(recording, &why);
    for (size_t i = 0; fine && i < json_array_size(cuts); i++) {
        struct cut cut;
        fine = power_cut(recording, json_get_count(json_array_get(cuts, i), "seed"), &cut, &why);
        if (fine)
            print_cut(recording, &cut);
    }
    return fine ? EXIT_OK
                : command_error(interrupt_count() ? EXIT_INTERRUPTED : EXIT_FAILED, "%s", why.text);
}

int replay_cuts(const char *directory, GStrv arguments)
{
    struct recording recording = {0};
    struct run_options given = {0};
    json_auto_t *failures = NULL;
    struct failure why;
    interrupt_catch();
    bool ready = enclosure_enter(&why) && check_options(arguments, &given, &why) &&
                 (recording_load(&recording, directory, &failures, &why) ||
                  failed_while(&why, "--replay")) &&
                 check_tools(&recording, &why);
    json_auto_t *chosen = json_pack("[{sI}]", "seed", (json_int_t)given.seed);
    int code = ready ? cut_again(&recording, *arguments ? chosen : failures)
                     : command_error(EXIT_USAGE, "%s", why.text);
    run_options_free(&given);
    recording_free(&recording);
    enclosure_leave();
    return code;
}
