#include "tools/job/observer.h"

#include <string.h>

#include "cli/memory.h"

static void restart(struct frd_observer *observer)
{
    for (size_t i = 0; i < FRD_FIO_LATENCY_COUNT; i++) {
        frd_histogram_init(&observer->latencies[i].histogram);
        observer->latencies[i].squares_ns2 = 0;
    }
    memset(observer->depths, 0, sizeof observer->depths);
    observer->samples[FRD_RATE_KIB].count = observer->samples[FRD_RATE_READS].count =
        observer->log.count = 0;
    observer->errors = 0;
    observer->first_error = 0;
    observer->so_far = (struct frd_client_result){0};
    observer->ramp_end_ns = observer->client->ramp_end_ns;
    observer->started_ns = frd_wall_clock_ns();
    observer->usage = frd_thread_usage();
}

void frd_observer_begin(struct frd_observer *observer)
{
    pthread_mutex_lock(&observer->lock);
    restart(observer);
    pthread_mutex_unlock(&observer->lock);
}

static struct frd_log_entry *entry_at(struct frd_log *log, uint64_t time_ns)
{
    if (log->width_ns == 0 || log->count == 0 || time_ns > log->entries[log->count - 1].end_ns)
        FRD_APPEND(log->entries, log->count) = (struct frd_log_entry){
            .end_ns =
                log->width_ns > 0 ? frd_round_up(frd_max(time_ns, 1), log->width_ns) : time_ns};
    return &log->entries[log->count - 1];
}

static void add_to_log(struct frd_log *log, uint64_t end_ns, const struct frd_note *note,
                       const uint64_t times_ns[FRD_FIO_LATENCY_COUNT])
{
    if (!log->is_kept)
        return;
    struct frd_log_entry *const entry = entry_at(log, end_ns);

    entry->reads++;
    entry->submissions += note->kind == FRD_NOTE_DONE;
    entry->bytes += note->extent->length;
    entry->offset = note->extent->offset;
    for (size_t i = 0; i < FRD_FIO_LATENCY_COUNT; i++) {
        entry->sum_ns[i] += times_ns[i];
        entry->max_ns[i] = frd_max(entry->max_ns[i], times_ns[i]);
    }
}

static void count_failure(struct frd_observer *observer, int cause)
{
    if (cause == EINTR || cause == EAGAIN) /* the read is made again */
        return;
    observer->so_far.accesses++;
    if (observer->errors++ == 0)
        observer->first_error = cause;
}

static void count_read(struct frd_observer *observer, const struct frd_note *note)
{
    if (observer->ramp_end_ns != observer->client->ramp_end_ns)
        restart(observer);
    if (note->kind == FRD_NOTE_READ)
        observer->depths[frd_min(frd_log2_row(++observer->in_flight), FRD_FIO_DEPTH_COUNT) - 1]++;
    if (note->duration_ns == FRD_UNKNOWN) /* it has only been submitted */
        return;
    observer->in_flight--;
    if (note->cause != 0) {
        count_failure(observer, note->cause);
        return;
    }

    const uint64_t times_ns[] = {note->submit_ns, note->duration_ns - note->submit_ns,
                                 note->duration_ns};
    for (size_t i = note->kind == FRD_NOTE_DONE ? FRD_SLAT : FRD_CLAT; i < FRD_FIO_LATENCY_COUNT;
         i++) {
        frd_histogram_add(&observer->latencies[i].histogram, times_ns[i]);
        observer->latencies[i].squares_ns2 += (double)times_ns[i] * (double)times_ns[i];
    }

    const uint64_t origin_ns = observer->client->stream.arrivals.origin_ns + observer->ramp_end_ns;
    const uint64_t clock_ns = note->time_ns + (note->kind == FRD_NOTE_READ ? note->duration_ns : 0);
    const uint64_t end_ns = clock_ns - frd_min(origin_ns, clock_ns);
    observer->so_far.accesses++;
    observer->so_far.bytes += note->extent->length;
    observer->so_far.elapsed_ns = end_ns;
    for (size_t i = 0; i < FRD_FIO_RATE_COUNT; i++)
        add_to_log(&observer->samples[i], end_ns, note, times_ns);
    add_to_log(&observer->log, end_ns, note, times_ns);
}

static void see(struct frd_event_sink *notes, const struct frd_note *note)
{
    struct frd_observer *const observer = (struct frd_observer *)notes;
    if (observer->next != NULL)
        observer->next->see(observer->next, note);
    if (note->kind != FRD_NOTE_READ && note->kind != FRD_NOTE_DONE)
        return;

    if (observer->is_shared)
        pthread_mutex_lock(&observer->lock);
    count_read(observer, note);
    if (observer->is_shared)
        pthread_mutex_unlock(&observer->lock);
}

void frd_observer_attach(struct frd_observer *observer, struct frd_client *client)
{
    struct frd_stats *const stats = &client->stream.io.stats;

    observer->notes.see = see;
    observer->next = stats->sink;
    observer->client = client;
    stats->sink = &observer->notes;
    frd_observer_begin(observer);
}

void frd_observer_end(struct frd_observer *observer)
{
    if (observer->ramp_end_ns != observer->client->ramp_end_ns)
        frd_observer_begin(observer);

    const struct frd_usage now = frd_thread_usage(), then = observer->usage;
    observer->usage = (struct frd_usage){
        .user_ns = frd_known_growth(then.user_ns, now.user_ns),
        .system_ns = frd_known_growth(then.system_ns, now.system_ns),
        .voluntary_switches = frd_known_growth(then.voluntary_switches, now.voluntary_switches),
        .involuntary_switches =
            frd_known_growth(then.involuntary_switches, now.involuntary_switches),
        .major_faults = frd_known_growth(then.major_faults, now.major_faults),
        .minor_faults = frd_known_growth(then.minor_faults, now.minor_faults),
    };
    observer->short_reads = observer->client->stream.io.stats.counts.short_reads;
}

void frd_observer_free(struct frd_observer *observer)
{
    pthread_mutex_destroy(&observer->lock);
    for (size_t i = 0; i < FRD_FIO_RATE_COUNT; i++)
        free(observer->samples[i].entries);
    free(observer->log.entries);
}
