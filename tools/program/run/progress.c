/* Draws the progress bar. */
#include "tools/program/run/progress.h"

#include "tools/program/cli/terminal.h"
#include "tools/program/run/forecast.h"
#include "workloads/support/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_LINE_EVERY_NS (10 * NS_PER_S)
#define SMOOTHING_S 5.0

enum {
    BAR_CELLS = 24
};

static void follow_rate(struct progress *progress, uint64_t since_ns, uint64_t done,
                        uint64_t now_ns)
{
    if (progress->activity_ns != since_ns || done < progress->last_done) {
        progress->activity_ns = progress->last_ns = since_ns;
        progress->last_done = 0;
    }
    double step_s = seconds_from_ns(now_ns - progress->last_ns);
    if (step_s <= 0)
        return;
    double weight = fmin(1, step_s / fmin(SMOOTHING_S, seconds_from_ns(now_ns - since_ns)));
    double rate_per_s = (double)(done - progress->last_done) / step_s;
    progress->rate_per_s += weight * (rate_per_s - progress->rate_per_s);
    progress->last_done = done;
    progress->last_ns = now_ns;
}

/* While there is only a guess, a trial that overruns it says as much of the later ones. */
static void describe_sweep(const struct progress *progress, double activity_left_s, GString *text)
{
    double spent_s = clock_seconds_since(progress->start_ns);
    double whole_s = fmax(progress->expected_s, spent_s + activity_left_s);
    double later_s = progress->later_s;
    if (progress->basis == PROGRESS_GUESSED)
        later_s *= whole_s / progress->expected_s;
    if (progress->basis == PROGRESS_BUDGET && later_s + progress->expected_s > spent_s)
        g_string_append_printf(text, "  (budget: %s)",
                               forecast_format(later_s + progress->expected_s - spent_s).text);
    else if (progress->basis != PROGRESS_BUDGET && (later_s >= 1 || progress->in_turns))
        g_string_append_printf(text, "  (sweep: %s)",
                               forecast_format(whole_s - spent_s + later_s).text);
}

/* Appends the figures, and returns the fraction done: negative if the activity has no known end. */
static double describe(const struct progress *progress, const struct trial_status *status,
                       const char *unit, uint64_t now_ns, GString *text)
{
    uint64_t done = progress->last_done, goal = status->goal, deadline_ns = status->deadline_ns;
    double spent_s = seconds_from_ns(now_ns - progress->activity_ns);
    double fraction = goal ? fmin(1, (double)done / (double)goal) : -1, left_s = INFINITY;
    if (goal > done && progress->rate_per_s > 0)
        left_s = (double)(goal - done) / progress->rate_per_s;
    if (deadline_ns) {
        double allowed_s = seconds_from_ns(deadline_ns - progress->activity_ns);
        fraction = fmin(1, fmax(fraction, spent_s / allowed_s));
        left_s = fmin(left_s, fmax(0, allowed_s - spent_s));
    }
    if (fraction >= 0)
        g_string_append_printf(text, " %3.0f%%", floor(100 * fraction));
    if (done && strcmp(unit, "bytes") == 0)
        g_string_append_printf(text, "  %s/s", format_size((uint64_t)progress->rate_per_s).text);
    else if (done)
        g_string_append_printf(text, "  %s %s/s", format_brief(progress->rate_per_s).text, unit);
    if (left_s < 1e7)
        g_string_append_printf(text, "  %s left", format_seconds(ceil(left_s)).text);
    else if (spent_s >= 1)
        g_string_append_printf(text, "  %s so far", format_seconds(floor(spent_s)).text);
    describe_sweep(progress, left_s < 1e7 ? left_s : 0, text);
    return fraction;
}

static void draw_bar(const char *heading, double fraction, const char *figures)
{
    int room = (int)terminal_width(stderr) - 1;
    int cells = room - (int)strlen(heading) - (int)strlen(figures) - 3;
    cells = cells > BAR_CELLS ? BAR_CELLS : cells;
    g_autoptr(GString) line = g_string_new(heading);
    if (fraction >= 0 && cells >= 5) {
        g_string_append(line, " [");
        for (int cell = 0; cell < cells; cell++)
            g_string_append_printf(line, "%c", cell < (int)(fraction * cells) ? '#' : '.');
        g_string_append(line, "]");
    }
    g_string_append_printf(line, "%s", figures);
    fprintf(stderr, "\r%.*s\033[K", room, line->str);
}

void progress_update(struct progress *progress, const struct trial_status *status, const char *unit)
{
    uint64_t since_ns = status->since_ns, now_ns = clock_now_ns();
    if (!progress->position || since_ns == 0)
        return;
    follow_rate(progress, since_ns, status->done, now_ns);
    if (!progress->shown_ns)
        progress->shown_ns = now_ns;
    bool bar = terminal_is_interactive(stderr);
    if (!bar && now_ns - progress->shown_ns < PLAIN_LINE_EVERY_NS)
        return;
    progress->shown_ns = now_ns;

    g_autoptr(GString) figures = g_string_new("");
    double fraction = fmin(1, clock_seconds_since(progress->start_ns) / progress->expected_s);
    if (progress->in_turns)
        describe_sweep(progress, 0, figures);
    else
        fraction = describe(progress, status, unit, now_ns, figures);
    const char *activity = progress->in_turns ? "taking turns" : status->activity;
    g_autofree char *heading =
        g_strdup_printf("%s %.*s", progress->position, (int)sizeof status->activity,
                        status->interrupted ? "stopping" : activity);
    if (bar)
        draw_bar(heading, fraction, figures->str);
    else
        fprintf(stderr, "%s%s\n", heading, figures->str);
    progress->bar_shown = bar;
}

void progress_clear(struct progress *progress)
{
    if (progress->bar_shown)
        fputs("\r\033[K", stderr);
    progress->bar_shown = false;
}
