/* The `lab` command. */
#include "tools/program/cli/command.h"

#include "tools/program/lab/lab.h"
#include "tools/program/lab/replay.h"

struct command_options {
    struct lab_options lab;
    const char *replay;
};

static const struct setting lab_settings[] = {LAB_SETTINGS, {0}};

static const struct setting command_settings[] = {
    LAB_SETTINGS,
    {TEXT_SETTING("replay", struct command_options, replay), .value_name = "DIR",
     .help = "Make again the failed power cuts that a result keeps in DIR, or the one of --seed"},
    {0},
};

void lab_options_to_words(const struct lab_options *options, GStrv *words)
{
    for (const struct setting *setting = lab_settings; setting->name; setting++) {
        const void *field = setting_field(setting, options);
        if (setting->kind == SETTING_TEXTS) {
            const GStrv list = *(const GStrv *)field;
            for (size_t i = 0; list[i]; i++)
                strv_take(words, g_strdup_printf("--%s=%s", setting->name, list[i]));
        } else if (setting->kind == SETTING_TEXT ? *(const char *const *)field != NULL
                                                 : *(const uint64_t *)field != 0) {
            g_autofree char *value = setting_format(setting, options);
            strv_take(words, g_strdup_printf("--%s=%s", setting->name, value));
        }
    }
}

static int lab_main(const struct invocation *invocation)
{
    const struct command_options *options = invocation->options;
    if (!options->replay)
        return lab_run(&options->lab, invocation->run_arguments, NULL);
    g_auto(GStrv) arguments = g_strdupv(invocation->run_arguments);
    lab_options_to_words(&options->lab, &arguments);
    return replay_cuts(options->replay, arguments);
}

const struct command lab_command = {
    .name = "lab",
    .summary = "Compare filesystems made fresh on loop images",
    .description =
        "Makes each filesystem on an image of its own, runs any workload and settings on them all, "
        "and removes them, after a failure, Ctrl-C or a kill too. It formats only images that it "
        "creates, never a device. It needs root.\n\n"
        "A filesystem that the kernel or the installed tools lack, or that cannot be throttled, is "
        "skipped, with the reason.",
    .examples =
        "collatzbench lab --mkfs ext4,xfs,btrfs --range 1:4M --memory 160M\n"
        "collatzbench lab --mkfs ext3:data=journal+noatime,ext3:data=writeback\n"
        "collatzbench lab --mkfs ext4,ext4:nobarrier --commit sync --range 1:5k --power-cuts 20\n"
        "collatzbench lab --mkfs xfs@magnetic,xfs@ssd --prefill 60\n"
        "collatzbench lab --mkfs xfs --journal-mkfs beside,xfs --disk magnetic",
    .options = command_settings,
    .options_bytes = sizeof(struct command_options),
    .run_options = run_option_groups,
    .main = lab_main,
};
