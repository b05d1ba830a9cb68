#include "cli/console.h"
#include "cli/reader.h"

static const struct reader sequential_read = {
    .program = &frd_program_sequential_read,
    .usage = "sequential-read [OPTION]... FILE [DISTANCE [DIRECTION]]",
    .operands = {"file", "distance", "direction"},
    .about = "Reads FILE from end to end, starting each block DISTANCE blocks early.\n"
             "DIRECTION is 1 (forward) or -1 (backward).",
    .examples = "  sequential-read data             forward, left to the kernel's readahead\n"
                "  sequential-read data 1           do hints disturb that readahead?\n"
                "  sequential-read data 20 -1       backward, hinting 20 blocks ahead\n"
                "  sequential-read data 64 --backend io_uring --direct --combine 16",
};

int main(int argc, char **argv)
{
    console_start("sequential-read");
    return reader_main(&sequential_read, argc, argv);
}
