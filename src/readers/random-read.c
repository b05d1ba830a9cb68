#include "cli/console.h"
#include "cli/reader.h"

static const struct reader random_read = {
    .program = &frd_program_random_read,
    .usage = "random-read [OPTION]... FILE [DISTANCE [COUNT [WORK]]]",
    .operands = {"file", "distance", "count", "work"},
    .about = "Reads COUNT random blocks of FILE, starting each DISTANCE blocks early.\n"
             "The consumer adds up WORK bytes of each block.",
    .examples = "  random-read data 0 100000        the baseline: demand reads from a cold cache\n"
                "  random-read data 20 100000       the same, hinting 20 blocks ahead\n"
                "  random-read data 32 --backend io_uring --direct --json >> results.jsonl",
};

int main(int argc, char **argv)
{
    console_start("random-read");
    return reader_main(&random_read, argc, argv);
}
