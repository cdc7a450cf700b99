/* Plots and report.html, drawn by the real gnuplot. Also runs under the sanitizers. */
#include "tests/support/testing.h"

#include "tests/program/results/made_up.h"
#include "tools/program/present/axis.h"
#include "tools/program/present/lines.h"
#include "tools/program/results/field.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static void assert_file_contains(const char *path, const char *part)
{
    struct failure why;
    char *text = file_read(path, NULL, &why);
    assert_succeeds(text != NULL);
    assert_contains(text, part);
    free(text);
}

static void need_gnuplot(void)
{
    char *program = subprocess_find("gnuplot");
    bool found = program != NULL;
    free(program);
    if (!found)
        skip();
}

static void present(json_t *results)
{
    struct failure why;
    assert_succeeds(present_files(results, ".", true, &why) == PRESENTED_ALL);
    json_decref(results);
}

static void one_run_draws_a_curve_and_a_whole_report(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    made_up_run(results, "xfs", 1000, 10);
    present(results);

    assert_file_contains("elapsed.dat",
                         "10\t0.1\tNaN\tNaN\n100\t1\tNaN\tNaN\n1000\t10\tNaN\tNaN\n");
    assert_file_contains("reads.dat", "1000\t300\t");
    assert_file_contains("updates.dat", "1000\t200\t");
    assert_file_contains("elapsed.svg", "moments within one run");
    assert_file_contains("updates.png", "PNG");
    assert_file_contains("time-split.svg", "Where the workers' time went");
    assert_file_contains("throughput.dat", "# marks: x and style\n4\t1\n8\t1\n");
    assert_file_contains("latency-read.dat", "100\t12\t");
    assert_file_contains("report.html", "xfs hailstone took 10 s");
    assert_file_contains("report.html", "--fs &lt;here&gt;");
    assert_file_contains("report.html", "<td class=\"number\">2.50×</td>");
    assert_file_contains("report.html", "<td>kernel</td><td>6.1</td>");
    assert_file_contains("report.html", "alt=\"Plot: time-split\" src=\"data:image/svg+xml,");

    struct failure why;
    assert_int_equal(unlink("reads.svg"), 0);
    assert_succeeds(
        subprocess_run(&(struct subprocess){.arguments = ARGUMENTS("gnuplot", "reads.gp")}, &why));
    assert_file_contains("reads.svg", "reads per second");
}

static void several_ranges_draw_medians_beside_published_figures(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    made_up_repeats(results, "xfs", 1000, 100, 7);
    made_up_repeats(results, "xfs", 100, 1, 7);
    made_up_repeats(results, "jfs", 1000, 200, 7);
    made_up_set(results, "study",
                "{\"published\": [{\"title\": \"then\", \"metric\": \"elapsed_s\", \"x\": \"last\","
                "\"columns\": [\"1M\", \"2M\"], \"x_values\": [1e6, 2e6],"
                "\"rows\": [{\"label\": \"jfs\", \"values\": [13, null]}]}]}");
    present(results);
    assert_file_contains("elapsed.dat", "# xfs\n100\t1.03\t1\t1.06\n1000\t103\t100\t106\n");
    assert_file_contains("elapsed.dat", "# jfs\n1000000\t13\t");
    assert_file_contains("elapsed.gp", "array style[3] = [1, 2, 2]");
    assert_file_contains("elapsed.svg", "separate run");
    assert_file_contains("elapsed.svg", "Published: then");
    assert_file_contains("scores.svg", "(0.50×)");
}

/* The first 500 starts take 1 s and 3 MiB, and the other 500 take 10 s and 1 MiB. */
static void the_cliff_shows_where_it_is(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    json_t *run = made_up_run(results, "xfs", 1000, 11);
    json_object_del(run, "milestones");
    made_up_set(run, "samples",
                "[{\"t_s\": 1, \"starts\": 500, \"reads\": 1500, \"database_bytes\": 3145728},"
                "{\"t_s\": 11, \"starts\": 1000, \"reads\": 3000, \"database_bytes\": 4194304}]");
    json_set_count(run, "database_bytes", 4 << 20);
    made_up_set(run, "settings", "{\"buffers_bytes\": 1572864, \"memory_bytes\": 3670016}");
    present(json_incref(results));
    assert_file_contains("reads.dat", "\n500\t1500\tNaN\tNaN\n1000\t272.7");
    assert_file_contains("reads.dat",
                         "thin line\n640\t150\tNaN\tNaN\n800\t150\tNaN\tNaN\n1000\t150\t");
    assert_file_contains("elapsed.gp", "array rule_x[2] = [250, 750]");
    assert_file_contains("updates.svg", "database outgrows the pool, 1.5 MiB");
    assert_file_contains("reads.svg", "database outgrows memory, 3.5 MiB");

    made_up_set(run, "settings", "{\"buffers_bytes\": 1572864}");
    present(results);
    assert_file_contains("elapsed.gp", "array rule_x[1] = [250]");
}

static void a_swept_setting_draws_lines(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    for (int workers = 4; workers >= 1; workers /= 2)
        made_up_io_run(results, "xfs", workers, 100 * workers);
    made_up_set(json_array_get(field(results, "runs"), 1), "trace",
                "{\"files\": [\"io-scores.svg\"]}");
    present(results);
    assert_file_contains("report.html",
                         "<figcaption>workers=2</figcaption><img alt=\"Plot: io-scores");
    assert_file_contains("io-by-workers-read.dat", "1\t200\tNaN\tNaN\n2\t400\tNaN\tNaN\n4\t800\t");
    assert_file_contains("io-scores.svg", "workers=4");
}

static void details_show_no_more_than_was_measured(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    json_t *run = made_up_io_run(results, "xfs", 1, 100);
    made_up_set(run, "latency_us",
                "{\"flush\": {\"count\": 10, \"p50\": 1, \"p90\": 2, \"p99\": 7, \"max\": 7}}");
    made_up_set(run, "epochs", "[{\"start_s\": 1.5}]");
    made_up_set(run, "system",
                "{\"samples\": [{\"t_s\": 1, \"iowait_percent\": 5},"
                "{\"t_s\": 2, \"iowait_percent\": 6}]}");
    present(results);
    assert_file_contains("io-scores.dat", "1\t0\t0.5\tNaN\tNaN\t1\n2\t0\t1\t");
    assert_file_contains("io-latency-flush.dat", "10\t2\tNaN\tNaN\n100000\t7\t");
    assert_file_contains("report.html", ">90%</th><th class=\"number\">maximum<");
    assert_file_contains("io-iowait.gp", "array note[1] = [\"io\"]"); /* and no epochs */
}

static void plots_over_time_share_one_clock(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    json_t *run = made_up_io_run(results, "xfs", 1, 100);
    made_up_set(run, "spans",
                "[{\"name\": \"load\", \"start_s\": 0, \"end_s\": 3},"
                "{\"name\": \"a\", \"timed\": true, \"start_s\": 3, \"end_s\": 5},"
                "{\"name\": \"evict\", \"start_s\": 5, \"end_s\": 6},"
                "{\"name\": \"b\", \"timed\": true, \"start_s\": 6, \"end_s\": 8},"
                "{\"name\": \"close\", \"start_s\": 8, \"end_s\": 9}]");
    made_up_set(run, "samples",
                "[{\"t_s\": 2, \"operations\": 20}, {\"t_s\": 4, \"operations\": 60}]");
    made_up_set(run, "epochs", "[{\"start_s\": 3}]");
    made_up_set(run, "system",
                "{\"samples\": [{\"t_s\": 1, \"iowait_percent\": 5}, {\"t_s\": 7, "
                "\"iowait_percent\": 6}]}");
    present(results);
    assert_file_contains("io-throughput.dat", "\n2\t10\tNaN\tNaN\n5\t20\t");
    assert_file_contains("io-iowait.dat", "\n-2\t5\tNaN\tNaN\n4\t6\t");
    for (const char *const *name = ARGUMENTS("io-throughput", "io-iowait"); *name; name++) {
        g_autofree char *script = g_strconcat(*name, ".gp", NULL);
        g_autofree char *data = g_strconcat(*name, ".dat", NULL);
        g_autofree char *picture = g_strconcat(*name, ".svg", NULL);
        assert_file_contains(script, "array x_low[1] = [-3]\narray x_high[1] = [6]");
        assert_file_contains(script, "array band_from[3] = [-3, 2, 5]");
        assert_file_contains(data, "style\n4\t1\n");
        assert_file_contains(picture, ">load<");
        assert_file_contains(picture, ">close<");
    }
}

/* How often the part is in the file. */
static unsigned occurrences(const char *path, const char *part)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) pieces = g_strsplit(text, part, -1);
    return g_strv_length(pieces) - 1;
}

static void a_colour_means_one_thing_and_a_crowd_is_cut_short(void **state)
{
    (void)state;
    need_gnuplot();
    static const char second_colour[] = "213,  94,   0";
    json_t *results = made_up_results();
    for (int workers = 1; workers <= 7; workers++)
        json_set_count(field(made_up_run(results, "xfs", 10, workers), "settings"), "workers",
                       (uint64_t)workers);
    present(json_incref(results));
    assert_int_equal(occurrences("scores.svg", second_colour), 1);
    for (int workers = 8; workers <= 130; workers++)
        json_set_count(field(made_up_run(results, "xfs", 10, workers), "settings"), "workers",
                       (uint64_t)workers);
    present(results);
    assert_int_equal(occurrences("scores.svg", second_colour), 0);
    assert_file_contains("scores.svg", "10 more bars are not drawn");
    assert_file_contains("reads.svg", "the first 35 of 130 lines");
}

/* U+10FFFD is for private use, so no font has it. gnuplot's box for it would darken the picture. */
static void a_character_without_a_font_is_spelled_out_in_the_png(void **state)
{
    (void)state;
    need_gnuplot();
    json_t *results = made_up_results();
    made_up_run(results, "é\xF4\x8F\xBF\xBD", 1000, 10);
    present(results);
    assert_file_contains("reads.gp", "drawing_png ? \"é[U+10FFFD] hailstone\"");
    assert_file_contains("reads.svg", "é\xF4\x8F\xBF\xBD hailstone");
}

static void labels_are_drawn_literally_in_any_locale(void **state)
{
    (void)state;
    need_gnuplot();
    static const char label[] = "'a_b^c@name{x}\"1\\n%s#`touch ran`\n!touch ran;$(x)<&\xFF";
    struct failure why;
    assert_int_equal(setenv("LC_NUMERIC", "de_DE.UTF-8", 1), 0);
    assert_succeeds(directory_create("<a `b`'\"", &why));

    struct axis axis = {"", "%", false};
    struct lines *lines = lines_new(label, axis, axis);
    lines_panel(lines, label);
    lines_line(lines, label);
    lines_point(lines, 0.5, (struct estimate){1.5, NAN, NAN});
    lines_point(lines, 1, (struct estimate){NAN, NAN, NAN});
    lines_point(lines, INFINITY, (struct estimate){1, NAN, NAN});
    assert_succeeds(lines_draw(lines, "<a `b`'\"", "plot", label, &why));

    assert_int_equal(chdir("<a `b`'\""), 0);
    assert_file_contains("plot.svg",
                         ">'a_b^c@name{x}\"1\\n%s#`touch ran` !touch ran;$(x)&lt;&amp;\\xff<");
    assert_file_contains("plot.svg", ">1%<");
    assert_file_contains("plot.dat", "\n0.5\t1.5\tNaN\tNaN\n");
    assert_false(path_exists("ran"));
}

static void other_peoples_files_are_left_alone(void **state)
{
    (void)state;
    struct failure why;
    json_t *results = made_up_results();
    made_up_io_run(results, "xfs", 1, 1);
    assert_succeeds(file_replace("io-scores.png", "holiday", 7, &why));
    assert_int_not_equal(present_files(results, ".", true, &why), PRESENTED_ALL);
    assert_contains(why.text, "io-scores.png is not a file that collatzbench made");
    assert_file_contains("io-scores.png", "holiday");

    assert_succeeds(file_replace("report.html", "thesis", 6, &why));
    assert_int_not_equal(present_files(results, ".", false, &why), PRESENTED_ALL);
    assert_file_contains("report.html", "thesis");
    json_decref(results);
}

static void without_plots_or_scores_the_report_still_tells(void **state)
{
    (void)state;
    struct failure why;
    json_t *results = made_up_results();
    assert_succeeds(present_files(results, ".", true, &why) == PRESENTED_ALL);
    assert_file_contains("report.html", "No run has finished.");

    json_t *run = made_up_run(results, "ext4", 1000, 1);
    json_set_text(run, "status", "failed");
    json_set_text(run, "error", "No space left");
    assert_succeeds(present_files(results, ".", true, &why) == PRESENTED_ALL);
    assert_file_contains("report.html", "No space left");

    run = made_up_run(results, "xfs", 1000, 1);
    made_up_set(run, "settings", "{\"sync_io\": true}");
    made_up_set(run, "counters", "{\"gets\": 1442451, \"share\": 0.125}");
    assert_succeeds(present_files(results, ".", false, &why) == PRESENTED_ALL);
    assert_file_contains("report.html", "<td>sync_io</td><td></td><td>on</td>");
    assert_file_contains("report.html", ">1,442,451<");
    assert_file_contains("report.html", ">0.125<");
    assert_file_contains("report.html", "No plots were drawn.");
    assert_file_contains("report.html", "<td class=\"number\">12 µs</td>");
    assert_false(path_exists("elapsed.gp"));
    json_decref(results);
}

static void every_scale_holds_its_data_and_has_tics(void **state)
{
    (void)state;
    for (int kind = 0; kind < 4; kind++)
        for (int start = -20; start < 40; start++)
            for (int span = 0; span < 30; span++) {
                struct axis axis = {"", kind & 1 ? "B/s" : "s", kind & 2};
                double least = pow(10, start / 4.0);
                double most = least * pow(10, span / 3.0);
                struct scale scale = axis_scale(&axis, least, most);
                assert_true(scale.low <= least && scale.high >= most * (1 - 1e-9));
                assert_in_range(scale.count, 2, 11);
            }
    struct scale bytes = axis_scale(&(struct axis){"", "B/s", false}, 0, 350 << 20);
    assert_string_equal(bytes.texts[1].text, "64 MiB/s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(one_run_draws_a_curve_and_a_whole_report),
        scratch_test(several_ranges_draw_medians_beside_published_figures),
        scratch_test(the_cliff_shows_where_it_is),
        scratch_test(a_swept_setting_draws_lines),
        scratch_test(details_show_no_more_than_was_measured),
        scratch_test(plots_over_time_share_one_clock),
        scratch_test(a_colour_means_one_thing_and_a_crowd_is_cut_short),
        scratch_test(a_character_without_a_font_is_spelled_out_in_the_png),
        scratch_test(labels_are_drawn_literally_in_any_locale),
        scratch_test(other_peoples_files_are_left_alone),
        scratch_test(without_plots_or_scores_the_report_still_tells),
        cmocka_unit_test(every_scale_holds_its_data_and_has_tics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
