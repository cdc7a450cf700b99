/* Turns measurements, and text from outside, into what a reader sees. */
#ifndef TOOLS_PRESENT_FORMAT_H
#define TOOLS_PRESENT_FORMAT_H

#include "tools/program/results/cases.h"
#include "workloads/support/number.h"

#include <jansson.h>
#include <stdio.h>

/* "1.44 GiB", "85 µs", "12.3k". The units are those of docs/results.md, and "x" for a ratio.
 * NaN is "". */
struct formatted format_quantity(double value, const char *unit);

/*
 * "12.3 s (11.9–13)", or just "12.3 s" if there is no interval. Ends in another unit name it, and
 * an interval too wide to tell anything is "(too noisy)".
 */
struct formatted format_estimate(struct estimate estimate, const char *unit);

/* Whether a formatted quantity tells its unit, as it does for "s" but not for "tx/s". */
bool format_shows_unit(const char *unit);

/* A metric's name, with the unit if its values will not show it: "rate (tx/s)". Allocated. */
char *format_heading(const char *name, const char *unit);

/* A metric with its phase, for a sentence: "read throughput", "p99 latency". Allocated. */
char *format_metric(const struct metric *metric);

/* The first `most` of an array of strings, and how many more there are. Allocated. */
char *format_names(const json_t *names, size_t most);

/* Every digit, in threes. The value may be a string, being too large for JSON. Allocated. */
char *format_whole(const json_t *value);

/* A published figure with all its digits; a dash if there is none. */
struct formatted format_published(const json_t *value);

/* "slower", "equal within 5%", "unsettled: about 3 min more"; "" if the ratio has no interval. */
struct formatted format_verdict(const struct cases *cases, struct verdict verdict,
                                const struct metric *metric);

/* A time that is only foreseen, and so rounded up: "20 s", "3 min", "2 h". */
struct formatted format_roughly(double seconds);

/* What the worst cut lost: "nothing", "31 commits (180 ms)", "the database"; "" if not known. */
struct formatted format_loss(struct safety safety);

/* "survived 20 cuts; the worst lost 31 commits (180 ms)", "at-risk". Allocated. */
char *format_safety(const struct result_case *item);

/*
 * The words of the "verdict" fields in summary.csv and `compare`: "faster", "no clear difference"
 * and so on; "" if the repeats are too few to tell.
 */
const char *format_difference(struct estimate speedup, bool as_speed);

/* A copy in valid UTF-8 on one line, without control characters. */
char *format_plain(const char *text);

/*
 * As format_plain, with the middle left out if it has more than `most` characters. The middle may
 * be what set it apart, so `number` is then added.
 */
char *format_shortened(const char *text, size_t most, size_t number);

/* The terminal columns that UTF-8 text takes. */
size_t format_width(const char *text);

/* Prints text so that a browser shows it as it is. */
void format_html(FILE *out, const char *text);

#endif
