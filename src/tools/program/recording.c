#include "tools/program/recording.h"

#include <stdio.h>

#include "lib/base/units.h"
#include "lib/os/clock.h"
#include "lib/pattern/access_list.h"

/* Each look disturbs the command, but the kernel's buffer of faults must not fill between two. */
#define NAP_NS (5 * FRD_MILLISECOND_NS)

struct recorder {
    struct frd_recording *recording;
    uint64_t origin_ns;
    struct frd_seen seen;
    struct frd_set threads;
    uint32_t last_thread;
};

static enum frd_op op_of(const struct frd_message *message)
{
    static const enum frd_op advice[FRD_MESSAGE_ADVICE_COUNT][2] = {
        [FRD_MESSAGE_WILLNEED] = {FRD_OP_FADV_WILLNEED, FRD_OP_MADV_WILLNEED},
        [FRD_MESSAGE_NORMAL] = {FRD_OP_FADV_NORMAL, FRD_OP_MADV_NORMAL},
        [FRD_MESSAGE_RANDOM] = {FRD_OP_FADV_RANDOM, FRD_OP_MADV_RANDOM},
        [FRD_MESSAGE_SEQUENTIAL] = {FRD_OP_FADV_SEQUENTIAL, FRD_OP_MADV_SEQUENTIAL},
        [FRD_MESSAGE_DONTNEED] = {FRD_OP_FADV_DONTNEED},
        [FRD_MESSAGE_NOREUSE] = {FRD_OP_FADV_NOREUSE},
        [FRD_MESSAGE_IMPOSED_RANDOM] = {[true] = FRD_OP_MADV_RANDOM},
    };
    if (message->kind == FRD_MESSAGE_READ)
        return message->detail & FRD_READ_DIRECT ? FRD_OP_READ_DIRECT : FRD_OP_READ;
    if (message->kind == FRD_MESSAGE_FAULT)
        return FRD_OP_FAULT;
    return advice[message->detail % FRD_MESSAGE_ADVICE_COUNT][message->kind == FRD_MESSAGE_MADVISE];
}

static void count_read(struct recorder *recorder, const struct frd_message *message, enum frd_op op)
{
    struct frd_recording *const recording = recorder->recording;
    *(op == FRD_OP_FAULT ? &recording->faults : &recording->reads) += 1;
    recording->bytes += message->length;
    recording->direct_bytes += op == FRD_OP_READ_DIRECT ? message->length : 0;
    if (message->thread != recorder->last_thread)
        frd_set_add(&recorder->threads, &message->thread, sizeof message->thread);
    recorder->last_thread = message->thread;
}

static void take(void *context, const struct frd_message *message)
{
    struct recorder *const recorder = context;
    struct frd_recording *const recording = recorder->recording;
    struct frd_used_file *const file = &recording->files.each[message->file];
    const bool is_call = message->kind == FRD_MESSAGE_READ;
    const bool is_read = is_call || message->kind == FRD_MESSAGE_FAULT;

    if (is_read) {
        const bool is_counted = is_call && (message->detail & FRD_READ_UNCOUNTED) == 0;
        file->is_read = true;
        recorder->seen.file_reads++;
        recorder->seen.file_bytes += message->length;
        recorder->seen.calls += is_counted;
        recorder->seen.call_bytes += is_counted ? message->length : 0;
    }
    if (!file->is_wanted)
        return;

    struct frd_trace_entry entry = {file->path,
                                    message->offset,
                                    message->length,
                                    message->time_ns -
                                        frd_min(message->time_ns, recorder->origin_ns),
                                    message->thread,
                                    op_of(message),
                                    !is_read && message->detail == FRD_MESSAGE_IMPOSED_RANDOM};
    if (is_read)
        count_read(recorder, message, entry.op);
    recording->own_hints += frd_op_hints(entry.op);

    /* A copy between files can be longer than any read that a trace may hold. */
    while (is_read && entry.length > FRD_ACCESS_LIST_LENGTH_LIMIT_BYTES) {
        struct frd_trace_entry part = entry;
        part.length = FRD_ACCESS_LIST_LENGTH_LIMIT_BYTES;
        recording->sink.take(recording->sink.context, &part);
        entry.offset += part.length;
        entry.length -= part.length;
    }
    recording->sink.take(recording->sink.context, &entry);
}

static void flush(void *context)
{
    const struct frd_recording *const recording = ((struct recorder *)context)->recording;
    if (recording->flush != NULL)
        recording->flush(recording->sink.context);
}

bool frd_record_command(struct frd_recording *recording, const struct frd_command *command,
                        struct frd_error *error)
{
    struct frd_ring *const ring = frd_ring_open((struct frd_follow_shape){0}, error);
    if (ring == NULL)
        return false;
    ring->channel->wants_calls = true;
    ring->channel->wants_every_page = recording->wants_every_page;

    struct recorder recorder = {recording, .origin_ns = frd_monotonic_ns()};
    struct frd_monitor monitor = {
        .library = recording->library,
        .ring = ring,
        .files = &recording->files,
        .samples_faults = true,
        .busy_nap_ns = NAP_NS,
        .take = take,
        .pause = flush,
        .context = &recorder,
    };
    const bool has_run = frd_monitor_run(&monitor, command, error);

    recording->ending = monitor.ending;
    recording->threads = recorder.threads.count;
    recording->coverage = frd_coverage_of(&monitor, recorder.seen);
    frd_set_free(&recorder.threads);
    frd_ring_close(ring);
    return has_run;
}

struct frd_recording_summary frd_recording_summary(const struct frd_recording *recording)
{
    struct frd_recording_summary summary = {"no read of a data file"};
    uint64_t files = 0;
    for (uint32_t i = 0; i < recording->files.paths.count; i++)
        files += recording->files.each[i].is_read && recording->files.each[i].is_wanted;

    if (files > 0)
        snprintf(summary.text, sizeof summary.text, "%s%s%s (%s) of %s, by %s",
                 recording->reads > 0 ? frd_show_counted(recording->reads, "read").text : "",
                 recording->reads > 0 && recording->faults > 0 ? " and " : "",
                 recording->faults > 0 ? frd_show_counted(recording->faults, "fault").text : "",
                 frd_show_bytes(recording->bytes).text, frd_show_counted(files, "file").text,
                 frd_show_counted(recording->threads, "thread").text);
    return summary;
}
