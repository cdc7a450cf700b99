/* The lesson on three designs: a journal, copy-on-write, and a log-structured merge tree. */
#include "tools/program/lesson/experiment.h"
#include "workloads/stores/settings.h"

enum {
    COMMITS,
    WRITTEN,
    READS,
    SIZE,
};

enum {
    JOURNAL,
    COPY_ON_WRITE,
    LSM,
};

static const struct {
    const char *engine;
    const char *name;
    const char *commit; /* what one has to write */
} designs[] = {
    [JOURNAL] =
        {"hailstone", "journal (hailstone)",
         "It appends a record to its journal and syncs; the changed block goes to its old place "
         "later. That write, and the block's before-image, are shared by all its updates in an "
         "epoch."},
    [COPY_ON_WRITE] =
        {"lmdb", "copy-on-write (LMDB)",
         "It never overwrites a live page: it writes a new leaf and a new copy of every page above "
         "it, syncs, and then switches to the new root. So it needs no journal and no recovery."},
    [LSM] = {"rocksdb", "LSM (RocksDB)",
             "It appends to a log and syncs, and later writes sorted files. Merging those is a "
             "debt that "
             "a run this short has mostly not paid, and a read may have to look in several."},
};

static bool measure_design(struct classroom *classroom, size_t design, struct sheet *sheet,
                           struct failure *why)
{
    struct experiment experiment = experiment_new(classroom, 20000, 3);
    experiment.settings.engine = store_default_settings(designs[design].engine).engine;
    experiment.settings.commit = STORE_COMMIT_SYNC;
    struct measurement writing;
    struct measurement reading;
    if (!experiment_run(classroom, &experiment, designs[design].name, &writing, why))
        return false;
    experiment.activity = READ_AT_RANDOM;
    experiment.warm_pool = true;
    experiment.duration_s /= 4;
    if (!experiment_run(classroom, &experiment, designs[design].name, &reading, why))
        return false;
    SHEET_ADD(sheet, designs[design].name, measured_rate(&writing),
              (double)writing.written_bytes / (double)writing.operations, measured_rate(&reading),
              (double)writing.after.database_bytes);
    return true;
}

static const struct sheet_form form = {.varied = "design",
                                       .columns = {[COMMITS] = {"commits/s", "", DRAWN},
                                                   [WRITTEN] = {"written per commit", "B", DRAWN},
                                                   [READS] = {"reads/s", "", DRAWN},
                                                   [SIZE] = {"database", "B", LISTED}}};

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    /* Only the last is optional, so rows and designs keep the same numbers. */
    for (size_t i = 0;
         i < G_N_ELEMENTS(designs) &&
         store_version(store_engines[store_default_settings(designs[i].engine).engine]);
         i++)
        if (!measure_design(classroom, i, sheet, why))
            return false;
    size_t most = JOURNAL;
    for (size_t i = 0; i < sheet->row_count; i++)
        most = sheet->values[i][WRITTEN] > sheet->values[most][WRITTEN] ? i : most;
    classroom->result = sheet->values[most][WRITTEN] > 0 ? (double)most : COPY_ON_WRITE;
    return true;
}

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)classroom;
    (void)why;
    for (size_t i = 0; i < MIN(sheet->row_count, G_N_ELEMENTS(designs)); i++)
        lesson_say("%s: %s per commit, for %d bytes of data. %s", designs[i].name,
                   sheet_text(sheet, i, WRITTEN).text,
                   EXPERIMENT_KEY_BYTES + EXPERIMENT_VALUE_BYTES, designs[i].commit);
    if (sheet->values[JOURNAL][WRITTEN] > 0)
        lesson_say("Those are the bytes that each engine passed to write calls, its final flush "
                   "included. The disk gets at least a page for each sync, however few they are.");
    else
        lesson_say("This kernel keeps no count of a process's writes, so the answer below follows "
                   "from the designs and was not measured.");
    if (sheet->row_count < G_N_ELEMENTS(designs))
        lesson_say("This build has no RocksDB, the third design. A build from source has it if "
                   "librocksdb-dev is installed.");
    return true;
}

const struct lesson engines_lesson = {
    .command = {.name = "engines",
                .summary = "Journal against copy-on-write against LSM",
                .description = "There are three common ways to survive a crash: journal a change "
                               "before making it in place, write changed pages elsewhere, or only "
                               "ever append and merge later. One process makes small durable "
                               "updates on an engine of each kind, and then reads.",
                LESSON_COMMAND},
    .question = "Which writes the most bytes for each commit?",
    .choices = {{"the journal", 1}, {"copy-on-write", 2}, {"the LSM tree", INFINITY}},
    .form = &form,
    .measure = measure,
    .explain = explain,
};
