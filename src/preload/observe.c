#include "preload/observe.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/os/file.h"
#include "preload/descriptors.h"
#include "preload/link.h"

static FRD_THREAD_LOCAL struct frd_cursor cursor;

/* Through a descriptor of the program's own. For a file that it has yet to open, foreread hints. */
static void give_hint(struct frd_channel *channel, uint32_t number, uint64_t now_ns)
{
    const struct frd_extent hint = frd_link_plan()->hints[number];
    const int fd = frd_descriptor_of(hint.file);
    if (fd < 0) {
        frd_link_send((struct frd_message){now_ns, .kind = FRD_MESSAGE_HINT, .hint = number});
        return;
    }
    for (uint64_t done = 0; done < hint.length; done += FRD_HINT_LIMIT_BYTES)
        syscall(SYS_fadvise64, fd, hint.offset + done,
                frd_min(hint.length - done, FRD_HINT_LIMIT_BYTES), POSIX_FADV_WILLNEED);
    atomic_fetch_add_explicit(&channel->hints, 1, memory_order_relaxed);
}

struct frd_reading frd_observe_read_start(int fd, off_t offset)
{
    struct frd_channel *const channel = frd_link_channel();
    if (channel == NULL)
        return (struct frd_reading){.file = FRD_NO_MESSAGE_FILE};

    const int cause = errno;
    const uint64_t now_ns = frd_link_now_ns();
    const struct frd_described described = frd_descriptor_find(channel, fd, now_ns);
    const bool moves_position = offset == FRD_AT_POSITION && described.file != FRD_NO_MESSAGE_FILE;
    if (moves_position)
        offset = lseek(fd, 0, SEEK_CUR);

    if (channel->plan.step_count > 0 && described.file != FRD_NO_MESSAGE_FILE &&
        !described.is_direct) {
        const struct frd_hints_due due = frd_follow(
            frd_link_plan(), &cursor, frd_step_key(described.file, (uint64_t)offset, false));
        for (uint32_t hint = due.first; hint < due.end; hint++)
            if (frd_claim_hint(frd_link_plan(), hint))
                give_hint(channel, hint, now_ns);
    }
    errno = cause;
    return (struct frd_reading){
        now_ns,        offset, described.file, fd, described.is_direct ? FRD_READ_DIRECT : 0,
        moves_position};
}

static struct frd_channel *recording_channel(void)
{
    struct frd_channel *const channel = frd_link_channel();
    return channel != NULL && channel->wants_calls ? channel : NULL;
}

/* Threads that share a position can move it under each other. Such a read counts as missed. */
static bool knows_offset(const struct frd_reading *reading, ssize_t count)
{
    return !reading->moves_position || lseek(reading->fd, 0, SEEK_CUR) == reading->offset + count;
}

ssize_t frd_observe_read_end(const struct frd_reading *reading, ssize_t count)
{
    struct frd_channel *const channel = recording_channel();
    if (channel == NULL)
        return count;
    if (reading->file == FRD_NO_MESSAGE_FILE || count <= 0) {
        if ((reading->flags & FRD_READ_UNCOUNTED) == 0) {
            channel->other_calls++;
            channel->other_bytes += count > 0 ? (uint64_t)count : 0;
        }
        return count;
    }

    const int cause = errno;
    if (knows_offset(reading, count))
        frd_link_send((struct frd_message){reading->time_ns, .file = reading->file,
                                           .kind = FRD_MESSAGE_READ, .detail = reading->flags,
                                           .offset = (uint64_t)reading->offset,
                                           .length = (uint64_t)count});
    errno = cause;
    return count;
}

/* The file is named now, since its reads may be of a kind that we cannot see. */
int frd_observe_open(int fd, int flags)
{
    const struct frd_channel *const channel = recording_channel();
    const int cause = errno;
    frd_descriptors_forget((unsigned)fd, (unsigned)fd);
    if (channel != NULL && fd >= 0 && (flags & O_ACCMODE) != O_WRONLY &&
        (flags & (O_PATH | O_DIRECTORY)) == 0 &&
        frd_descriptor_find(channel, fd, frd_link_now_ns()).file == FRD_NO_MESSAGE_FILE)
        frd_descriptors_forget((unsigned)fd, (unsigned)fd); /* closedir would close it unheard */
    errno = cause;
    return fd;
}

static void send_about_file(int fd, struct frd_message message)
{
    const struct frd_channel *const channel = recording_channel();
    if (channel == NULL)
        return;
    const int cause = errno;
    message.time_ns = frd_link_now_ns();
    message.process = message.kind == FRD_MESSAGE_MAP ? (uint32_t)getpid() : 0;
    message.file = frd_descriptor_find(channel, fd, message.time_ns).file;
    if (message.file != FRD_NO_MESSAGE_FILE)
        frd_link_send(message);
    errno = cause;
}

static void send_about_memory(const void *address, size_t length, struct frd_message message)
{
    const struct frd_channel *const channel = frd_link_channel();
    if (channel == NULL || !channel->wants_unmaps)
        return;
    const int cause = errno;
    message.time_ns = frd_link_now_ns();
    message.process = (uint32_t)getpid();
    message.address = (uintptr_t)address;
    message.length = length;
    frd_link_send(message);
    errno = cause;
}

void frd_observe_fadvise(int fd, off_t offset, off_t length, int advice)
{
    static const int values[] = {
        [FRD_MESSAGE_WILLNEED] = POSIX_FADV_WILLNEED,
        [FRD_MESSAGE_NORMAL] = POSIX_FADV_NORMAL,
        [FRD_MESSAGE_RANDOM] = POSIX_FADV_RANDOM,
        [FRD_MESSAGE_SEQUENTIAL] = POSIX_FADV_SEQUENTIAL,
        [FRD_MESSAGE_DONTNEED] = POSIX_FADV_DONTNEED,
        [FRD_MESSAGE_NOREUSE] = POSIX_FADV_NOREUSE,
    };
    for (size_t i = 0; i < FRD_COUNT_OF(values); i++)
        if (values[i] == advice && offset >= 0 && length >= 0)
            send_about_file(fd, (struct frd_message){.kind = FRD_MESSAGE_FADVISE,
                                                     .detail = (uint16_t)i,
                                                     .offset = (uint64_t)offset,
                                                     .length = (uint64_t)length});
}

void frd_observe_madvise(const void *address, size_t length, int advice)
{
    static const int values[] = {
        [FRD_MESSAGE_WILLNEED] = MADV_WILLNEED,
        [FRD_MESSAGE_NORMAL] = MADV_NORMAL,
        [FRD_MESSAGE_RANDOM] = MADV_RANDOM,
        [FRD_MESSAGE_SEQUENTIAL] = MADV_SEQUENTIAL,
    };
    for (size_t i = 0; i < FRD_COUNT_OF(values); i++)
        if (values[i] == advice && recording_channel() != NULL)
            send_about_memory(
                address, length,
                (struct frd_message){.kind = FRD_MESSAGE_MADVISE, .detail = (uint16_t)i});
}

void frd_observe_map(const void *address, size_t length, int protection, int fd, off_t offset)
{
    send_about_file(fd, (struct frd_message){.kind = FRD_MESSAGE_MAP,
                                             .detail = protection & PROT_EXEC ? FRD_MAP_CODE : 0,
                                             .offset = (uint64_t)offset,
                                             .length = length,
                                             .address = (uintptr_t)address});
}

void frd_observe_every_page(void *address, size_t length)
{
    const struct frd_channel *const channel = recording_channel();
    const int cause = errno;
    if (channel != NULL && channel->wants_every_page &&
        syscall(SYS_madvise, address, length, MADV_RANDOM) == 0)
        send_about_memory(address, length,
                          (struct frd_message){.kind = FRD_MESSAGE_MADVISE,
                                               .detail = FRD_MESSAGE_IMPOSED_RANDOM});
    errno = cause;
}

void frd_observe_unmap(const void *address, size_t length)
{
    send_about_memory(address, length, (struct frd_message){.kind = FRD_MESSAGE_UNMAP});
}

void frd_observe_remap(const void *old, size_t old_length, const void *address, size_t length)
{
    send_about_memory(old, length,
                      (struct frd_message){.kind = FRD_MESSAGE_REMAP,
                                           .new_address = (uintptr_t)address,
                                           .old_length = old_length});
}
