/*
 * How often verdicts are wrong, and how soon they are right, on a simulated machine that drifts and
 * stalls. RACES in the environment sets the size; docs/comparing.md has the figures for 500.
 */
#include "tests/support/testing.h"

#include "tools/program/stats/verdict.h"
#include "workloads/support/random.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define CASES_MAX 24
#define CYCLES_MAX 200
#define TURNS_PER_OPENING 50

struct machine {
    struct random random;
    double drift;           /* felt by every case */
    double mood[CASES_MAX]; /* felt by one case, for some turns */
    double luck[CASES_MAX]; /* felt by one case, until it is opened again */
    double scores[CASES_MAX][CYCLES_MAX];
};

/* A cycle is a round of whole runs, or a turn of each open case. */
struct race {
    size_t cases, cycles;
    bool turns, sequential;
    double slowdown; /* of the first case; the others are equal */
};

struct tally {
    double wrong_percent; /* some case was called slower that is not */
    double found_percent; /* the slow case was called slower */
    double equal_percent; /* the first two were called equal */
    double cycles;        /* the median until either of the last two */
};

static double normal(struct random *random)
{
    return sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
}

/* Student's t with three degrees of freedom. */
static double heavy_tailed(struct random *random)
{
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(normal(random), 2);
    return normal(random) / sqrt(squares / 3);
}

/* Wanders about 0 with this deviation, keeping `memory` of where it was. */
static double wander(struct random *random, double from, double memory, double deviation)
{
    return memory * from + sqrt(1 - memory * memory) * deviation * normal(random);
}

static void measure_cycle(struct machine *machine, struct race race, size_t cycle)
{
    struct random *random = &machine->random;
    size_t order[CASES_MAX];
    random_permutation(random, order, race.cases);
    for (size_t *next = order; next < order + race.cases; next++) {
        size_t item = *next;
        machine->drift = wander(random, machine->drift, 0.98, 0.15);
        double noise = machine->drift + (item % 2 ? 0.03 : 0.02) * heavy_tailed(random);
        if (race.turns) {
            if (cycle % TURNS_PER_OPENING == 0)
                machine->luck[item] = 0.01 * normal(random);
            machine->mood[item] = wander(random, machine->mood[item], 0.8, 0.03);
            noise += machine->luck[item] + machine->mood[item] + 0.08 * normal(random);
        }
        double stall = random_below(random, 25) == 0 ? 1 + random_unit(random) : 1;
        machine->scores[item][cycle] = exp(noise) / stall / (item == 0 ? race.slowdown : 1);
    }
}

static struct verdict judge(const struct machine *machine, struct race race, size_t item,
                            size_t leader, size_t count)
{
    size_t openings = race.turns ? (count + TURNS_PER_OPENING - 1) / TURNS_PER_OPENING : 0;
    return verdict_of_pairs(
        (struct pairs){machine->scores[item], machine->scores[leader], count, openings},
        (struct standard){.comparisons = race.cases * (race.cases - 1) / 2,
                          .margin = VERDICT_MARGIN,
                          .sequential = race.sequential});
}

struct ending {
    bool wrong, found, equal;
    size_t cycles;
};

/* A sequential race looks after every cycle, and drops whatever is slower than the leader. */
static struct ending run_race(struct machine *machine, struct race race)
{
    struct ending ending = {.cycles = race.cycles};
    bool dropped[CASES_MAX] = {0};
    double totals[CASES_MAX] = {0};
    for (size_t count = 1; count <= race.cycles; count++) {
        measure_cycle(machine, race, count - 1);
        size_t leader = CASES_MAX, unsettled = 0;
        for (size_t i = 0; i < race.cases; i++) {
            totals[i] += log(machine->scores[i][count - 1]);
            if (!dropped[i] && (leader == CASES_MAX || totals[i] > totals[leader]))
                leader = i;
        }
        if (!race.sequential && count < race.cycles)
            continue;
        for (size_t i = 0; i < race.cases; i++) {
            if (i == leader || dropped[i])
                continue;
            enum verdict_kind kind = judge(machine, race, i, leader, count).kind;
            dropped[i] = kind == VERDICT_SLOWER;
            unsettled += kind == VERDICT_UNSETTLED;
            ending.equal |= kind == VERDICT_EQUAL && i + leader == 1;
            ending.found |= dropped[i] && i == 0 && race.slowdown > 1;
            ending.wrong |= dropped[i] && (i > 0 || race.slowdown == 1);
        }
        if (unsettled == 0 || ending.found) {
            ending.cycles = count;
            break;
        }
    }
    return ending;
}

static struct tally tally_of(struct race race)
{
    const char *wanted = getenv("RACES");
    size_t races = wanted ? strtoul(wanted, NULL, 10) : race.sequential ? 240 / race.cases : 200;
    g_autofree struct machine *machine = g_new0(struct machine, 1);
    g_autofree double *cycles = g_new(double, races);
    machine->random = random_seeded(race.cases, race.cycles);
    struct tally tally = {0};
    for (size_t i = 0; i < races; i++) {
        struct ending ending = run_race(machine, race);
        tally.wrong_percent += ending.wrong * 100.0 / (double)races;
        tally.found_percent += ending.found * 100.0 / (double)races;
        tally.equal_percent += ending.equal * 100.0 / (double)races;
        cycles[i] = (double)ending.cycles;
    }
    tally.cycles = stats_median(cycles, races).value;
    print_message("%2zu cases, %s %3zu %s, %.2f times as slow: wrong %.1f%%, found %.1f%%, "
                  "equal %.1f%%, after %.0f\n",
                  race.cases, race.sequential ? "up to" : "fixed", race.cycles,
                  race.turns ? "turns" : "rounds", race.slowdown, tally.wrong_percent,
                  tally.found_percent, tally.equal_percent, tally.cycles);
    return tally;
}

static const size_t sizes[] = {2, 3, 6, 12, 24};

static void equal_cases_seldom_get_a_winner(void **state)
{
    (void)state;
    static const size_t rounds[] = {2, 3, 5, 10, 20};
    for (const size_t *size = sizes; size < sizes + G_N_ELEMENTS(sizes); size++) {
        for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++)
            assert_true(tally_of((struct race){*size, rounds[i], false, false, 1}).wrong_percent <=
                        5);
        assert_true(tally_of((struct race){*size, 50, true, false, 1}).wrong_percent <= 5);
    }
}

static void looking_after_every_cycle_does_not_change_that(void **state)
{
    (void)state;
    for (const size_t *size = sizes; size < sizes + G_N_ELEMENTS(sizes); size++)
        for (int turns = 0; turns < 2; turns++)
            assert_true(tally_of((struct race){*size, CYCLES_MAX, turns, true, 1}).wrong_percent <=
                        5);
}

/* Under so much noise, that differences below 1% are ignored is no help. */
static int races_wrong_of_400(bool sequential)
{
    struct random random = random_seeded(3, 3);
    struct standard standard = {.comparisons = 1, .margin = 0, .sequential = sequential};
    int wrong = 0;
    for (int i = 0; i < 400; i++) {
        double ours[CYCLES_MAX], theirs[CYCLES_MAX];
        enum verdict_kind kind = VERDICT_UNSETTLED;
        for (size_t count = 1; count <= CYCLES_MAX && kind == VERDICT_UNSETTLED; count++) {
            ours[count - 1] = exp(3 * normal(&random));
            theirs[count - 1] = exp(3 * normal(&random));
            kind = verdict_of_pairs((struct pairs){ours, theirs, count, 0}, standard).kind;
        }
        wrong += kind != VERDICT_UNSETTLED;
    }
    print_message("noise alone, %s: wrong in %d of 400\n", sequential ? "sequential" : "naive",
                  wrong);
    return wrong;
}

static void it_would_without_a_stricter_standard(void **state)
{
    (void)state;
    assert_true(races_wrong_of_400(true) <= 20);
    assert_true(races_wrong_of_400(false) > 80);
}

static void a_case_that_is_15_percent_slower_is_found(void **state)
{
    (void)state;
    static const struct {
        size_t cases;
        double least_of_ten_rounds;
    } goals[] = {{2, 90}, {6, 70}, {24, 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        size_t cases = goals[i].cases;
        tally_of((struct race){cases, 5, false, false, 1.15});
        assert_true(tally_of((struct race){cases, 10, false, false, 1.15}).found_percent >=
                    goals[i].least_of_ten_rounds);
        for (int turns = 0; turns < 2; turns++) {
            struct tally tally = tally_of((struct race){cases, CYCLES_MAX, turns, true, 1.15});
            assert_true(tally.found_percent >= 80);
            assert_true(tally.equal_percent == 0);
        }
    }
}

/* The same runs, judged as pairs and as two heaps. */
static void pairing_finds_what_drift_hides(void **state)
{
    (void)state;
    g_autofree struct machine *machine = g_new0(struct machine, 1);
    machine->random = random_seeded(1, 1);
    struct race race = {2, 20, false, false, 1.08};
    int paired = 0, unpaired = 0;
    for (int i = 0; i < 1000; i++) {
        paired += run_race(machine, race).found;
        unpaired +=
            verdict_of_samples(machine->scores[0], 20, machine->scores[1], 20,
                               (struct standard){.comparisons = 1, .margin = VERDICT_MARGIN})
                .kind == VERDICT_SLOWER;
    }
    print_message("8%% in 20 rounds: found %d times of 1000 by pairs, %d without\n", paired,
                  unpaired);
    assert_true(paired > unpaired + 100);
}

static void the_time_to_settle_is_about_right(void **state)
{
    (void)state;
    g_autofree struct machine *machine = g_new0(struct machine, 1);
    machine->random = random_seeded(2, 2);
    struct race race = {2, CYCLES_MAX, false, false, 1.06};
    int tried = 0, settled = 0;
    for (int i = 0; i < 1000; i++) {
        run_race(machine, race);
        struct verdict early = judge(machine, race, 0, 1, 6);
        double rounds = ceil(6 * (1 + early.more));
        if (early.kind != VERDICT_UNSETTLED || rounds > CYCLES_MAX)
            continue;
        tried++;
        settled += judge(machine, race, 0, 1, (size_t)rounds).kind != VERDICT_UNSETTLED;
    }
    print_message("%d of %d were settled when foreseen\n", settled, tried);
    assert_true(tried > 500);
    assert_in_range(100 * settled / tried, 40, 90);
}

static void known_values(void **state)
{
    (void)state;
    assert_true(fabs(stats_student(40, 1) - 2.0211) < 1e-3);
    assert_true(fabs(stats_student(30, 50) - 3.6460) < 1e-3);
    assert_true(fabs(stats_student(4, 5) - 4.6041) < 1e-3);

    struct standard standard = {.comparisons = 1, .margin = VERDICT_MARGIN};
    const double idle[] = {0, 0, 0}, busy[] = {9, 0, 3};
    struct verdict verdict =
        verdict_of_pairs((struct pairs){busy, (double[]){2, 2, 2}, 3, 1}, standard);
    assert_true(fabs(verdict.ratio.value - 2) < 1e-9);
    for (size_t count = 0; count <= 3; count++)
        for (size_t openings = 0; openings < 2; openings++) {
            verdict = verdict_of_pairs((struct pairs){busy, idle, count, openings}, standard);
            assert_int_equal(verdict.kind, VERDICT_UNSETTLED);
            assert_true(isnan(verdict.more));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values),
        cmocka_unit_test(equal_cases_seldom_get_a_winner),
        cmocka_unit_test(looking_after_every_cycle_does_not_change_that),
        cmocka_unit_test(it_would_without_a_stricter_standard),
        cmocka_unit_test(a_case_that_is_15_percent_slower_is_found),
        cmocka_unit_test(pairing_finds_what_drift_hides),
        cmocka_unit_test(the_time_to_settle_is_about_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
