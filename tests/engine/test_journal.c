/* The journal alone: appends, group commit, generations and deaths. Also runs under the sanitizers.
 */
#include "engine/journal/commit.h"
#include "engine/journal/reader.h"
#include "tests/engine/support/rig.h"

enum {
    APPENDERS = 3,
    RECORDS_EACH = 24,
    MAX_VALUE_BYTES = 1500, /* so the ring wraps and the generations switch many times */
};

struct story {
    struct bench bench;
    int appenders;
    uint32_t acknowledged[APPENDERS];
    int finished;
    int failure;
};

static size_t value_bytes_of(const uint32_t name[2])
{
    return random_mix((uint64_t)name[0] << 32 | name[1]) % MAX_VALUE_BYTES;
}

static int append_and_commit(struct story *story, struct rig *rig, uint32_t process)
{
    uint8_t value[MAX_VALUE_BYTES];
    for (uint32_t name[2] = {process, 0}; name[1] < RECORDS_EACH; name[1]++) {
        memset(value, (int)name[1], sizeof value);
        struct record record = {RECORD_PUT, {name, sizeof name}, {value, value_bytes_of(name)}};
        uint64_t position = 0;
        change_begin(&rig->pool);
        int result = journal_append(&rig->journal, &record, &position);
        change_end(&rig->pool);
        TRY(result);
        sim_sleep(story->bench.sim, 100000);
        if (name[1] % 3 != 2) {
            TRY(journal_keep_up(&rig->journal, position));
            continue;
        }
        TRY(journal_group_commit(&rig->journal, position, HAIL_FOR_COMMIT));
        story->acknowledged[process] = name[1] + 1;
    }
    return HAIL_OK;
}

/* The last process appends nothing, and only writes and syncs, as an idle process's helper does. */
static void append_or_flush(void *context, int process)
{
    struct story *story = context;
    struct rig rig;
    rig_join(&rig, &story->bench, false);
    int result =
        process < story->appenders ? append_and_commit(story, &rig, (uint32_t)process) : HAIL_OK;
    story->finished += process < story->appenders;
    while (process == story->appenders && result == HAIL_OK && story->finished < story->appenders) {
        result = journal_group_commit(&rig.journal, journal_end(&rig.journal), HAIL_FOR_TIMER);
        sim_sleep(story->bench.sim, 50000);
    }
    story->failure = first_failure(story->failure, result);
}

/* After a power cut, each process's records are whole, in order, and as many as it was promised. */
static void cut_power_and_read_back(struct story *story)
{
    cut_power(story->bench.sim);
    struct os os;
    os_init(&os, &story->bench.options);
    struct journal_reader reader;
    uint32_t counts[APPENDERS] = {0};
    struct record record;
    int result =
        reader_open(&reader, &os, &story->bench.chain, (struct journal_mark){.generation = 1});
    while (result == HAIL_OK && (result = reader_next(&reader, &record)) == HAIL_OK) {
        uint32_t name[2];
        assert_int_equal(record.body.size, sizeof name);
        memcpy(name, record.body.data, sizeof name);
        assert_in_range(name[0], 0, APPENDERS - 1);
        assert_int_equal(name[1], counts[name[0]]++);
        assert_int_equal(record.value.size, value_bytes_of(name));
        for (size_t i = 0; i < record.value.size; i++)
            assert_true(byte_at(record.value, i) == name[1]);
    }
    check_code(reader_close(&reader, result), HAIL_END_OF_JOURNAL, os.error.message, __FILE__,
               __LINE__);
    for (int process = 0; process < APPENDERS; process++)
        assert_true(counts[process] >= story->acknowledged[process]);
    bench_free(&story->bench);
}

static void what_was_acknowledged_survives_a_cut_at_any_moment(void **state)
{
    (void)state;
    int whole_runs = 0;
    FOR_SEEDS(seed, 400)
    {
        struct story story = {bench_new(seed, SIM_AT_SOME_STEPS, seed % 2), .appenders = APPENDERS};
        sim_arm(story.bench.sim, SIM_POWER_CUT, 1 + random_mix(seed) % 600);
        assert_true(sim_run(story.bench.sim, APPENDERS + 1, append_or_flush, &story));
        assert_code(story.failure, HAIL_OK);
        whole_runs += story.finished == APPENDERS;
        cut_power_and_read_back(&story);
    }
    print_message("%d runs ended before their cut\n", whole_runs);
}

/* False if the run ended before that moment. */
static bool kill_the_flusher(uint64_t moment, enum sim_fault fault, bool sync_io, int *failure)
{
    struct story story = {bench_new(moment, SIM_AT_EVERY_STEP, sync_io), .appenders = 1};
    sim_arm_for(story.bench.sim, 1, fault, moment);
    if (moment % 2 == 0)
        sim_arm_sequel(story.bench.sim, SIM_POWER_CUT, 1 + random_mix(moment) % 400);
    assert_true(sim_run(story.bench.sim, 2, append_or_flush, &story));
    bool struck = sim_fault_has_struck(story.bench.sim);
    *failure = story.failure;
    cut_power_and_read_back(&story);
    return struck;
}

static void the_others_go_on_wherever_a_flusher_dies(void **state)
{
    (void)state;
    for (int sync_io = false; sync_io <= true; sync_io++) {
        int kills = 0, failure = HAIL_OK;
        for (uint64_t moment = 1; moment < 1500; moment += slowdown() + (slowdown() > 1)) {
            kills += kill_the_flusher(moment, SIM_KILL_ONE, sync_io, &failure);
            assert_code(failure, HAIL_OK);
        }
        assert_true(kills * slowdown() > 500);
    }
}

static void an_error_that_only_the_dead_heard_is_made_good_or_reported(void **state)
{
    (void)state;
    int made_good = 0, reported = 0, failure = HAIL_OK;
    for (uint64_t moment = 1; moment < 800; moment += slowdown() + 2) {
        if (kill_the_flusher(moment, SIM_UNHEARD_ERROR, false, &failure) && moment % 2 != 0)
            made_good += failure == HAIL_OK;
        reported += failure != HAIL_OK;
        assert_true(failure == HAIL_OK || failure == HAIL_ERECOVER);
    }
    assert_true(made_good > 0 && reported > 0);
}

static void a_body_of_the_greatest_size_keeps_its_size(void **state)
{
    (void)state;
    struct shared_journal shared = {.settings.ring_bytes = MAX_JOURNAL_BUFFER_BYTES};
    size_t greatest = journal_max_body_bytes(&(struct journal){.shared = &shared});
    assert_true(greatest >= MAX_JOURNAL_BUFFER_BYTES / 2 - 1);
    uint8_t head[RECORD_HEAD_MAX_BYTES];
    hail_bytes encoded = {
        head,
        record_encode_head(&(struct record){RECORD_TRANSACTION, .body.size = greatest}, head)};
    uint32_t decoded = 0;
    assert_true(take_varint(&encoded, &decoded));
    assert_int_equal(decoded >> 3, greatest);
}

static void append_outside_a_change(struct rig *rig)
{
    uint64_t position = 0;
    assert_done(rig, journal_append(&rig->journal, &step_record, &position));
}

static void fill_a_hole_too_late(struct rig *rig)
{
    uint64_t position = 0;
    shared_store(&rig->journal.shared->written, 1);
    change_begin(&rig->pool);
    assert_done(rig, journal_append(&rig->journal, &step_record, &position));
}

static void the_rules_of_holes_are_asserted(void **state)
{
    (void)state;
    assert_breaks_rule("only inside a change", append_outside_a_change);
    assert_breaks_rule("nothing is written past a hole", fill_a_hole_too_late);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_acknowledged_survives_a_cut_at_any_moment),
        cmocka_unit_test(the_others_go_on_wherever_a_flusher_dies),
        cmocka_unit_test(an_error_that_only_the_dead_heard_is_made_good_or_reported),
        cmocka_unit_test(a_body_of_the_greatest_size_keeps_its_size),
        cmocka_unit_test(the_rules_of_holes_are_asserted),
    };
    return RUN_CHOSEN_TESTS(tests, argc, argv);
}
