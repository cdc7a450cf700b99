/* A comma, point or space between digits means different things in different countries. Readings
 * that nobody could mean are refused where they are parsed; these are the ones that somebody could.
 */
#include "tools/program/run/doubts.h"

#include "tools/program/run/run.h"

#include <string.h>

#define COUNT (1U << SETTING_COUNT)
#define FRACTIONAL (1U << SETTING_SIZE | 1U << SETTING_SECONDS | 1U << SETTING_REAL)
#define RANGE (1U << SETTING_RANGE)

static const struct doubt {
    unsigned kinds;
    bool needs_list;
    const char *pattern, *rewritten; /* the other reading, as the user would type it */
    const char *reading, *other;
} doubts[] = {
    {COUNT | FRACTIONAL, true, "^([1-9]\\d{0,2}),(\\d{3})(?:,(\\d{3}))?( ?\\D*)$", "\\1\\2\\3\\4",
     "a list (a space after the comma says so)", "one number"},
    {FRACTIONAL, true, "^([1-9]\\d*),(\\d\\d? ?[^\\d,]+)$|^(\\d+),([1-9]s?)$", "\\1\\3.\\2\\4",
     "a list of two (a space after the comma says so)", "a fraction"},
    {COUNT | FRACTIONAL, true, "^([1-9]\\d{0,2}) ([1-9]\\d\\d)$", "\\1,\\2", "one number",
     "a list"},
    {RANGE, false, "^([1-9]\\d{0,2})[, ]([1-9]\\d\\d(?:[, ]\\d{3})*)$", "\\1:\\2",
     "one number, the end of a range from 1", "two ends"},
    {COUNT | FRACTIONAL | RANGE, false, "(?<![\\d.])([1-9]\\d{0,2})\\.(\\d{3})(?!\\d)", "\\1\\2",
     "having a decimal point", "thousands"},
};

static void warn_of(const struct setting *setting, bool takes_list, const char *value)
{
    for (const struct doubt *doubt = doubts; doubt < doubts + G_N_ELEMENTS(doubts); doubt++) {
        if (!(doubt->kinds >> setting->kind & 1) || (doubt->needs_list && !takes_list))
            continue;
        g_autoptr(GRegex) regex = g_regex_new(doubt->pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *other = g_regex_replace(regex, value, -1, 0, doubt->rewritten, 0, NULL);
        if (other && strcmp(other, value) != 0) {
            command_warning("--%s '%s' is read as %s; for %s, write %s", setting->name, value,
                            doubt->reading, doubt->other, other);
            return;
        }
    }
}

void doubts_warn(const struct run_options *options)
{
    for (char **argument = options->arguments; *argument; argument++) {
        g_autofree char *name = argument_name(*argument);
        const struct option_group *group = run_option_groups();
        while (!setting_find(group->table, name))
            group++;
        warn_of(setting_find(group->table, name), group->table != run_options_table,
                argument_value(*argument));
    }
}
