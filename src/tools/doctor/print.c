/* The findings, as a table with numbered advice or as JSON. */
#include <string.h>

#include "lib/base/json.h"
#include "lib/run/record.h"
#include "tools/doctor/command.h"

enum {
    LINE_WIDTH = 80
};

/* Scripts match on the keys, so a key never changes. A check with no row continues the last. */
static const struct {
    const char *key;
    const char *row;
    const char *label;
} names[FRD_CHECK_COUNT] = {
    [FRD_CHECK_FILE] = {"file", "file", "real data"},
    [FRD_CHECK_FADVISE] = {"fadvise", "fadvise", "buffered"},
    [FRD_CHECK_PREAD] = {"pread", "pread", "buffered"},
    [FRD_CHECK_PREAD_DIRECT] = {"pread_direct", NULL, "direct"},
    [FRD_CHECK_THREADS] = {"prefetch_threads", NULL, "with prefetch threads"},
    [FRD_CHECK_WORKERS] = {"workers", "workers", "buffered"},
    [FRD_CHECK_WORKERS_DIRECT] = {"workers_direct", NULL, "direct"},
    [FRD_CHECK_LIBAIO] = {"libaio", "libaio", "buffered"},
    [FRD_CHECK_LIBAIO_DIRECT] = {"libaio_direct", NULL, "direct"},
    [FRD_CHECK_RING] = {"io_uring", "io_uring", "buffered"},
    [FRD_CHECK_RING_DIRECT] = {"io_uring_direct", NULL, "direct"},
    [FRD_CHECK_ASYNC] = {"io_uring_async", "  modes", "async"},
    [FRD_CHECK_SQPOLL] = {"io_uring_sqpoll", NULL, "sqpoll"},
    [FRD_CHECK_COOP] = {"io_uring_coop", NULL, "coop"},
    [FRD_CHECK_DEFER] = {"io_uring_defer", NULL, "defer"},
    [FRD_CHECK_BUFFERS] = {"io_uring_registered_buffers", "  register", "buffers"},
    [FRD_CHECK_FILES] = {"io_uring_registered_files", NULL, "files"},
    [FRD_CHECK_O_DIRECT] = {"o_direct", "O_DIRECT", "reaches the device"},
    [FRD_CHECK_COLD] = {"cold", "cache", "eviction"},
    [FRD_CHECK_WARM] = {"warm", NULL, "warming"},
    [FRD_CHECK_RESIDENCY] = {"residency", NULL, "residency visible"},
    [FRD_CHECK_DEVICE_BYTES] = {"device_bytes", "device", "bytes counted"},
    [FRD_CHECK_TRACING] = {"tracing", "tracing", "usable"},
    [FRD_CHECK_CLOCK] = {"clock", "clock", "cheap"},
};

/* Checks with one cause share one note. */
struct notes {
    size_t count;
    const char *each[FRD_CHECK_COUNT];
};

static size_t number_for(struct notes *notes, const char *advice)
{
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->each[i], advice) == 0)
            return i + 1;
    notes->each[notes->count++] = advice;
    return notes->count;
}

static void print_note(size_t number, const char *text)
{
    const int indent = printf("[%zu]", number);
    for (int column = indent; *text != '\0'; text += strspn(text, " ")) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf(" %.*s", length, text);
        text += length;
    }
    putchar('\n');
}

static void print_heading(const struct frd_diagnosis *diagnosis)
{
    const struct frd_disk *const disk = &diagnosis->disk;

    printf("%s: kernel %s", diagnosis->file != NULL ? diagnosis->file : "this directory",
           diagnosis->host.kernel);
    if (disk->filesystem[0] != '\0')
        printf(", %s", disk->filesystem);
    if (disk->device[0] != '\0')
        printf(" on %s", disk->device);
    if (diagnosis->host.is_virtual == FRD_ANSWER_YES)
        printf(", virtual machine");
}

void doctor_print_text(const struct frd_diagnosis *diagnosis)
{
    static const char *const answers[] = {
        [FRD_ANSWER_UNKNOWN] = "?", [FRD_ANSWER_NO] = "NO", [FRD_ANSWER_YES] = "yes"};
    struct notes notes = {0};

    print_heading(diagnosis);
    for (enum frd_check check = 0; check < FRD_CHECK_COUNT; check++) {
        const struct frd_finding *const finding = &diagnosis->findings[check];
        if (names[check].row != NULL)
            printf("\n  %-12s", names[check].row);
        else
            printf(", ");
        printf("%s %s", names[check].label, answers[finding->works]);
        if (finding->advice[0] != '\0')
            printf(" [%zu]", number_for(&notes, finding->advice));
        if (finding->detail[0] != '\0')
            printf(" (%s)", finding->detail);
    }
    printf(notes.count > 0 ? "\n\n" : "\n");
    for (size_t i = 0; i < notes.count; i++)
        print_note(i + 1, notes.each[i]);
}

static void write_finding(struct frd_json *json, const char *key, const struct frd_finding *finding)
{
    frd_json_open(json, key, '{');
    if (finding->works == FRD_ANSWER_UNKNOWN)
        frd_json_null(json, "works");
    else
        frd_json_bool(json, "works", finding->works == FRD_ANSWER_YES);
    frd_json_fact(json, "advice", finding->advice);
    frd_json_close(json, '}');
}

void doctor_print_json(const struct frd_diagnosis *diagnosis)
{
    struct frd_json json = {.out = stdout};

    frd_json_open(&json, NULL, '{');
    frd_record_heading(&json, "doctor", NULL, &diagnosis->error);
    frd_json_string(&json, "file", diagnosis->file);
    frd_record_host(&json, &diagnosis->host, &diagnosis->disk);

    frd_json_open(&json, "checks", '{');
    for (enum frd_check check = 0; check < FRD_CHECK_COUNT; check++)
        write_finding(&json, names[check].key, &diagnosis->findings[check]);
    frd_json_close(&json, '}');

    frd_json_count(&json, "direct_alignment_bytes", diagnosis->alignment_bytes);
    frd_json_string(&json, "tracer", diagnosis->tracer);
    frd_json_string(&json, "clock", diagnosis->clock);
    frd_json_real(&json, "clock_cost_ns", diagnosis->clock_cost_ns);
    frd_json_close(&json, '}');
    putchar('\n');
}
