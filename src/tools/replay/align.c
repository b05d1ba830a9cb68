#include "tools/replay/align.h"

#include "lib/base/units.h"

/* Enough for any common device. */
#define USUAL_ALIGNMENT_BYTES (4 * FRD_KIB)

/* A file that cannot say is simulated, or will be refused when the run opens it. */
static uint32_t alignment_of(const char *path)
{
    struct frd_file file;
    struct frd_error ignored = {0};
    const uint32_t bytes =
        frd_file_open(&file, path, false, &ignored) ? frd_file_direct_alignment(&file) : 0;
    frd_file_close(&file);
    return bytes != 0 ? bytes : USUAL_ALIGNMENT_BYTES;
}

void frd_trace_align(struct frd_trace *trace)
{
    struct frd_access_list *const list = &trace->workload;
    const uint64_t recorded_bytes = list->read_bytes;
    uint32_t bytes = 1;

    for (uint32_t i = 0; i < list->file_count; i++)
        bytes = (uint32_t)frd_max(bytes, alignment_of(list->files[i].path));
    frd_access_list_align(list, bytes);
    trace->alignment.bytes = bytes;
    trace->alignment.extra_bytes = list->read_bytes - recorded_bytes;
}

void frd_trace_print_alignment(const struct frd_trace *trace)
{
    const uint64_t extra_bytes = trace->alignment.extra_bytes;
    if (trace->alignment.bytes > 0)
        printf("  aligned   to %s, which adds %s to the trace's %s\n",
               frd_show_bytes(trace->alignment.bytes).text, frd_show_bytes(extra_bytes).text,
               frd_show_bytes(trace->workload.read_bytes - extra_bytes).text);
}
