/* Turns lists of settings into axes. */
#include "tools/program/run/axes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The end of the `step`th of `steps` runs (from 1) that lead up to a whole range. Steps are a
 * factor of ten apart, until they would span more than a factor of 1000; after that, more steps
 * lie closer. They are rounded to three digits. */
static uint64_t range_step_last(struct range range, uint64_t step, uint64_t steps)
{
    if (step == steps)
        return range.last;
    double decades = fmin((double)(steps - 1), 3) * (double)(steps - step) / (double)(steps - 1);
    double starts = ((double)(range.last - range.first) + 1) / pow(10, decades);
    double unit = pow(10, fmax(0, floor(log10(starts)) - 2));
    return range.first + (uint64_t)fmax(1, round(starts / unit) * unit) - 1;
}

static void add_steps(struct range range, uint64_t steps, GStrv *values)
{
    for (uint64_t step = 1, previous = 0; step <= steps; step++) {
        uint64_t last = range_step_last(range, step, steps);
        if (last > previous)
            strv_take(values, g_strdup_printf("%" PRIu64 ":%" PRIu64, range.first, last));
        previous = last;
    }
}

static struct axis *add_axis(struct axes *axes, size_t count)
{
    axes->items = g_realloc_n(axes->items, axes->count + 1, sizeof *axes->items);
    axes->items[axes->count] = (struct axis){.count = count};
    return &axes->items[axes->count++];
}

static bool collect_setting(const struct run_options *options, struct run_case *blank,
                            enum case_part part, const struct setting *setting, struct axes *axes,
                            struct failure *why)
{
    g_auto(GStrv) given = strv_new();
    g_auto(GStrv) values = strv_new();
    bool valid = run_options_values(options, setting, &given, why);
    if (!*given && setting->kind == SETTING_RANGE)
        strv_add(&given, setting->preset);
    for (size_t i = 0; valid && given[i]; i++) {
        valid = setting_parse(setting, given[i], case_values(blank, part), why);
        if (valid && setting->kind == SETTING_RANGE)
            add_steps(*(const struct range *)setting_field(setting, case_values(blank, part)),
                      options->steps, &values);
        else
            strv_add(&values, given[i]);
    }
    if (*values)
        *add_axis(axes, 0) =
            (struct axis){part, setting, g_strdupv(values), g_strv_length(values), 0};
    return valid;
}

bool axes_collect(const struct run_options *options, struct run_case *blank, struct axes *axes,
                  struct failure *why)
{
    *axes = (struct axes){0};
    for (enum case_part part = 0; part < CASE_PARTS; part++) {
        if (part == PART_WORKLOAD) {
            axes->journal_axis = axes->count;
            add_axis(axes, workload_has_journal(blank->workload)
                               ? g_strv_length(options->journal_fs)
                               : 1);
            axes->target_axis = axes->count;
            add_axis(axes, g_strv_length(options->fs));
        }
        for (const struct setting *row = case_table(blank, part); row && row->name; row++)
            if (strcmp(row->name, "workload") != 0 &&
                !collect_setting(options, blank, part, row, axes, why))
                return false;
    }
    return true;
}

void axes_free(struct axes *axes)
{
    for (size_t i = 0; i < axes->count; i++)
        g_strfreev(axes->items[i].values);
    free(axes->items);
}

double axes_combinations(const struct axes *axes)
{
    double product = 1;
    for (size_t i = 0; i < axes->count; i++)
        product *= (double)axes->items[i].count;
    return product;
}

bool axes_advance(struct axes *axes)
{
    for (size_t i = 0; i < axes->count; i++) {
        struct axis *axis = &axes->items[i];
        if (++axis->at < axis->count)
            return true;
        axis->at = 0;
    }
    return false;
}
