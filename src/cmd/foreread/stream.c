#include "cmd/foreread/commands.h"
#include "cmd/foreread/policy.h"
#include "cmd/reader.h"

static void explain(FILE *out)
{
    fputs("Patterns, with their parameters' defaults:\n", out);
    for (const struct frd_pattern_type *const *type = frd_patterns; *type != NULL; type++) {
        const struct frd_parameter *const parameters = (*type)->parameters;
        int column = fprintf(out, "  %s", (*type)->name);
        for (size_t i = 0; parameters[i].name != NULL; i++)
            column += fprintf(out, "%c%s=%s", i == 0 ? ':' : ',', parameters[i].name,
                              parameters[i].preset);
        fprintf(out, "%*s%s\n", 32 - column, "", (*type)->help);
    }
    putc('\n', out);
    policy_explain(out);

    fputs("Devices for --backend sim:\n", out);
    for (const struct frd_device_preset *device = frd_device_presets; device->name; device++)
        fprintf(out, "  %-6s%s\n", device->name, device->figures);
    fputs("Also dispatch=TIME and workers=N, and the chances errors=P and short=P.\n\n", out);
}

static const struct reader stream = {
    .program = FRD_STREAM,
    .usage = "foreread stream [OPTION]... [FILE]",
    .operands = {"file"},
    .about = "Runs a read-ahead policy over a pattern, on FILE or on a simulated device.\n"
             "--backend fadvise is PostgreSQL's io_method=sync, and workers its worker.",
    .examples =
        "  foreread stream data --policy pg19 --backend io_uring --pattern random\n"
        "  foreread stream --backend sim --device cloud --policy pg18 --pattern rhythm\n"
        "  foreread stream --backend sim --policy pg19 --set holdoff=off --schedule s.jsonl",
    .explain = explain,
    .set = policy_spec_set,
};

int stream_main(int argc, char **argv)
{
    return reader_main(&stream, argc, argv);
}
