#include "cmd/foreread/doctor.h"

#include <math.h>

#include "cmd/args.h"
#include "cmd/console.h"
#include "cmd/foreread/commands.h"

struct invocation {
    struct diagnosis diagnosis;
    bool json;
};

static const struct flag json_flag = {.name = "json", .help = "print one JSON object, not text"};

static void take(void *context, const struct flag *flag, const char *value)
{
    struct invocation *const invocation = context;
    invocation->json = args_switch(flag, value, &invocation->diagnosis.error);
}

int doctor_main(int argc, char **argv)
{
    struct invocation invocation = {
        .diagnosis = {.alignment_bytes = FRD_UNKNOWN, .clock_cost_ns = NAN},
    };
    const struct command command = {
        .usage = "foreread doctor [--json] [FILE]",
        .about = "Tries each backend, O_DIRECT, cache control, tracing and the clock, and says\n"
                 "what works and what to do about the rest. It needs no root.\n"
                 "\n"
                 "It reads the first MiB of FILE, a regular file or a block device. Like any cold\n"
                 "run, it evicts all of FILE from the page cache. Without FILE, it uses a\n"
                 "temporary file in the current directory.",
        .epilogue =
            "Exit status: 0 whatever it finds, 2 bad input, 3 no file to try, 128 + signal.\n"
            "\n"
            "Examples:\n"
            "  foreread doctor\n"
            "  foreread doctor /mnt/nvme/data\n"
            "  foreread doctor --json | jq -e .checks.io_uring_direct.works",
        .flags = &json_flag,
        .flag_count = 1,
        .take = take,
        .context = &invocation,
    };
    struct diagnosis *const diagnosis = &invocation.diagnosis;
    const struct operands operands = args_parse(&command, argc, argv, &diagnosis->error);

    diagnosis->file = operands.count > 0 ? operands.each[0] : NULL;
    frd_host_describe(&diagnosis->host);
    if (args_expect(&command, operands, 0, 1, &diagnosis->error))
        doctor_try(diagnosis, console_watch());
    console_clear_progress();

    if (invocation.json)
        doctor_print_json(diagnosis);
    else if (diagnosis->error.status == FRD_OK || diagnosis->error.status == FRD_INTERRUPTED)
        doctor_print_text(diagnosis);
    return console_finish(&diagnosis->error);
}
