/* The magnetic disk in its own time, against the arithmetic of a data sheet.
 * Also runs under the sanitizers. */
#include "tests/support/testing.h"
#include "tools/program/disk/drive.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <math.h>

enum {
    REQUESTS = 3000,
    MOST_DEPTH = 64
};
#define SPAN_BYTES (64 * GIB)
#define BLOCK_BYTES (4 * KIB)
#define THINK_S 50e-6

#define assert_near(value, expected) assert_true(fabs((value) / (expected)-1) < 0.04)

/* A client that keeps some requests under way. */
struct client {
    struct drive *drive;
    struct random random;
    double now_s, last_done_s;
    unsigned under_way;
};

static void on_done(void *owner, double done_s)
{
    struct client *client = owner;
    assert_true(client->under_way > 0);
    assert_true(done_s >= client->last_done_s);
    client->under_way--;
    client->last_done_s = done_s;
}

static struct client client_of(const char *text)
{
    struct failure why;
    struct disk_model model;
    assert_succeeds(disk_model_parse(text, &model, &why));
    model.span_bytes = SPAN_BYTES;
    return (struct client){.drive = drive_new(&model, on_done), .random = random_seeded(1, 0)};
}

static void wait_for_fewer(struct client *client, unsigned depth)
{
    for (;;) {
        double due_s = drive_advance(client->drive, client->now_s);
        if (client->under_way < depth)
            return;
        assert_true(isfinite(due_s));
        client->now_s = due_s;
    }
}

static void send(struct client *client, enum drive_operation operation, uint64_t offset,
                 uint64_t bytes, unsigned depth)
{
    client->under_way++;
    client->now_s += THINK_S;
    drive_submit(client->drive, &(struct drive_request){operation, offset, bytes, client},
                 client->now_s);
    wait_for_fewer(client, depth);
}

static uint64_t random_offset(struct client *client)
{
    return random_below(&client->random, SPAN_BYTES / BLOCK_BYTES) * BLOCK_BYTES;
}

struct pattern {
    enum drive_operation operation;
    uint64_t bytes;
    uint64_t stride; /* 0 is at random */
    unsigned depth;
    bool flush_each;
};

static double seconds_each(const char *model, struct pattern pattern)
{
    struct client client = client_of(model);
    for (uint64_t i = 0; i < REQUESTS; i++) {
        uint64_t offset = pattern.stride ? i * pattern.stride : random_offset(&client);
        send(&client, pattern.operation, offset, pattern.bytes, pattern.depth);
        if (pattern.flush_each)
            send(&client, DRIVE_FLUSH, 0, 0, 1);
    }
    send(&client, DRIVE_FLUSH, 0, 0, 1);
    drive_free(client.drive);
    return client.now_s / REQUESTS;
}

static void a_random_access_takes_a_mean_seek_and_half_a_turn(void **state)
{
    (void)state;
    struct pattern read = {DRIVE_READ, BLOCK_BYTES, 0, 1, false};
    struct pattern write = {DRIVE_WRITE, BLOCK_BYTES, 0, 1, false};
    struct pattern synced = {DRIVE_WRITE, BLOCK_BYTES, 0, 1, true};
    assert_near(seconds_each("magnetic", read), 8.47e-3 + 4.17e-3);
    assert_near(seconds_each("magnetic", synced), 8.47e-3 + 4.17e-3);
    assert_near(seconds_each("magnetic+cache=0", write), 8.47e-3 + 4.17e-3);
    assert_near(seconds_each("magnetic+rpm=15k+track-seek=0.2ms+full-seek=6.2ms", read),
                3.4e-3 + 2e-3);
}

static void a_sequential_transfer_has_the_stated_rate(void **state)
{
    (void)state;
    for (enum drive_operation operation = DRIVE_READ; operation <= DRIVE_WRITE; operation++) {
        struct pattern stream = {operation, 64 * KIB, 64 * KIB, 1, false};
        assert_near(64 * KIB / seconds_each("magnetic", stream), 150.0 * MIB);
        assert_near(64 * KIB / seconds_each("magnetic+rate=40MB/s", stream), 40.0 * MIB);
    }
}

static void an_append_that_is_flushed_waits_for_a_revolution(void **state)
{
    (void)state;
    struct pattern append = {DRIVE_WRITE, BLOCK_BYTES, BLOCK_BYTES, 1, true};
    assert_near(seconds_each("magnetic", append), 60 / 7200.0);
    assert_near(seconds_each("magnetic+rpm=10000", append), 60 / 10000.0);
}

static void the_cache_answers_at_once_and_a_flush_drains_it(void **state)
{
    (void)state;
    struct client client = client_of("magnetic+queue=1");
    uint64_t offset = 0;
    for (int i = 0; i < 200; i++)
        send(&client, DRIVE_WRITE, offset = random_offset(&client), BLOCK_BYTES, 1);
    send(&client, DRIVE_READ, offset, BLOCK_BYTES, 1);
    assert_near(client.now_s, 201 * THINK_S);
    send(&client, DRIVE_FLUSH, 0, 0, 1);
    assert_true(client.now_s > 200 * 11e-3);
    assert_true(isinf(drive_advance(client.drive, client.now_s)));
    drive_free(client.drive);
}

static void a_good_order_saves_time(void **state)
{
    (void)state;
    struct pattern queued = {DRIVE_READ, BLOCK_BYTES, 0, 32, false};
    assert_near(seconds_each("magnetic+queue=1", queued), 8.47e-3 + 4.17e-3);
    assert_true(seconds_each("magnetic", queued) < 6e-3);
    struct pattern scattered = {DRIVE_WRITE, BLOCK_BYTES, 0, 1, false}, sorted = scattered;
    sorted.stride = SPAN_BYTES / REQUESTS / BLOCK_BYTES * BLOCK_BYTES;
    assert_true(seconds_each("magnetic", sorted) < seconds_each("magnetic", scattered) / 1.5);
}

static void note_time(void *owner, double done_s)
{
    *(double *)owner = done_s;
}

static void a_stream_of_writes_starves_no_read(void **state)
{
    (void)state;
    struct failure why;
    struct disk_model model;
    assert_succeeds(disk_model_parse("magnetic+span=64G", &model, &why));
    struct drive *drive = drive_new(&model, note_time);
    double write_s = 0, read_s = 0;
    for (uint64_t i = 0; i < 300; i++)
        drive_submit(drive, &(struct drive_request){DRIVE_WRITE, i * MIB, MIB, &write_s}, 0);
    drive_submit(drive, &(struct drive_request){DRIVE_READ, 60 * GIB, BLOCK_BYTES, &read_s}, 0.01);
    drive_advance(drive, INFINITY);
    assert_true(read_s > 0.01 && read_s < 0.1 && write_s > 1.8);
    drive_free(drive);
}

/* on_done() checks that none is answered twice, and wait_for_fewer() that none is forgotten. */
static void every_request_of_any_mixture_is_answered(void **state)
{
    (void)state;
    static const char *const models[] = {"magnetic", "magnetic+cache=0", "magnetic+cache=64k",
                                         "magnetic+queue=1+track-seek=0+full-seek=0"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        struct client client = client_of(models[i]);
        for (int j = 0; j < REQUESTS; j++) {
            uint64_t dice = random_below(&client.random, 100);
            uint64_t offset = random_offset(&client) % (dice % 2 ? SPAN_BYTES : 2 * MIB);
            uint64_t bytes = BLOCK_BYTES << random_below(&client.random, 9);
            send(&client,
                 dice < 2    ? DRIVE_FLUSH
                 : dice < 40 ? DRIVE_READ
                             : DRIVE_WRITE,
                 offset, bytes, MOST_DEPTH);
        }
        wait_for_fewer(&client, 1);
        assert_true(drive_busy_s(client.drive) > 0);
        drive_free(client.drive);
    }
}

static void a_bad_model_is_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "is no disk"},
        {"ssd", "'ssd' is no disk"},
        {"none+rpm=7200", "is no disk"},
        {"magnetic+", "parameters are"},
        {"magnetic+80M", "'80M': the disk's parameters are"},
        {"magnetic+rpm=0", "'rpm=0': it must be from 1000"},
        {"magnetic+queue=x", "'queue=x'"},
        {"magnetic+full-seek=15", "100ms"},
        {"magnetic+track-seek=20ms", "cannot be longer"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct failure why;
        struct disk_model model;
        assert_false(disk_model_parse(cases[i][0], &model, &why));
        assert_contains(why.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_access_takes_a_mean_seek_and_half_a_turn),
        cmocka_unit_test(a_sequential_transfer_has_the_stated_rate),
        cmocka_unit_test(an_append_that_is_flushed_waits_for_a_revolution),
        cmocka_unit_test(the_cache_answers_at_once_and_a_flush_drains_it),
        cmocka_unit_test(a_good_order_saves_time),
        cmocka_unit_test(a_stream_of_writes_starves_no_read),
        cmocka_unit_test(every_request_of_any_mixture_is_answered),
        cmocka_unit_test(a_bad_model_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
