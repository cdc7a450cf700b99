/* The lesson on eviction: the engine's policies beside the best that could be done. */
#include "engine/sim/sim.h"
#include "tools/program/lesson/lesson.h"
#include "tools/program/lesson/optimum.h"
#include "workloads/support/zipf.h"

#include <inttypes.h>

#define DATABASE SIM_DIRECTORY "/eviction.db"

enum pattern {
    LOOP,
    HOT_SET_AND_SCAN,
    SKEW,
    MOVING_HOT_SET,
    PATTERNS,
};

enum {
    FRAMES = HAIL_MIN_POOL_BLOCKS, /* one set, so any block can have any frame */
    LEAVES = 100,
    KEYS_PER_LEAF = 3,
    LOOP_LEAVES = 20,
    HOT_LEAVES = 10,
    READS_BEFORE_MOVING = 100,
};

static const struct sheet_form form = {
    .varied = "policy",
    .columns = {[LOOP] = {"misses in a loop", "%", DRAWN},
                [HOT_SET_AND_SCAN] = {"hot set and scan", "%", DRAWN},
                [SKEW] = {"skew", "%", DRAWN},
                [MOVING_HOT_SET] = {"moving hot set", "%", DRAWN}}};

#define POLICY_NAME(constant, name) [constant] = #name,
static const char *const policy_names[] = {HAIL_EVICTIONS(POLICY_NAME)};

static uint64_t reads_for(const struct lesson_options *options)
{
    return 2000 + (uint64_t)(18000 * options->scale);
}

static uint64_t leaf_to_read(enum pattern pattern, uint64_t read, const struct zipf *zipf,
                             struct random *random)
{
    switch (pattern) {
    case LOOP:
        return read % LOOP_LEAVES;
    case HOT_SET_AND_SCAN:
        return read % 2 ? random_below(random, HOT_LEAVES)
                        : HOT_LEAVES + read / 2 % (LEAVES - HOT_LEAVES);
    case SKEW:
        return zipf_draw(zipf, random);
    default:
        return (read / READS_BEFORE_MOVING * HOT_LEAVES + random_below(random, HOT_LEAVES)) %
               LEAVES;
    }
}

static hail_bytes key_of(uint64_t number, uint8_t key[2])
{
    key[0] = (uint8_t)(number >> 8);
    key[1] = (uint8_t)number;
    return (hail_bytes){key, 2};
}

/* Keys that arrive in order fill each leaf before the next. */
static int fill(hail_db *db)
{
    static const char value[HAIL_MAX_VALUE_BYTES(HAIL_MIN_BLOCK_BYTES)];
    int status = HAIL_OK;
    for (uint64_t number = 0; status == HAIL_OK && number < (uint64_t)LEAVES * KEYS_PER_LEAF;
         number++)
        status = hail_put(db, key_of(number, (uint8_t[2]){0}), (hail_bytes){value, sizeof value});
    return status;
}

static int read_pattern(hail_db *db, enum pattern pattern, const struct lesson_options *options)
{
    struct zipf zipf = zipf_prepare(LEAVES, 0.99);
    struct random random = random_seeded(options->seed, pattern);
    int status = HAIL_OK;
    for (uint64_t read = 0; status == HAIL_OK && read < reads_for(options); read++) {
        uint64_t leaf = leaf_to_read(pattern, read, &zipf, &random);
        status = hail_get(db, key_of(KEYS_PER_LEAF * leaf, (uint8_t[2]){0}), NULL);
    }
    return status;
}

static void note_use(void *trace, const struct hail_note *note)
{
    if (note->kind == NOTE_USED)
        g_array_append_val(trace, note->block);
}

/* Closes the database after work that gave `status`. */
static bool finish(hail_db *db, int status, hail_statistics *final, struct failure *why)
{
    hail_error error;
    if (status != HAIL_OK)
        failure_set(why, 0, "%s", hail_message(db));
    int closed = hail_close(db, final, &error);
    return status == HAIL_OK && (closed == HAIL_OK || failed(why, "%s", error.message));
}

static bool open_database(struct sim *sim, hail_eviction policy, hail_db **db, struct failure *why)
{
    hail_options options = hail_default_options();
    options.system = sim_system(sim);
    options.create = options.manual_tick = true;
    options.block_bytes = HAIL_MIN_BLOCK_BYTES;
    options.pool_bytes = (uint64_t)FRAMES * options.block_bytes;
    options.journal = HAIL_JOURNAL_OFF;
    options.journal_buffer_bytes = 64 * KIB;
    options.eviction = policy;
    hail_error error;
    return hail_open(DATABASE, &options, db, &error) == HAIL_OK || failed(why, "%s", error.message);
}

/* In percent of the reads. A read may use the root too, so each policy has a trace of its own. */
static bool count_misses(struct sim *sim, hail_eviction policy, enum pattern pattern,
                         const struct lesson_options *options, double *misses, double *fewest,
                         struct failure *why)
{
    g_autoptr(GArray) trace = g_array_new(false, false, sizeof(uint32_t));
    hail_db *db = NULL;
    hail_statistics final;
    sim_watch(sim, note_use, trace);
    if (!open_database(sim, policy, &db, why) ||
        !finish(db, read_pattern(db, pattern, options), &final, why))
        return false;
    double percent = 100 / (double)reads_for(options);
    *misses = percent * (double) final.pool_misses;
    *fewest =
        fmin(*fewest, percent * (double)optimum_misses((void *)trace->data, trace->len, FRAMES));
    return true;
}

static bool measure(struct classroom *classroom, struct sheet *sheet, struct failure *why)
{
    _Static_assert((int)HAIL_EVICTION_COUNT < SHEET_ROWS, "each policy has a row");
    struct sim *sim = sim_new(&(struct sim_settings){.seed = classroom->options->seed});
    hail_db *db = NULL;
    bool fine =
        open_database(sim, HAIL_EVICT_FREQUENCY, &db, why) && finish(db, fill(db), NULL, why);
    double fewest[SHEET_COLUMNS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (hail_eviction policy = 0; fine && policy < HAIL_EVICTION_COUNT; policy++) {
        double misses[SHEET_COLUMNS] = {0};
        for (enum pattern pattern = 0; fine && pattern < PATTERNS; pattern++)
            fine = count_misses(sim, policy, pattern, classroom->options, &misses[pattern],
                                &fewest[pattern], why);
        sheet_add(sheet, policy_names[policy], 0, misses);
    }
    sim_free(sim);
    sheet_add(sheet, "the optimum", 0, fewest);
    classroom->result = sheet->values[HAIL_EVICT_LRU][LOOP];
    return fine;
}

static bool explain(const struct sheet *sheet, const struct classroom *classroom,
                    struct failure *why)
{
    (void)why;
    const size_t optimum = sheet->row_count - 1;
    lesson_say(
        "These are counts from %s reads of each pattern, on the simulated disk. A read that finds "
        "neither its leaf nor the root misses twice, so a figure can pass 100%%. The optimum "
        "is worked out afterwards, from the list of blocks "
        "that the engine used: it always evicts the block that will be needed last. No real "
        "policy can know that.",
        format_count(reads_for(classroom->options)).text);
    lesson_say("The loop goes round %d leaves. LRU evicts the leaf that was used longest ago, "
               "which is the one that comes next, and missed %s of the time. "
               "The optimum keeps most of the loop and lets the rest pass through: %s.",
               LOOP_LEAVES, sheet_text(sheet, HAIL_EVICT_LRU, LOOP).text,
               sheet_text(sheet, optimum, LOOP).text);
    lesson_say(
        "With every other read part of a scan, and the rest on %d hot leaves, the scan's half must "
        "mostly miss. What lies above 50%% is hot leaves that the scan pushed out: "
        "FIFO missed %s, clock %s, LRU %s and frequency %s.",
        HOT_LEAVES, sheet_text(sheet, HAIL_EVICT_FIFO, HOT_SET_AND_SCAN).text,
        sheet_text(sheet, HAIL_EVICT_CLOCK, HOT_SET_AND_SCAN).text,
        sheet_text(sheet, HAIL_EVICT_LRU, HOT_SET_AND_SCAN).text,
        sheet_text(sheet, HAIL_EVICT_FREQUENCY, HOT_SET_AND_SCAN).text);
    lesson_say("Under a steady skew the past foretells the future, and frequency, the default, "
               "missed %s against LRU's %s. When the hot set moves every %d reads, the past "
               "misleads: %s against %s.",
               sheet_text(sheet, HAIL_EVICT_FREQUENCY, SKEW).text,
               sheet_text(sheet, HAIL_EVICT_LRU, SKEW).text, READS_BEFORE_MOVING,
               sheet_text(sheet, HAIL_EVICT_FREQUENCY, MOVING_HOT_SET).text,
               sheet_text(sheet, HAIL_EVICT_LRU, MOVING_HOT_SET).text);
    return true;
}

const struct lesson eviction_lesson = {
    .command = {.name = "eviction",
                .summary = "Which block should leave the pool",
                .description = "A pool of 16 frames serves a tree of 100 leaves. FIFO evicts the "
                               "block that came first, LRU the one that was used longest ago, "
                               "clock one that was not used lately, and frequency the one that was "
                               "used least often. Each meets four patterns of reads.",
                LESSON_COMMAND},
    .question = "A loop reads 20 leaves again and again. How many of its reads miss under LRU?",
    .choices = {{"about a quarter", 40}, {"about half", 80}, {"nearly all", INFINITY}},
    .form = &form,
    .is_simulated = true,
    .measure = measure,
    .explain = explain,
};
