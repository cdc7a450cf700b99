/* A study's answers, on results whose truth is known. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/results/field.h"
#include "tools/program/study/study.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#define ROUNDS 7

static struct failure why;

/* Seven rounds that differ by up to `noise`. `extra` is JSON to add to each run. */
static void add_case(json_t *results, const char *fs, double elapsed_s, double noise,
                     const char *extra)
{
    size_t before = json_array_size(field(results, "runs"));
    for (size_t round = 0; round < ROUNDS; round++) {
        double deviation = (double)((round * 3 + before / ROUNDS * 2) % ROUNDS) / 3 - 1;
        json_t *run = made_up_run(results, fs, 1000, elapsed_s * (1 + noise * deviation));
        json_auto_t *more = json_loads(extra, 0, NULL);
        assert_non_null(more);
        json_set_count(run, "repeat", round + 1);
        json_object_update_recursive(run, more);
    }
}

/* What the terminal shows, on one line. */
static char *ask(json_t *results, const char *lines)
{
    g_autofree char *file = g_strdup_printf("collatzbench study 1\n[answer So?]\n%s\nend\n", lines);
    struct study study;
    assert_succeeds(study_parse("my.study", file, strlen(file), &study, &why));
    json_object_set(results, "study", study.about);
    study_free(&study);
    g_autofree char *shown = made_up_tables(results, TABLE_TEXT);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", shown, 0, 0);
    return g_strjoinv(" ", words);
}

static void expect_answer(json_t *results, const char *lines, const char *part)
{
    g_autofree char *shown = ask(results, lines);
    assert_contains(shown, part);
}

#define AT_RISK "{\"safety\": {\"verdict\": \"at-risk\", \"reason\": \"No flush.\"}}"

static void the_best_is_named_only_when_it_is_clear_and_safe(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    add_case(results, "fast", 0.5, 0.001, AT_RISK);
    add_case(results, "xfs", 1, 0.001, "{}");
    add_case(results, "btrfs", 4, 0.001, "{}");
    expect_answer(
        results, "ask = best\npublished = jfs won.",
        "So? Here: At 1:1k, xfs is the fastest, with 1k starts/s. Slower: btrfs at 0.25×");
    expect_answer(results, "ask = best", "Not safe: fast (at-risk");
    expect_answer(results, "ask = best", "It is 2.00×");
    expect_answer(results, "ask = best\npublished = jfs won.",
                  "as fast as xfs. Published: jfs won.");

    add_case(results, "ext4", 1.005, 0.001, "{}");
    add_case(results, "ext3", 1.1, 0.3, "{}");
    expect_answer(results, "ask = best", "there is no single winner. xfs leads");
    expect_answer(results, "ask = best", "Equal to it within 5%: ext4. Slower: btrfs");
    expect_answer(results, "ask = best", "Not told from it: ext3 at 0.91×");
    expect_answer(results, "ask = best", ") should settle it.");
    expect_answer(results, "ask = best\nwhere = fs=fast", "no case is safe, so none wins");
    expect_answer(results, "ask = best\nwhere = fs=ext4, fs=btrfs\nmetric = elapsed_s",
                  "ext4 is the fastest, with 1 s. Slower: btrfs");
}

static void an_effect_is_taken_over_matching_cases(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    static const char off[] = "{\"settings\": {\"sync_io\": false, \"buffers_bytes\": 1048576}}";
    static const char on[] = "{\"settings\": {\"sync_io\": true, \"buffers_bytes\": 1048576, "
                             "\"only_with_it\": 1}}";
    add_case(results, "xfs", 4, 0.001, off);
    add_case(results, "xfs", 1, 0.001, on);
    add_case(results, "ext4", 1, 0.001, off);
    add_case(results, "ext4", 1, 0.001, on);
    expect_answer(results, "ask = effect\nof = sync-io",
                  "sync_io=on is faster than sync_io=off: 1k against 500 starts/s, 2.00×");
    expect_answer(results, "ask = effect\nof = sync-io\neach = mkfs\nwhere = buffers=1MiB",
                  "On xfs, sync_io=on is faster than sync_io=off: 1k against 250 starts/s, 4.00×");
    expect_answer(results, "ask = effect\nof = sync-io\neach = mkfs\nwhere = range=largest",
                  "On ext4, sync_io=on equals sync_io=off within 5%");
    expect_answer(results, "ask = effect\nof = fs\nwhere = sync-io=no, range=1:1,000",
                  "ext4 is faster than xfs: 1k against 250");
    expect_answer(results, "ask = effect\nof = workers",
                  "These runs cannot tell. That takes two values of workers, in finished runs.");
    expect_answer(results, "ask = best\nmetric = joy\nwhere = workers=4",
                  "That takes finished runs that measure 'joy' with workers=4.");
}

static void an_average_hides_neither_a_reversal_nor_a_weaker_promise(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    static const char sync[] =
        "{\"settings\": {\"commit\": \"sync\"}, \"crash_loses\": \"nothing\"}";
    static const char async[] =
        "{\"settings\": {\"commit\": \"async\"}, \"crash_loses\": \"recent commits\"}";
    add_case(results, "xfs", 2, 0.001, sync);
    add_case(results, "xfs", 1, 0.001, async);
    add_case(results, "ext4", 2, 0.001, sync);
    add_case(results, "ext4", 4, 0.001, async);
    expect_answer(
        results, "ask = effect\nof = commit",
        "That is an average: it clearly gains in some cases, and clearly loses in others. "
        "A power cut loses recent commits with commit=async, and nothing with commit=sync.");
    expect_answer(results, "ask = best", "with the leader a power cut loses recent commits.");
}

static void two_directories_of_one_type_are_two_values(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    add_case(results, "xfs", 1, 0.001, "{\"fs\": {\"path\": \"/a\"}}");
    add_case(results, "xfs", 2, 0.001, "{\"fs\": {\"path\": \"/b\"}}");
    expect_answer(results, "ask = effect\nof = mkfs", "xfs /b is slower than xfs /a");
}

static void lower_latency_is_better_and_single_runs_settle_nothing(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    made_up_io_run(results, "xfs", 1, 100);
    json_t *run = made_up_io_run(results, "xfs", 2, 300);
    json_set_real(json_array_get(field(run, "metrics"), 3), "value", 500);
    expect_answer(results, "ask = effect\nof = workers\nmetric = read p99",
                  "workers=2 cannot be told from workers=1: 500 µs against 1.5 ms, 3.00× as good. "
                  "One run each cannot tell");
    expect_answer(results, "ask = best\nmetric = read", "workers=2 leads, with 600 B/s");
}

static void need_gnuplot(void)
{
    g_autofree char *program = subprocess_find("gnuplot");
    if (!program)
        skip();
}

static void expect_in_file(const char *path, const char *part)
{
    g_autofree char *text = file_read(path, NULL, &why);
    assert_succeeds(text != NULL);
    assert_contains(text, part);
}

static void survival_is_told_and_drawn(void **state)
{
    (void)state;
    json_auto_t *results = made_up_results();
    add_case(results, "ext2", 1, 0.001, "{}");
    expect_answer(results, "ask = survival", "the power was not cut");
    json_array_clear(field(results, "runs"));
    add_case(results, "ext2", 1, 0.001,
             "{\"safety\": {\"verdict\": \"corrupts\", \"cuts\": 20, \"failed_cuts\": 9}}");
    add_case(results, "xfs", 2, 0.001,
             "{\"crash_loses\": \"recent commits\", \"safety\": {\"verdict\": \"survived\", "
             "\"cuts\": 20, \"most_commits_lost\": 31}}");
    expect_answer(results, "ask = survival",
                  "1 of 2 survived: xfs. Their worst cut lost 31 commits");
    expect_answer(results, "ask = survival", "ext2: corrupt");

    need_gnuplot();
    assert_succeeds(present_files(results, ".", true, &why) == PRESENTED_ALL);
    expect_in_file("summary.html", "alt=\"Plot: safety\"");
    expect_in_file("safety.dat", "\t1000\t");
    expect_in_file("safety.dat", "\n200\t500\t");
    expect_in_file("safety.svg", ">ext2 (9 of 20 cuts failed)<");
    expect_in_file("safety.svg", ">xfs (lost 31 commits)<");
    expect_in_file("reads.gp", "[\"xfs\", \"\", \"ext2 (corrupts)\", \"\"]");
    expect_in_file("scores.gp", "\"xfs\", \"1 s  (2.00×)\", ");
    expect_in_file("ranking.gp", "\"xfs\", \"1k, corrupts\"");
}

static void engines_agree_until_they_clearly_do_not(void **state)
{
    (void)state;
    static const char question[] = "ask = agreement\nof = mkfs", gtm[] = "{\"engine\": \"gtm\"}";
    json_auto_t *results = made_up_results();
    add_case(results, "xfs", 1, 0.001, "{}");
    add_case(results, "btrfs", 4, 0.001, "{}");
    add_case(results, "ext4", 2, 0.001, "{}");
    expect_answer(results, question, "These runs cannot tell: that takes two engines");
    add_case(results, "xfs", 20, 0.001, gtm);
    add_case(results, "btrfs", 50, 0.001, gtm);
    expect_answer(results, question, "Yes: they settle every pair the same way.");
    add_case(results, "ext4", 10, 0.001, gtm);
    expect_answer(results, question, "In part");
    expect_answer(results, question,
                  "gtm puts them in this order: ext4 (1.00×), xfs (0.50×), btrfs");
    expect_answer(results, question,
                  "Of the 3 that both settle, they disagree on xfs against ext4.");

    need_gnuplot();
    assert_succeeds(present_files(results, ".", true, &why) == PRESENTED_ALL);
    expect_in_file("summary.html", "alt=\"Plot: agreement\"");
    expect_in_file("agreement.dat", "\n0.5\t1\t");
    expect_in_file("agreement.dat", "\n0.2\t0.25\t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_is_named_only_when_it_is_clear_and_safe),
        cmocka_unit_test(an_effect_is_taken_over_matching_cases),
        cmocka_unit_test(an_average_hides_neither_a_reversal_nor_a_weaker_promise),
        cmocka_unit_test(two_directories_of_one_type_are_two_values),
        cmocka_unit_test(lower_latency_is_better_and_single_runs_settle_nothing),
        scratch_test(survival_is_told_and_drawn),
        scratch_test(engines_agree_until_they_clearly_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
