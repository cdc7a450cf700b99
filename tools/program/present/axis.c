/* Chooses the ends and the tics of an axis. */
#include "tools/program/present/axis.h"

#include "tools/program/present/format.h"

#include <math.h>
#include <string.h>

#define TICS_WANTED 8
#define STEP_LIMIT 900 /* keeps round numbers within a double */

/* Step 0 is 1, then come 2, 5, 10, 20... For bytes, a thousand is 1024. */
static double round_number(const struct axis *axis, int step)
{
    static const double digits[] = {1, 2, 5};
    int decade = (int)floor(step / 3.0);
    double value = digits[step - 3 * decade] * pow(10, decade);
    return *axis->unit == 'B' && decade > 0 ? value * pow(1.024, floor(decade / 3.0)) : value;
}

/* The step of the first round number that reaches `value`. */
static int step_at_least(const struct axis *axis, double value)
{
    int step = -STEP_LIMIT;
    while (step < STEP_LIMIT && round_number(axis, step) < value * (1 - 1e-9))
        step++;
    return step;
}

static void add_tic(struct scale *scale, const struct axis *axis, double value)
{
    if (scale->count == AXIS_TICS_MAX)
        return;
    scale->tics[scale->count] = value;
    snprintf(scale->texts[scale->count++].text, sizeof(struct formatted), "%s%.50s",
             value < 0 ? "−" : "",
             value == 0 ? "0" : format_quantity(fabs(value), axis->unit).text);
}

static struct scale linear_scale(const struct axis *axis, double least, double most)
{
    least = fmin(least, 0);
    double least_spacing = (most > least ? most - least : 1) / TICS_WANTED;
    double spacing = *axis->unit == 'B' ? exp2(ceil(log2(fmax(least_spacing, 1))))
                                        : round_number(axis, step_at_least(axis, least_spacing));
    if (*axis->unit == '%')
        spacing = fmax(spacing, 1); /* shares are shown whole */
    int intervals = (int)fmin(fmax(1, ceil(most / spacing - 1e-9)), AXIS_TICS_MAX);
    struct scale scale = {.low = least, .high = spacing * intervals};
    for (int i = (int)fmax(ceil(least / spacing), -AXIS_TICS_MAX); i <= intervals; i++)
        add_tic(&scale, axis, spacing * i);
    return scale;
}

static struct scale logarithmic_scale(const struct axis *axis, double least, double most)
{
    int first = step_at_least(axis, least * (1 + 2e-9)) - 1;
    int last = step_at_least(axis, most);
    if (last <= first) {
        first--;
        last = first + 2;
    }
    /* A margin keeps points off the border. */
    double margin = pow(round_number(axis, last) / round_number(axis, first), 0.02);
    struct scale scale = {.low = fmin(round_number(axis, first), least / margin),
                          .high = fmax(round_number(axis, last), most * margin)};
    int stride = last - first <= TICS_WANTED ? 1 : 3 * ((last - first) / (3 * TICS_WANTED + 3) + 1);
    for (int step = first; step <= last; step++)
        if (step % stride == 0)
            add_tic(&scale, axis, round_number(axis, step));
    return scale;
}

struct scale axis_scale(const struct axis *axis, double least, double most)
{
    if (strcmp(axis->unit, AXIS_PERCENTILES) == 0)
        return (struct scale){
            .low = 1.5,
            .high = AXIS_MAXIMUM * 1.4,
            .count = 6,
            .tics = {2, 10, 100, 1e3, 1e4, AXIS_MAXIMUM},
            .texts = {{"50%"}, {"90%"}, {"99%"}, {"99.9%"}, {"99.99%"}, {"maximum"}},
        };
    return axis->logarithmic ? logarithmic_scale(axis, least, most)
                             : linear_scale(axis, least, most);
}
