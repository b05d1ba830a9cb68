#include "tools/common/trace/strace_omissions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Linux's values, as strace -X raw prints them. */
enum {
    READABLE_BIT = 0x1,
    EXECUTABLE_BIT = 0x4,
    ANONYMOUS_BIT = 0x20,
    DENY_WRITE_BIT = 0x800,
    SQPOLL_BIT = 0x2,

    ADVICE_NORMAL = 0,
    ADVICE_RANDOM = 1,
    ADVICE_SEQUENTIAL = 2,
    ADVICE_WILLNEED = 3,
    ADVICE_DONTNEED = 4,
    ADVICE_NOREUSE = 5,

    COMMAND_PREAD = 0,
    COMMAND_PREADV = 7,
};

static struct frd_found *found_at(struct frd_syscall *call, int place)
{
    const char *const name = frd_syscall_file_name(call, call->text.arguments[place]);
    return name != NULL && name[0] != '\0' ? frd_collector_find(call->collector, name) : NULL;
}

static void on_map(struct frd_syscall *call)
{
    const char *const protection = call->text.arguments[2], *const flags = call->text.arguments[3];
    uint64_t bytes;
    if (frd_strace_has_flag(flags, "MAP_ANON", ANONYMOUS_BIT) ||
        !frd_is_count(call->text.arguments[1], &bytes))
        return;
    struct frd_found *const found = found_at(call, 4);
    if (found == NULL)
        return;

    /* Only loaders ask for these, and they map the same file's other parts as data. */
    found->is_incidental |= frd_strace_has_flag(protection, "PROT_EXEC", EXECUTABLE_BIT) ||
                            frd_strace_has_flag(flags, "MAP_DENYWRITE", DENY_WRITE_BIT);
    if (frd_strace_has_flag(protection, "PROT_READ", READABLE_BIT))
        frd_collector_use(call->collector, &found->mapped, bytes);
}

/* Both calls begin with the descriptor, the offset and the length. */
static void collect_advice(struct frd_syscall *call, enum frd_op op)
{
    struct frd_recorded recorded = {frd_syscall_file_name(call, call->text.arguments[0]),
                                    .time_ns = call->time_ns, .op = op,
                                    .thread = call->task->birth};
    if (recorded.name == NULL || recorded.name[0] == '\0' ||
        !frd_is_count(call->text.arguments[1], &recorded.offset))
        return;
    /* A length too large to read reaches to the file's end, as 0 does. */
    if (!frd_is_count(call->text.arguments[2], &recorded.length))
        recorded.length = 0;
    frd_collect(call->collector, recorded);
}

static void on_readahead(struct frd_syscall *call)
{
    collect_advice(call, FRD_OP_FADV_WILLNEED);
}

static void on_advice(struct frd_syscall *call)
{
    static const struct {
        const char *name;
        uint64_t value;
        enum frd_op op;
    } kinds[] = {
        {"POSIX_FADV_NORMAL", ADVICE_NORMAL, FRD_OP_FADV_NORMAL},
        {"POSIX_FADV_RANDOM", ADVICE_RANDOM, FRD_OP_FADV_RANDOM},
        {"POSIX_FADV_SEQUENTIAL", ADVICE_SEQUENTIAL, FRD_OP_FADV_SEQUENTIAL},
        {"POSIX_FADV_WILLNEED", ADVICE_WILLNEED, FRD_OP_FADV_WILLNEED},
        {"POSIX_FADV_DONTNEED", ADVICE_DONTNEED, FRD_OP_FADV_DONTNEED},
        {"POSIX_FADV_NOREUSE", ADVICE_NOREUSE, FRD_OP_FADV_NOREUSE},
    };
    for (size_t i = 0; i < FRD_COUNT_OF(kinds); i++)
        if (frd_strace_is_constant(call->text.arguments[3], kinds[i].name, kinds[i].value))
            collect_advice(call, kinds[i].op);
}

/* Ends the member of a structure whose value starts here, and returns what follows it. */
static char *end_member(char *value)
{
    char *const end = strstr(value, ", aio_");
    if (end == NULL)
        return value + strlen(value);
    *end = '\0';
    return end + 1;
}

/* Whether the request whose opcode is at `*text` is known to be no read that we would replay. */
static bool is_irrelevant(struct frd_syscall *call, char **text)
{
    static const char label[] = "aio_fildes=";
    const char *const opcode = *text;
    *text = end_member(*text);
    char *const descriptor = strstr(*text, label);
    if (descriptor == NULL)
        return false;
    *text = end_member(descriptor);

    if (!frd_strace_is_constant(opcode, "IOCB_CMD_PREAD", COMMAND_PREAD) &&
        !frd_strace_is_constant(opcode, "IOCB_CMD_PREADV", COMMAND_PREADV))
        return true;
    const char *const name = frd_syscall_file_name(call, descriptor + strlen(label));
    if (name == NULL)
        return false;
    const struct frd_found *const found =
        name[0] != '\0' ? frd_collector_find(call->collector, name) : NULL;
    return found == NULL || found->is_filtered;
}

/* strace -s0 prints none of the requests, and then any may be a read. */
static void on_submit(struct frd_syscall *call)
{
    static const char label[] = "aio_lio_opcode=";
    uint64_t count = call->result;
    char *text = call->text.arguments[2];
    for (uint64_t i = 0; i < call->result && (text = strstr(text, label)) != NULL; i++) {
        text += strlen(label);
        count -= is_irrelevant(call, &text);
    }
    frd_collector_omit(call->collector, FRD_OMITS_AIO, count, "");
}

static void on_ring_enter(struct frd_syscall *call)
{
    frd_collector_omit(call->collector, FRD_OMITS_IO_URING, call->result, "");
}

/* With SQPOLL, a thread of the kernel takes requests without any call. */
static void on_ring_setup(struct frd_syscall *call)
{
    if (frd_strace_has_flag(call->text.arguments[1], "IORING_SETUP_SQPOLL", SQPOLL_BIT))
        frd_collector_omit(call->collector, FRD_OMITS_IO_URING, 1, "");
}

void frd_syscall_note_omission(struct frd_syscall *call, const char *name, char *rest)
{
    static const struct {
        const char *name;
        void (*note)(struct frd_syscall *call);
    } rules[] = {
        {"mmap", on_map},
        {"mmap2", on_map},
        {"fadvise64", on_advice},
        {"fadvise64_64", on_advice},
        {"readahead", on_readahead},
        {"io_submit", on_submit},
        {"io_uring_enter", on_ring_enter},
        {"io_uring_setup", on_ring_setup},
    };
    for (size_t i = 0; i < FRD_COUNT_OF(rules); i++) {
        if (strcmp(name, rules[i].name) != 0 || !frd_strace_split(rest, &call->text) ||
            !isdigit((uint8_t)call->text.result[0]))
            continue;
        call->result = strtoull(call->text.result, NULL, 0);
        rules[i].note(call);
    }
}
