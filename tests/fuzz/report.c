/* Result records and schedules, read and then written in the formats that need no gnuplot. */
#include <math.h>
#include <string.h>

#include "input_file.h"
#include "tools/report/input/input.h"
#include "tools/report/output/formats.h"
#include "tools/report/output/matrix.h"
#include "tools/report/output/picture.h"
#include "tools/report/output/repeat.h"
#include "tools/report/schedule/formats.h"

/* All of a page but what gnuplot does. */
static void compose_page(FILE *out, struct frd_report *report)
{
    struct frd_picture pictures[5] = {0};
    struct frd_set commands = {0};

    frd_picture_medians(&pictures[0], report);
    frd_picture_load(&pictures[1], report, FRD_TIMED_RESPONSE);
    frd_picture_percentiles(&pictures[2], report, FRD_TIMED_READ);
    frd_picture_histograms(&pictures[3], report, FRD_TIMED_READ);
    frd_picture_timeline(&pictures[4], report, FRD_TIMED_READ);
    for (size_t i = 0; i < FRD_COUNT_OF(pictures); i++)
        frd_picture_free(&pictures[i]);
    frd_report_matrix(out, report);
    frd_report_commands(report, &commands);
    frd_set_free(&commands);
}

static void write_results(FILE *out, struct frd_results *results)
{
    const struct frd_report_options options = {
        .title = "title", .slower_percent = NAN, .is_for_people = true};
    struct frd_report report = {0};
    struct frd_error error = {0};

    if (frd_report_build(&report, results, &options, &error)) {
        size_t run_count = 0;
        for (size_t i = 0; i < report.cell_count; i++)
            run_count += report.cells[i].run_count;
        require(run_count == results->run_count);
        frd_report_text(out, &report);
        frd_report_markdown(out, &report);
        frd_report_csv(out, &report);
        compose_page(out, &report);
    }
    frd_report_free(&report);
}

static void write_schedules(FILE *out, struct frd_schedules *schedules)
{
    struct frd_error error = {0};
    if (frd_schedules_describe(schedules, "title", &error)) {
        frd_schedules_text(out, schedules);
        frd_schedules_csv(out, schedules);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *const in = fopen(input_file(data, size), "re");
    FILE *const out = fopen("/dev/null", "we");
    require(in != NULL && out != NULL);
    struct frd_input input = {.results.for_pictures = true};
    struct frd_error error = {0};

    if (!frd_input_read(&input, in, "input", NULL, &error))
        require(error.status == FRD_INVALID && strncmp(error.message, "input:", 6) == 0);
    else if (input.schedules.count > 0)
        write_schedules(out, &input.schedules);
    else
        write_results(out, &input.results);

    frd_results_free(&input.results);
    frd_schedules_free(&input.schedules);
    fclose(in);
    fclose(out);
    return 0;
}
