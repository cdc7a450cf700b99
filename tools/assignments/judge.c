#include "tools/assignments/judge.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool report(bool holds, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%-6s", holds ? "ok" : "WRONG");
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    return holds;
}

static void give_up(const char *message)
{
    (void)report(false, "the engine failed: %s", message);
    exit(EXIT_FAILURE);
}

void must(hail_db *db, int status)
{
    if (status != HAIL_OK)
        give_up(hail_message(db));
}

hail_options judge_options(struct sim *sim, uint32_t frames)
{
    hail_options options = hail_default_options();
    options.system = sim_system(sim);
    options.create = options.manual_tick = true;
    options.block_bytes = HAIL_MIN_BLOCK_BYTES;
    options.pool_bytes = (uint64_t)frames * options.block_bytes;
    options.journal_buffer_bytes = 1 << 18;
    options.journal_switch_bytes = 1 << 20;
    return options;
}

hail_db *judge_open(const hail_options *options)
{
    hail_db *db = NULL;
    hail_error error;
    if (hail_open(SCENARIO_DATABASE, options, &db, &error) != HAIL_OK)
        give_up(error.message);
    return db;
}

void judge_close(hail_db *db)
{
    hail_error error;
    if (hail_close(db, NULL, &error) != HAIL_OK)
        give_up(error.message);
}

static void put(hail_db *db, uint32_t number, uint8_t value)
{
    uint8_t key[] = {(uint8_t)(number >> 8), (uint8_t)number};
    uint8_t bytes[HAIL_MAX_VALUE_BYTES(HAIL_MIN_BLOCK_BYTES)] = {value};
    must(db, hail_put(db, (hail_bytes){key, sizeof key}, (hail_bytes){bytes, sizeof bytes}));
}

/* Keys that arrive in order fill each leaf before the next. */
void fill_leaves(hail_db *db, uint32_t leaves)
{
    for (uint32_t number = 0; number < leaves * KEYS_PER_LEAF; number++)
        put(db, number, 0);
    must(db, hail_epoch(db));
}

void put_in_leaf(hail_db *db, uint32_t leaf, uint8_t value)
{
    put(db, leaf * KEYS_PER_LEAF, value);
}

uint8_t get_from_leaf(hail_db *db, uint32_t leaf)
{
    uint8_t key[] = {(uint8_t)(leaf * KEYS_PER_LEAF >> 8), (uint8_t)(leaf * KEYS_PER_LEAF)};
    hail_bytes value;
    must(db, hail_get(db, (hail_bytes){key, sizeof key}, &value));
    return *(const uint8_t *)value.data;
}

bool survives_cuts(struct scenario (*scenario_of)(uint64_t seed), uint64_t seeds)
{
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        struct scenario scenario = scenario_of(seed);
        struct scenario_report outcome;
        bool survived =
            scenario_run(&scenario, &outcome) ||
            report(false, "seed %" PRIu64 ", with the power cut at call %" PRIu64 ": %s", seed,
                   outcome.fault_call, outcome.complaint);
        scenario_report_free(&outcome);
        if (!survived)
            return false;
    }
    return report(true, "%" PRIu64 " power cuts lost nothing that was promised", seeds);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*judge)(void);
    } assignments[] = {{"policy", judge_policy}, {"bug", judge_bug}, {"commit", judge_commit}};
    for (size_t i = 0; argc == 2 && i < sizeof assignments / sizeof *assignments; i++) {
        if (strcmp(argv[1], assignments[i].name) == 0)
            return assignments[i].judge() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    (void)report(false, "there is no such assignment");
    return EXIT_FAILURE;
}
