#include <limits.h>
#include <string.h>

#include "cli/reader.h"
#include "tools/commands.h"
#include "tools/common/policy.h"

/* The figures that cost CPU time go on a second line, since one would be too long. */
static void print_device(const struct frd_device_preset *device)
{
    const char *const costs = strstr(device->figures, ",cpu=");
    const int length = costs != NULL ? (int)(costs + 1 - device->figures) : INT_MAX;
    printf("  %-6s%.*s\n", device->name, length, device->figures);
    if (costs != NULL)
        printf("%8s%s\n", "", costs + 1);
}

static void explain(void)
{
    puts("Patterns, with their parameters' defaults:");
    for (const struct frd_pattern_type *const *type = frd_patterns; *type != NULL; type++) {
        const struct frd_parameter *const parameters = (*type)->parameters;
        int column = printf("  %s", (*type)->name);
        for (size_t i = 0; parameters[i].name != NULL; i++)
            column +=
                printf("%c%s=%s", i == 0 ? ':' : ',', parameters[i].name, parameters[i].preset);
        printf("%*s%s\n", 32 - column, "", (*type)->help);
    }
    putchar('\n');
    policy_explain();

    puts("Devices for --backend sim:");
    for (const struct frd_device_preset *device = frd_device_presets; device->name; device++)
        print_device(device);
    puts("Also dispatch=TIME and workers=N, and the chances errors=P and short=P.\n");
}

int stream_main(int argc, char **argv)
{
    const struct reader stream = {
        .program = policy_stream_program(),
        .usage = "foreread stream [OPTION]... [FILE]",
        .operands = {"file"},
        .about = "Runs a read-ahead policy over a pattern, on FILE or on a simulated device.\n"
                 "--backend fadvise is PostgreSQL's io_method=sync, and workers its worker.",
        .examples =
            "  foreread stream data --policy pg19 --backend io_uring --pattern random\n"
            "  foreread stream --backend sim --device cloud --policy pg18 --pattern rhythm\n"
            "  foreread stream --backend sim --policy pg19 --set holdoff=off --schedule log",
        .explain = explain,
    };
    return reader_main(&stream, argc, argv);
}
