/* The lesson on the pool's size: speed falls off a cliff as soon as the data no longer fits. */
#include "tools/program/lesson/experiment.h"

enum {
    RATE,
    POOL,
    HITS,
    MISS_TIME,
    READ_SHARE,
};

/* The first holds the whole database, and tells how large that is. */
static const unsigned pool_percents[] = {300, 90, 75, 50, 25};

static const struct sheet_form form = {.varied = "pool, as a share of the data",
                                       .swept_unit = "%",
                                       .columns = {[RATE] = {"reads/s", "", DRAWN},
                                                   [POOL] = {"pool", "B", LISTED},
                                                   [HITS] = {"served by the pool", "%", DRAWN},
                                                   [MISS_TIME] = {"one miss", "us", LISTED},
                                                   [READ_SHARE] = {"time in misses", "%", LISTED}}};

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)why;
    const size_t last = sheet->row_count - 1;
    const double *fits = sheet->values[0];
    const double *nearly = sheet->values[1];
    lesson_say("With everything in the pool, a read took %s. With room for %u%% of the database, "
               "%s of reads found all their blocks there, and reading was %s before.",
               format_seconds(1 / fits[RATE]).text, pool_percents[1],
               sheet_text(sheet, 1, HITS).text, sheet_compare(sheet, RATE, 1, 0).text);
    if (!isnan(nearly[MISS_TIME]))
        lesson_say("A miss took %s, the time of %.1f hits, and misses took %s of that run.",
                   sheet_text(sheet, 1, MISS_TIME).text, nearly[MISS_TIME] / 1e6 * fits[RATE],
                   sheet_text(sheet, 1, READ_SHARE).text);
    lesson_say(
        "With room for only %u%%, reading was %s with %u%%. The mean read costs a hit, plus the "
        "share of misses times a miss: the dearer a miss, the steeper the cliff.",
        pool_percents[last], sheet_compare(sheet, RATE, last, 1).text, pool_percents[1]);
    if (!classroom->has_direct_io)
        lesson_say("This filesystem has no direct I/O, so a miss only went to the page cache.");
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 100000, 1);
    experiment.activity = READ_AT_RANDOM;
    experiment.warm_pool = true;
    experiment.settings.direct = classroom->has_direct_io;

    uint64_t database_bytes = experiment.keys * (EXPERIMENT_KEY_BYTES + EXPERIMENT_VALUE_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(pool_percents); i++) {
        char name[16] = "all of it";
        if (i > 0)
            snprintf(name, sizeof name, "%u%%", pool_percents[i]);
        experiment.settings.buffers_bytes = database_bytes * pool_percents[i] / 100;
        struct measurement result;
        if (!experiment_run(classroom, &experiment, name, &result, why))
            return false;
        database_bytes = result.after.database_bytes;
        double misses = measured(&result, "blocks_read");
        double read_s = measured(&result, "read_ns") / 1e9;
        SHEET_ADD_AT(sheet, name, MIN(pool_percents[i], 100), measured_rate(&result),
                     (double)experiment.settings.buffers_bytes,
                     fmax(0, 100 - 100 * misses / (double)result.operations),
                     misses > 0 ? 1e6 * read_s / misses : NAN, 100 * read_s / result.elapsed_s);
    }
    classroom->result = sheet->values[1][RATE] / sheet->values[0][RATE];
    return true;
}

const struct lesson pool_size_lesson = {
    .command = {.name = "pool-size",
                .summary = "Pool size and the cliff",
                .description = "One process reads keys at random. A block that is not in the pool "
                               "comes from the disk, past the kernel's cache. At first the pool "
                               "holds the whole database; then it shrinks.",
                LESSON_COMMAND},
    .question = "How much of the speed is left when the pool holds 90% of the database?",
    .choices = {{"less than a third", 1.0 / 3},
                {"a third to two thirds", 2.0 / 3},
                {"more than two thirds", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
