#include "cli/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/console.h"
#include "lib/base/units.h"

enum {
    ROW_LIMIT = 30
};

/* An interval keeps only log2 buckets, so a percentile is known only to be below its bucket's end.
 */
static void print_percentile(const uint64_t rows[FRD_LOG2_ROWS], uint32_t percent)
{
    uint64_t count = 0;
    for (size_t row = 0; row < FRD_LOG2_ROWS; row++)
        count += rows[row];

    size_t row = 0;
    for (uint64_t seen = rows[0]; seen < frd_divide_up(count * percent, 100); seen += rows[row])
        row++;
    char text[64] = "-";
    if (count > 0)
        snprintf(text, sizeof text, "< %s", frd_show_ns(frd_log2_row_floor_ns(row + 1)).text);
    printf(" %12s", text);
}

static void print_row(const struct frd_result *result, uint32_t first, uint32_t end)
{
    const struct frd_intervals *const intervals = result->intervals;
    const uint64_t end_ns = frd_interval_end_ns(intervals, end - 1);
    const double seconds = (double)(end_ns - first * intervals->width_ns) / (double)FRD_SECOND_NS;
    struct frd_interval sum = {0};
    for (uint32_t i = first; i < end; i++)
        frd_interval_merge(&sum, &intervals->each[i]);

    printf("  %10.3f %12s %9.1f", (double)end_ns / (double)FRD_SECOND_NS,
           frd_show_count((uint64_t)((double)sum.accesses / seconds + 0.5)).text,
           (double)sum.bytes / (double)FRD_MIB / seconds);
    print_percentile(sum.reads, 50);
    print_percentile(sum.reads, 99);
    if (frd_spec_has_arrivals(&result->spec))
        print_percentile(sum.responses, 99);
    putchar('\n');
}

void timeline_print(const struct frd_result *result, const char *name)
{
    const struct frd_intervals *const intervals = result->intervals;
    if (intervals == NULL || intervals->end_ns == 0)
        return;

    /* A run that ends just past an interval would give a last row of noise, so that joins it. */
    const uint64_t width_ns = intervals->width_ns;
    const uint32_t whole = (uint32_t)frd_max((intervals->end_ns + width_ns / 2) / width_ns, 1);
    const uint32_t step = (uint32_t)frd_divide_up(whole, ROW_LIMIT);

    printf("\n  timeline%s%s", name != NULL ? " of " : "",
           name != NULL ? console_plain(name).text : "");
    if (step > 1)
        printf(" (--json has each interval of %s)", frd_show_ns(width_ns).text);
    printf("\n  %10s %12s %9s %12s %12s%s\n", "until (s)", "accesses/s", "MiB/s", "read p50",
           "read p99", frd_spec_has_arrivals(&result->spec) ? " response p99" : "");
    for (uint32_t first = 0; first < whole; first += step)
        print_row(result, first, first + step < whole ? first + step : intervals->count);
}
