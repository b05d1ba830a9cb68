#include "cli/console.h"
#include "cli/reader.h"

static const struct reader prefetch_threads = {
    .program = &frd_program_prefetch_threads,
    .usage = "prefetch-threads [OPTION]... [-n THREADS] [-f] FILE [DISTANCE [COUNT]]",
    .operands = {"file", "distance", "count"},
    .about = "One reader preads COUNT random blocks of FILE. THREADS threads share the work of\n"
             "fetching those blocks first, and stay at most DISTANCE blocks ahead of it.",
    .examples = "  prefetch-threads -n 0 data       the baseline: the reader alone\n"
                "  prefetch-threads -n 4 data       four threads read ahead and discard\n"
                "  prefetch-threads -f data 64      one thread hints, up to 64 blocks ahead",
};

int main(int argc, char **argv)
{
    console_start("prefetch-threads");
    return reader_main(&prefetch_threads, argc, argv);
}
