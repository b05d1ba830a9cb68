/* How often --fail-slower is wrong, over seeded sets of results that go through a whole report. */
#include <math.h>
#include <stdlib.h>

#include "../support/unit.h"
#include "lib/base/random.h"
#include "tools/report/results/report.h"

enum {
    TRIALS = 1000,
    CELLS = 30,
};

static double uniform(struct frd_random *random)
{
    return ((double)(frd_random_next(random) >> 12) + 0.5) * 0x1p-52;
}

static double pareto(struct frd_random *random)
{
    return 1 / uniform(random); /* it has no mean */
}

static double lognormal(struct frd_random *random)
{
    const double radius = sqrt(-2 * log(uniform(random)));
    return exp(0.1 * radius * cos(2 * M_PI * uniform(random)));
}

/* Two files of CELLS cells. Setup 2c is cell c before, and 2c + 1 is the same cell after. */
static struct frd_results make_results(size_t repeats)
{
    struct frd_results results = {
        .fields = {{FRD_ORIGIN_SIDE, "results"}, {FRD_ORIGIN_LABEL, "cell"}},
        .run_count = repeats * 2 * CELLS,
    };
    frd_set_add_text(&results.texts, "");
    frd_set_add_text(&results.field_keys, "results");
    frd_set_add_text(&results.field_keys, "cell");
    for (uint32_t setup = 0; setup < 2 * CELLS; setup++) {
        const uint32_t side = frd_set_add_text(&results.texts, setup % 2 ? "after" : "before");
        const uint32_t values[] = {side, frd_set_format(&results.texts, "%u", setup / 2)};
        frd_set_add(&results.setups, values, sizeof values);
    }
    results.runs = calloc(results.run_count, sizeof *results.runs);
    assert_non_null(results.runs);
    return results;
}

/* How many trials end with status 1, when the first cell becomes `factor` times slower. */
static size_t count_failures(double (*draw)(struct frd_random *), size_t repeats, double factor,
                             size_t trials)
{
    const struct frd_report_options options = {.title = "", .slower_percent = 10};
    struct frd_results results = make_results(repeats);
    struct frd_random random = {1};
    size_t failures = 0;

    for (size_t trial = 0; trial < trials; trial++) {
        for (size_t i = 0; i < results.run_count; i++) {
            const uint32_t setup = (uint32_t)(i / repeats);
            results.runs[i] = (struct frd_run_summary){
                .setup = setup,
                .elapsed_ns = 1e8 * draw(&random) * (setup == 1 ? factor : 1),
            };
        }
        struct frd_report report = {0};
        struct frd_error error = {0};
        assert_true(frd_report_build(&report, &results, &options, &error));
        assert_int_equal(report.compared_count, CELLS);
        failures += !frd_report_gate(&report, &error);
        assert_true(error.status == FRD_OK || error.status == FRD_FAILED);
        frd_report_free(&report);
    }
    frd_results_free(&results);
    return failures;
}

TEST(an_unchanged_system_fails_at_most_5_percent_of_the_time)
{
    assert_in_range(count_failures(pareto, 9, 1, TRIALS), 0, TRIALS * 5 / 100);
}

TEST(one_slower_cell_is_caught_at_least_90_percent_of_the_time)
{
    assert_in_range(count_failures(lognormal, 9, 1.5, TRIALS), TRIALS * 90 / 100, TRIALS);
}

TEST(a_tenfold_regression_fails_with_five_runs)
{
    assert_int_equal(count_failures(lognormal, 5, 10, 50), 50);
}

/* One ordering in 252 puts five runs above five others, and one in 924 does so for six. */
TEST(more_cells_need_more_runs)
{
    assert_true(frd_enough_among(5, 5, 12) && !frd_enough_among(5, 5, 13));
    assert_true(frd_enough_among(6, 6, 46) && !frd_enough_among(6, 6, 47));
}

/* With 40 runs each and 465 of the 1,600 pairs the other way, z is 3.22 and p is 0.00064. */
TEST(large_samples_are_corrected_too)
{
    double times[40], baseline[40];
    for (size_t i = 0; i < FRD_COUNT_OF(times); i++) {
        baseline[i] = (double)i + 1;
        times[i] = baseline[i] + 9.5;
    }
    const struct frd_sample after = {times, 40}, before = {baseline, 40};
    assert_true(frd_slower_among(after, before, 75) && !frd_slower_among(after, before, 80));
    assert_false(frd_slower_among(before, after, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_system_fails_at_most_5_percent_of_the_time),
        cmocka_unit_test(one_slower_cell_is_caught_at_least_90_percent_of_the_time),
        cmocka_unit_test(a_tenfold_regression_fails_with_five_runs),
        cmocka_unit_test(more_cells_need_more_runs),
        cmocka_unit_test(large_samples_are_corrected_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
