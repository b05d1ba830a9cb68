#include "lib/config/options.h"

#include <string.h>

#include "lib/os/system.h"

#define FIELD(kind, member)                                                                        \
    .type = &frd_value_##kind, .field_offset = offsetof(struct frd_spec, member),                  \
    .field_bytes = sizeof((struct frd_spec){0}.member)
#define COUNT(member, min, max) FIELD(number, member), .quantity = {FRD_UNIT_COUNT, min, max}
#define SIZE(member, min, max) FIELD(number, member), .quantity = {FRD_UNIT_BYTES, min, max}
#define TIME(member, min, max) FIELD(number, member), .quantity = {FRD_UNIT_NS, min, max}

#define OPTIONAL(member, unit, max) FIELD(optional, member), .quantity = {unit, 0, max}

enum {
    SEQUENTIAL = 1 << FRD_SEQUENTIAL_READ,
    RANDOM = 1 << FRD_RANDOM_READ,
    THREADS = 1 << FRD_PREFETCH_THREADS,
    STREAM = 1 << FRD_STREAM,
    REPLAY = 1 << FRD_REPLAY | 1 << FRD_WAL_REPLAY,
    JOB = 1 << FRD_JOB,
    POOLED = STREAM | REPLAY,
    POLICED = POOLED | JOB,
    SMALL = SEQUENTIAL | RANDOM | THREADS,
};

#define COUNT_LIMIT UINT64_C(1000000000000000000)

static const char distance_help[] = "accesses started and not yet consumed";

/* clang-format off */
const struct frd_option frd_options[] = {
    {"file", "FILE", NULL, NULL, FIELD(path, target.file)},
    {"dry-run", NULL, NULL, "show how each value was understood, and read nothing",
     FIELD(switch, dry_run), .programs = JOB},
    {"filename", "FILE", NULL, "read this, in place of each job's directory and filename",
     FIELD(path, filename), .programs = JOB},
    {"section", "NAME", NULL, "run only this section",
     FIELD(path, section), .programs = JOB},

    {"policy", "NAME", "fixed", "fixed, pg18, pg19, auto, or ./FILE.so for your own",
     FIELD(policy, lookahead.policy), .programs = POLICED},
    {"io-concurrency", "N", NULL, "the most reads outstanding (default: 16; auto 1024; fixed none)",
     OPTIONAL(lookahead.concurrency, FRD_UNIT_COUNT, FRD_RING_LIMIT), .programs = POLICED},
    {"scan", "seq|bitmap|index", "index", "seq gives no hints, and bitmap has no fast path",
     FIELD(choice, lookahead.scan), .programs = POLICED},
    {"full", NULL, NULL, "begin with full-sized reads",
     FIELD(switch, lookahead.full), .programs = POLICED},
    {"set", "NAME=VALUE", NULL, "switch or tune one heuristic; repeatable; see below",
     FIELD(list, lookahead.settings), .programs = POLICED},
    {"pattern", "NAME[:PARAMETERS]", "forward", "what to read; see below",
     FIELD(path, pattern.name), .programs = STREAM},
    {"count", "N", NULL, "accesses in each loop (default: one scan of FILE, or 100000)",
     COUNT(pattern.count, 1, COUNT_LIMIT), .programs = STREAM},
    {"count", "N", NULL, "make only the first N reads",
     COUNT(pattern.count, 1, COUNT_LIMIT), .programs = REPLAY},
    {"blocks", "FILE", NULL, "block numbers to read, in place of a pattern",
     FIELD(path, pattern.blocks), .programs = STREAM},
    {"shared-pattern", NULL, NULL, "clients take their blocks from one pattern",
     FIELD(switch, pattern.is_shared), .programs = POOLED},
    {"pool", "SIZE|none", NULL, "a buffer pool (default: none; 128M in stream, unless fixed)",
     OPTIONAL(lookahead.pool_bytes, FRD_UNIT_BYTES, FRD_TIB), .programs = POOLED},
    {"preload", "FILE", NULL, "block numbers that the pool holds at the start",
     FIELD(path, lookahead.preload), .programs = STREAM},
    {"reset-every", "N", NULL, "reset after every Nth block delivered",
     COUNT(pattern.script.reset_every, 1, COUNT_LIMIT), .programs = POOLED},
    {"pause-every", "N", NULL, "the pattern pauses after every N blocks, until all are delivered",
     COUNT(pattern.script.pause_every, 1, COUNT_LIMIT), .programs = POOLED},
    {"segment", "N", NULL, "the pattern is a series of scans of N blocks",
     COUNT(pattern.script.segment, 1, COUNT_LIMIT), .programs = STREAM},
    {"consume", "K", NULL, "each scan is abandoned after K blocks",
     COUNT(pattern.script.consume, 1, COUNT_LIMIT), .programs = STREAM},

    {"backend", "NAME", "fadvise", "how to read; see below",
     FIELD(backend, io.backend), .programs = ~(unsigned)THREADS, .job_decides = true},
    {"device", "NAME|FIGURES", NULL, "for sim: nvme (default), sata, cloud, hdd, cache, or "
     "latency=1ms,channels=8,...", FIELD(path, io.device), .programs = ~(unsigned)THREADS},
    {"backend", "NAME", "pread", "the reader always preads; fadvise is the same as -f",
     FIELD(backend, io.backend), .programs = THREADS},
    {"direct", NULL, NULL, "open with " FRD_DIRECT_NAME ": for " FRD_DIRECT_BACKENDS,
     FIELD(switch, io.direct), .job_decides = true},
    {"distance", "N", "0", distance_help,
     COUNT(lookahead.distance, 0, FRD_DISTANCE_LIMIT), .programs = SEQUENTIAL | RANDOM},
    {"distance", "N", "32", distance_help,
     COUNT(lookahead.distance, 0, FRD_DISTANCE_LIMIT), .programs = THREADS},
    {"distance", "N|none", "none", "the distance of fixed (default 0), and a cap on the others",
     OPTIONAL(lookahead.distance, FRD_UNIT_COUNT, FRD_DISTANCE_LIMIT), .programs = POOLED},
    {"distance", "N|none", "none", "the distance of fixed, and a cap on the others",
     OPTIONAL(lookahead.distance, FRD_UNIT_COUNT, FRD_DISTANCE_LIMIT), .programs = JOB, .job_decides = true},
    {"direction", "1|-1", "1", "forward or backward, in figures or in words",
     FIELD(direction, pattern.direction), .programs = SEQUENTIAL},
    {"count", "N", "100000", "accesses in each loop",
     COUNT(pattern.count, 1, COUNT_LIMIT), .programs = RANDOM | THREADS},
    {"threads", "N", "1", "prefetch threads for each reader; 0 is the baseline",
     COUNT(io.options.threads, 0, FRD_THREAD_LIMIT), .programs = THREADS, .letter = 'n'},
    {"hint", NULL, NULL, "the threads hint, instead of reading and discarding",
     FIELD(switch, io.options.hint), .programs = THREADS, .letter = 'f'},

    {"block-size", "SIZE", "8K", "bytes in each access, or MIN-MAX for sizes that vary",
     FIELD(block_size, pattern.block_size), .quantity = {FRD_UNIT_BYTES, 1, FRD_READ_LIMIT_BYTES},
     .job_decides = true},
    {"offset", "SIZE", "0", "where the region to read begins",
     SIZE(target.offset, 0, INT64_MAX), .job_decides = true},
    {"size", "SIZE", NULL, "the region's length (default: to the end of the file)",
     SIZE(target.size_bytes, 1, INT64_MAX), .programs = ~(unsigned)JOB},
    {"size", "SIZE", NULL, "the region's length, and the amount read in each loop",
     SIZE(target.size_bytes, 1, INT64_MAX), .programs = JOB, .job_decides = true},
    {"loops", "N", "1", "repeat the pattern",
     COUNT(pattern.loops, 1, COUNT_LIMIT), .job_decides = true},
    {"time", "TIME", NULL, "stop after this long, if the pattern has not ended by then",
     TIME(run.time_ns, 1, 365 * FRD_DAY_NS), .job_decides = true},
    {"cache", "cold|warm|keep", "cold", "page-cache state to set up before the clock starts",
     FIELD(choice, target.cache), .job_decides = true},
    {"advice", "normal|random|sequential|noreuse", "normal", "whole-file advice to the kernel",
     FIELD(choice, target.advice), .job_decides = true},
    {"seed", "N", NULL, "fixes the random order (default: a new one each run)",
     FIELD(seed, run.seed), .quantity = {FRD_UNIT_COUNT, 0, UINT64_MAX}, .programs = ~(unsigned)JOB},
    {"seed", "N", NULL, "fixes the random order",
     FIELD(seed, run.seed), .quantity = {FRD_UNIT_COUNT, 0, UINT64_MAX}, .programs = JOB,
     .job_decides = true},
    {"no-repeat", NULL, NULL, "random order, but each block once",
     FIELD(switch, pattern.no_repeat), .programs = ~(unsigned)JOB},
    {"combine", "N", "1", "merge up to N adjacent blocks into one read",
     COUNT(lookahead.combine, 1, FRD_COMBINE_LIMIT), .programs = SMALL},
    {"combine", "N", NULL, "the most blocks in one read (default: 16; 1 for fixed)",
     COUNT(lookahead.combine, 1, FRD_COMBINE_LIMIT), .programs = POLICED},
    {"clients", "N", "1", "readers that start together; {client} in FILE is 0, 1, ...",
     COUNT(run.clients, 1, FRD_THREAD_LIMIT), .job_decides = true},
    {"cpus", "LIST", NULL, "pin clients, then threads, to these CPUs in turn: 0,2-5",
     FIELD(cpus, io.options.cpus), .quantity = {FRD_UNIT_COUNT, 0, FRD_CPU_LIMIT - 1}},
    {"order", "stream|completion", "stream", "deliver in request order, or as reads finish",
     FIELD(choice, io.order), .job_decides = true},
    {"batch", "N", NULL, "reads to submit at once (default: 1; in completion order 2 or 16)",
     COUNT(io.batch, 1, FRD_DISTANCE_LIMIT)},
    {"workers", "N", "3", "threads of the workers backend, shared by all clients",
     COUNT(io.options.workers, 1, FRD_THREAD_LIMIT)},

    {"async", "never|always|pg18|pg19", "never", "io_uring: when reads get IOSQE_ASYNC",
     FIELD(choice, io.options.async), .job_decides = true},
    {"register-buffers", "auto|on|off", "auto", "io_uring: registered buffers",
     FIELD(choice, io.options.register_buffers), .job_decides = true},
    {"register-files", "auto|on|off", "auto", "io_uring: registered files",
     FIELD(choice, io.options.register_files), .job_decides = true},
    {"sqpoll", NULL, NULL, "io_uring: a kernel thread polls for submissions",
     FIELD(switch, io.options.sqpoll), .job_decides = true},
    {"task-work", "normal|coop|defer", "normal", "io_uring: when completions are processed",
     FIELD(choice, io.options.task_work)},

    {"work", "BYTES", "0", "bytes of each block that the consumer adds up",
     SIZE(consumer.work_bytes, 0, FRD_GIB)},
    {"work-time", "TIME", "0", "the consumer spins this long for each access",
     TIME(consumer.work_time_ns, 0, FRD_DAY_NS)},
    {"checksum", NULL, NULL, "CRC-32 of the delivered bytes, in delivery order",
     FIELD(switch, consumer.checksum)},
    {"timing", "all|off", "all", "time each call, for the histograms",
     FIELD(choice, run.timing)},
    {"clock", "auto|monotonic", "auto", "auto takes the cycle counter if the kernel does",
     FIELD(choice, run.clock)},
    {"schedule", "FILE", NULL, "write every hint, read, wait and change of distance",
     FIELD(path, run.schedule)},
    {"label", "NAME=VALUE", NULL, "carried into the record; repeatable",
     FIELD(label, run.labels)},
    {0},
};
/* clang-format on */

_Static_assert(FRD_COUNT_OF(frd_options) <= FRD_OPTION_LIMIT, "`given` has a place for each");

bool frd_option_applies(const struct frd_option *option, enum frd_program program)
{
    return option->programs == 0 || (option->programs & 1U << program) != 0;
}

const struct frd_option *frd_option_find(enum frd_program program, const char *name)
{
    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (frd_option_applies(option, program) && strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool frd_option_parse(const struct frd_option *option, struct frd_spec *spec, const char *text)
{
    return option->type->parse(option, text, (char *)spec + option->field_offset, &spec->error);
}

struct frd_shown frd_option_word(const struct frd_spec *spec, const char *name)
{
    const struct frd_option *const option = frd_option_find(spec->program, name);
    uint32_t index;
    memcpy(&index, (const char *)spec + option->field_offset, sizeof index);
    return frd_choice_word(option->argument, index);
}

/* `spec` is NULL where there is no one value. */
static void write_option(const struct frd_option *option, const struct frd_spec *spec,
                         struct frd_json *json)
{
    char key[32];
    snprintf(key, sizeof key, "%s%s", option->name,
             option->quantity.unit == FRD_UNIT_NS ? "_ns" : "");
    for (char *dash = strchr(key, '-'); dash != NULL; dash = strchr(dash, '-'))
        *dash = '_';
    if (spec == NULL)
        frd_json_null(json, key);
    else
        option->type->write(option, (const char *)spec + option->field_offset, json, key);
}

static bool is_written(const struct frd_option *option, const struct frd_spec *spec)
{
    return frd_option_applies(option, spec->program) && option->type->write != NULL;
}

void frd_options_write(const struct frd_spec *spec, struct frd_json *json)
{
    frd_json_open(json, "params", '{');
    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (is_written(option, spec))
            write_option(option, spec, json);
    if (spec->workload != NULL && spec->workload->write_params != NULL)
        spec->workload->write_params(spec->workload, json);
    frd_json_close(json, '}');
}

static const struct frd_spec *common_spec(const struct frd_option *option,
                                          const struct frd_spec *whole,
                                          const struct frd_spec *const *sections, uint32_t count)
{
    if (option->field_offset == offsetof(struct frd_spec, target.file))
        return whole;
    if (count == 0)
        return option->job_decides && !whole->given[option - frd_options] ? NULL : whole;

    const bool is_offset = option->field_offset == offsetof(struct frd_spec, target.offset);
    for (uint32_t i = 0; i < count; i++)
        if ((is_offset && sections[i]->job.shape.offset.is_percent) ||
            memcmp((const char *)sections[i] + option->field_offset,
                   (const char *)sections[0] + option->field_offset, option->field_bytes) != 0)
            return NULL;
    return sections[0];
}

void frd_options_write_common(const struct frd_spec *whole, const struct frd_spec *const *sections,
                              uint32_t count, struct frd_json *json)
{
    frd_json_open(json, "params", '{');
    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (is_written(option, whole))
            write_option(option, common_spec(option, whole, sections, count), json);
    frd_json_close(json, '}');
}
