/* perf_event_open(2) describes the records. The events lie dormant in us, and wake at each exec. */
#include "tools/program/os/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/os/host.h"

enum {
    /* Half of what a user may lock for each CPU, so that two of us can run. */
    BUFFER_BYTES = 256 * 1024,
    RECORD_LIMIT_BYTES = FRD_PATH_BYTES + 256,
};

struct cpu_buffer {
    int major_fd;
    int minor_fd;
    uint64_t major_id;
    struct perf_event_mmap_page *page;
};

struct frd_fault_sampler {
    uint64_t lost;
    size_t count;
    struct cpu_buffer cpus[];
};

/* A fault begins with this, and every other record ends with `origin` and an id. */
struct origin {
    uint32_t process;
    uint32_t thread;
    uint64_t time_ns;
};

union record {
    uint8_t bytes[RECORD_LIMIT_BYTES];
    struct {
        struct perf_event_header header;
        union {
            struct {
                struct origin origin;
                uint64_t address, id;
            } fault;
            struct {
                uint32_t process, thread;
                uint64_t address, length, offset, device, inode, generation;
                uint32_t protection, flags;
                char path[FRD_PATH_BYTES];
            } map;
            struct {
                uint32_t process, parent;
            } fork;
            struct {
                uint64_t id, count;
            } lost;
        };
    };
};

static int open_event(enum perf_sw_ids kind, int cpu, bool with_mappings)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = kind,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID,
        .sample_id_all = 1,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1, /* or it would need root */
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .mmap = with_mappings,
        .mmap2 = with_mappings,
        .mmap_data = with_mappings,
        .task = with_mappings,
        .comm = with_mappings,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* An event that children inherit can have a buffer only for one CPU. */
static bool open_cpu(struct cpu_buffer *buffer, int cpu)
{
    *buffer = (struct cpu_buffer){open_event(PERF_COUNT_SW_PAGE_FAULTS_MAJ, cpu, true), -1,
                                  .page = MAP_FAILED};
    if (buffer->major_fd < 0)
        return false;
    buffer->page = mmap(NULL, frd_page_bytes() + BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                        buffer->major_fd, 0);
    if (buffer->page == MAP_FAILED)
        return false;
    buffer->minor_fd = open_event(PERF_COUNT_SW_PAGE_FAULTS_MIN, cpu, false);
    return buffer->minor_fd >= 0 &&
           ioctl(buffer->minor_fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->major_fd) == 0 &&
           ioctl(buffer->major_fd, PERF_EVENT_IOC_ID, &buffer->major_id) == 0;
}

struct frd_fault_sampler *frd_fault_sampler_open(void)
{
    const size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_CONF);
    struct frd_fault_sampler *const sampler =
        calloc(1, sizeof *sampler + cpus * sizeof sampler->cpus[0]);

    while (sampler != NULL && sampler->count < cpus) {
        const size_t cpu = sampler->count++;
        if (!open_cpu(&sampler->cpus[cpu], (int)cpu)) {
            const int cause = errno;
            frd_fault_sampler_close(sampler);
            errno = cause;
            return NULL;
        }
    }
    return sampler;
}

static void describe_mapping(const union record *record, struct frd_message *message)
{
    static const char deleted[] = " (deleted)";
    const char *const path = record->map.path;
    const size_t length = strlen(path);
    const bool has_name = path[0] == '/' && path[1] != '/' &&
                          strcmp(path + length - frd_min(length, strlen(deleted)), deleted) != 0;
    const bool is_queue =
        strcmp(path, "anon_inode:[io_uring]") == 0 || strcmp(path, "/[aio] (deleted)") == 0;

    message->kind = is_queue ? FRD_MESSAGE_QUEUE : has_name ? FRD_MESSAGE_MAP : FRD_MESSAGE_UNMAP;
    message->detail = record->map.protection & PROT_EXEC ? FRD_MAP_CODE : 0;
    message->address = record->map.address;
    message->length = record->map.length;
    message->offset = record->map.offset;
}

/* Returns whether it is of any use. */
static bool describe(const union record *record, uint64_t major_id, struct frd_message *message)
{
    struct origin origin = record->fault.origin;
    if (record->header.type != PERF_RECORD_SAMPLE)
        memcpy(&origin, record->bytes + record->header.size - sizeof(uint64_t) - sizeof origin,
               sizeof origin);
    *message = (struct frd_message){origin.time_ns, origin.process, origin.thread, .file = 0};

    switch (record->header.type) {
    case PERF_RECORD_SAMPLE:
        message->kind = FRD_MESSAGE_FAULT;
        message->detail = record->fault.id == major_id;
        message->address = record->fault.address;
        return true;
    case PERF_RECORD_MMAP2:
        describe_mapping(record, message);
        return true;
    case PERF_RECORD_FORK:
        message->kind = FRD_MESSAGE_FORK;
        message->process = record->fork.process;
        message->parent = record->fork.parent;
        return record->fork.process != record->fork.parent;
    case PERF_RECORD_COMM:
        message->kind = FRD_MESSAGE_EXEC;
        return (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
    default:
        return false;
    }
}

static void copy_out(void *to, const struct perf_event_mmap_page *page, uint64_t at, size_t size)
{
    const uint8_t *const data = (const uint8_t *)page + page->data_offset;
    const size_t start = at % BUFFER_BYTES, before_end = frd_min(size, BUFFER_BYTES - start);
    memcpy(to, data + start, before_end);
    memcpy((uint8_t *)to + before_end, data, size - before_end);
}

void frd_fault_sampler_drain(struct frd_fault_sampler *sampler, frd_sample_taker *take,
                             void *context)
{
    for (struct cpu_buffer *cpu = sampler->cpus; cpu < sampler->cpus + sampler->count; cpu++) {
        const uint64_t head = __atomic_load_n(&cpu->page->data_head, __ATOMIC_ACQUIRE);
        union record record;

        for (uint64_t at = cpu->page->data_tail; at < head; at += record.header.size) {
            struct frd_message message;
            copy_out(&record, cpu->page, at, sizeof record.header);
            copy_out(&record, cpu->page, at, frd_min(record.header.size, sizeof record));
            if (record.header.type == PERF_RECORD_LOST)
                sampler->lost += record.lost.count;
            else if (describe(&record, cpu->major_id, &message))
                take(context, message, message.kind == FRD_MESSAGE_MAP ? record.map.path : NULL);
        }
        __atomic_store_n(&cpu->page->data_tail, head, __ATOMIC_RELEASE);
    }
}

uint64_t frd_fault_sampler_close(struct frd_fault_sampler *sampler)
{
    const uint64_t lost = sampler->lost;
    for (struct cpu_buffer *cpu = sampler->cpus; cpu < sampler->cpus + sampler->count; cpu++) {
        if (cpu->page != MAP_FAILED)
            munmap(cpu->page, frd_page_bytes() + BUFFER_BYTES);
        if (cpu->minor_fd >= 0)
            close(cpu->minor_fd);
        if (cpu->major_fd >= 0)
            close(cpu->major_fd);
    }
    free(sampler);
    return lost;
}
