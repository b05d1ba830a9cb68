#include "tools/report/results/figures.h"

#include "tools/report/render/numbers.h"

/* clang-format off */
const struct frd_figure frd_figures[] = {
    {"MiB/s", "mib_per_s", {"totals.bytes"},
     FRD_MIB_PER_SECOND, frd_show_digits, FRD_IN_WIDE_TABLES},
    {"p50", "p50_ns", {"latency.read.p50_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_FORMATS},
    {"p99", "p99_ns", {"latency.read.p99_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_FORMATS},
    {"p99.9", "p999_ns", {"latency.read.p999_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_CSV},
    {"CPU", "cpu_ns", {"totals.user_ns", "totals.system_ns"},
     FRD_PER_WORK, frd_show_time, FRD_IN_ALL_FORMATS},
    {"response p50", "response_p50_ns", {"latency.response.p50_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_IF_MEASURED},
    {"response p99", "response_p99_ns", {"latency.response.p99_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_IF_MEASURED},
    {"neighbour p50", "neighbour_p50_ns", {"neighbour.latency.p50_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_IF_MEASURED},
    {"neighbour p99", "neighbour_p99_ns", {"neighbour.latency.p99_ns"},
     FRD_AS_RECORDED, frd_show_time, FRD_IN_ALL_IF_MEASURED},
};
/* clang-format on */

const size_t frd_figure_count = FRD_COUNT_OF(frd_figures);

_Static_assert(FRD_COUNT_OF(frd_figures) <= FRD_FIGURE_LIMIT, "raise FRD_FIGURE_LIMIT");
