/* Adds scores and warnings to a result. */
#include "workloads/support/score.h"

#include "workloads/support/clock.h"
#include "workloads/support/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void score_add(json_t *result, const char *phase, const char *name, const char *unit, double value,
               enum score_role role)
{
    json_t *score = json_object();
    json_set_text(score, "phase", phase);
    json_set_text(score, "name", name);
    json_set_text(score, "unit", unit);
    json_set_real(score, "value", value);
    if (role != SCORE_EXPLAINS) {
        bool lower = role == SCORE_LOWER || role == SCORE_RANKS_LOWER;
        json_set_text(score, "better", lower ? "lower" : "higher");
    }
    if (role == SCORE_RANKS_HIGHER || role == SCORE_RANKS_LOWER)
        json_set_bool(score, "rank", true);
    json_array_append_new(json_child_array(result, "metrics"), score);
}

void score_latency(json_t *result, const char *phase, const char *name,
                   const struct histogram *latency, double percent, enum score_role role)
{
    if (latency->count == 0)
        return;
    if (percent > 50 && percent < 100 && (double)latency->count * (100 - percent) < 99.9)
        score_warn(result, "few-latencies",
                   "Some phase timed too few operations for its highest percentiles, "
                   "which are then only its worst latency.");
    double us = (double)histogram_percentile_ns(latency, percent) / (double)NS_PER_US;
    score_add(result, phase, name, "us", us, role);
}

void score_warn(json_t *result, const char *code, const char *format, ...)
{
    json_t *warnings = json_child_array(result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (strcmp(json_get_text(json_array_get(warnings, i), "code"), code) == 0)
            return;

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    json_t *warning = json_object();
    json_set_text(warning, "code", code);
    json_set_text(warning, "message", message);
    json_array_append_new(warnings, warning);
}
