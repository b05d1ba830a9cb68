/* The body of each trace format's fuzzer. Its files are imagined, so it touches no real one. */
#ifndef FRD_TESTS_FUZZ_TRACE_H
#define FRD_TESTS_FUZZ_TRACE_H

#include <stdlib.h>
#include <string.h>

#include "tools/common/trace/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The last letter of a name decides what it is. */
static struct frd_survey imagine(const char *path)
{
    const uint8_t letter = (uint8_t)path[strlen(path) - 1];
    return (struct frd_survey){.cause = letter == 'm' ? ENOENT : 0,
                               .is_special = letter == 's',
                               .size_bytes = letter == 'h' ? INT64_MAX : letter * FRD_KIB,
                               .inode = letter};
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check_reads(const struct frd_trace *trace)
{
    const struct frd_access_list *const workload = &trace->workload;
    require(workload->count > 0 && (workload->due_ns != NULL) == trace->options.gaps);
    for (uint64_t i = 0; i < workload->count; i++) {
        const struct frd_extent read = workload->accesses[i];
        require(read.file < workload->file_count && read.length > 0 && read.offset <= INT64_MAX);
        require(read.offset + read.length <= workload->files[read.file].size_bytes);
        require(workload->due_ns == NULL || workload->due_ns[i] <= trace->span_ns);
    }
}

/* The input's length chooses the options, so that a seed is a plain trace. */
static int fuzz_trace(const struct frd_trace_format *format, const uint8_t *data, size_t size)
{
    struct frd_trace trace = {.options = {
                                  .format = size & 1 ? format : NULL,
                                  .maps = {"/a=/b/c", "/a/a=d"},
                                  .map_count = size & 2 ? 2 : 0,
                                  .prefixes = {"/a", "."},
                                  .prefix_count = size & 4 ? 2 : 0,
                                  .gaps = (size & 8) != 0,
                                  .has_virtual_files = (size & 16) != 0,
                                  .directory = "/here",
                                  .survey = imagine,
                              }};
    struct frd_error error = {0};
    char *const text = malloc(size + 1);
    require(text != NULL);
    FILE *const in = fmemopen(memcpy(text, data, size), size, "r");
    require(in != NULL);

    if (frd_trace_read(&trace, in, "input", &(struct frd_watch){0}, &error))
        check_reads(&trace);
    else
        require(error.status == FRD_INVALID && strstr(error.message, "input") != NULL);
    frd_access_list_free(&trace.workload);
    fclose(in);
    free(text);
    return 0;
}

#endif
