/* Reasons to doubt a result. Scripts match on the codes. */
#ifndef FRD_BASE_WARNING_H
#define FRD_BASE_WARNING_H

#include "lib/base/json.h"

/* X(name, code, cause, remedy). The manual's list of warnings is made from this table. */
/* clang-format off */
#define FRD_WARNINGS(X) \
    X(DISTANCE_IGNORED, "distance_ignored", \
      "the backend reads only on demand, or the filesystem ignores hints", \
      "choose a backend that reads ahead") \
    X(OPTION_IGNORED, "option_ignored", "an option that you set does nothing in this run", \
      "drop it, or add what the message names") \
    X(COMBINE_LIMITED, "combine_limited", \
      "the distance is below --combine, so reads are shorter than you asked", \
      "raise the distance") \
    X(LIBAIO_BUFFERED, "libaio_buffered", \
      "without O_DIRECT, libaio reads as it submits, so nothing overlaps", "add --direct") \
    X(AIO_SERIAL, "aio_serial", "the system makes fewer POSIX AIO reads at once than were queued", \
      "choose io_uring or workers") \
    X(BUFFERS_UNREGISTERED, "buffers_unregistered", \
      "the kernel would not register io_uring's buffers, which costs CPU", \
      "raise ulimit -l, or pass --register-buffers off") \
    X(SPARSE_FILE, "sparse_file", "over 1% of the region is holes, which are on no device", \
      "use a file from foreread mkfile") \
    X(UNWRITTEN_FILE, "unwritten_file", "over 1% of the region was allocated and never written", \
      "use a file from foreread mkfile") \
    X(ZERO_FILLED, "zero_filled", "every sample was zeros, which storage may compress away", \
      "use a file from foreread mkfile") \
    X(RESIDENCY_UNKNOWN, "residency_unknown", \
      "the kernel hides what is cached of another user's file, and so does ZFS", \
      "use a file of your own") \
    X(CACHE_DISTURBED, "cache_disturbed", \
      "the cache was not in the state asked for when the clock started", \
      "stop whatever else uses the file or the memory") \
    X(DEVICE_NOT_READ, "device_not_read", \
      "the device supplied under half of what the run had to fetch", \
      "use a file from foreread mkfile on a plain disk; on ZFS, use --prepare") \
    X(SERVER_CACHE, "server_cache", \
      "the server of a network filesystem may have had the data cached", \
      "use a file larger than its memory, or --prepare") \
    X(WARM_READ_DEVICE, "warm_read_device", "a warm run read from the device", \
      "free some memory, or lower --size") \
    X(MOSTLY_REPEATS, "mostly_repeats", \
      "over half of the reads found data that earlier ones had cached", \
      "use a larger file, fewer reads, or a file for each client") \
    X(READ_AMPLIFIED, "read_amplified", \
      "page faults made the device supply far more than was used", \
      "pass --advice random, or give a distance") \
    X(THRASHING, "thrashing", "data was fetched ahead, evicted, and fetched again", \
      "use the distance that the message names, or more memory") \
    X(HINTS_CUT, "hints_cut", "the kernel cut hints short, so the reads had to fetch the rest", \
      "lower --hint-size to the limit that the message names") \
    X(SHORT_RUN, "short_run", "the run took under 50 ms, which is too short to time", \
      "raise the count or the size") \
    X(RATE_NOT_MET, "rate_not_met", \
      "accesses fell due faster than they were done, so the queue kept growing", "lower --rate") \
    X(READS_FAILED, "reads_failed", "reads failed, and the job has continue_on_error", \
      "look for the cause in the kernel's log") \
    X(FILE_CHANGED, "file_changed", "the file's size or modification time changed during the run", \
      "use a file that nothing writes") \
    X(RHYTHM_BROKEN, "rhythm_broken", \
      "the rhythm pattern came back to blocks that the pool may still hold", \
      "use a larger file, or a smaller --pool") \
    X(FILES_REOPENED, "files_reopened", \
      "there were more files than descriptors, so some were opened on the clock", \
      "raise ulimit -n") \
    X(FILES_MISSING, "files_missing", "files of a trace or a job are missing, or may not be read", \
      "use --map, --only or --filename") \
    X(FILES_LEFT_OUT, "files_left_out", \
      "most of a trace's data is in the system's files, which are left alone", \
      "name them with --only") \
    X(FILES_UNNAMED, "files_unnamed", "the trace does not say what a descriptor was", \
      "record with strace -y") \
    X(READS_SHORTENED, "reads_shortened", "recorded reads end past the end of their file", \
      "use files as long as the recorded ones") \
    X(READS_PAST_END, "reads_past_end", "recorded reads start past the end of their file", \
      "use files as long as the recorded ones") \
    X(FOLD_CROWDED, "fold_crowded", "a folded trace's distinct reads touch or overlap", \
      "use a longer file") \
    X(POSITION_GUESSED, "position_guessed", \
      "the trace lacks a file's opening, or a thread's start", \
      "record from the start, with strace -f -y") \
    X(LINES_SKIPPED, "lines_skipped", \
      "lines of a trace were cut short, are not strace's, or are a CSV's totals", \
      "record with strace -o") \
    X(ARITHMETIC_IGNORED, "arithmetic_ignored", \
      "a job has a value such as 591394 / 16, of which fio reads the first number", \
      "put it in parentheses") \
    X(READS_UNSEEN, "reads_unseen", "the program may have read what the trace does not show", \
      "use foreread record --cold, as the owner of the files") \
    X(REPLAY_DIFFERS, "replay_differs", \
      "the replay lacks something that the program did, such as threads or writes", \
      "drop --as-recorded=off and --backend") \
    X(TRACE_NOT_FOLLOWED, "trace_not_followed", \
      "under half of a recording's hints could be given", \
      "give the command the same input and seed") \
    X(NEIGHBOUR_BEHIND, "neighbour_behind", \
      "the neighbour fell behind, so its percentiles are too low", \
      "lower --neighbour, or run for longer") \
    X(NEIGHBOUR_CACHED, "neighbour_cached", "a cache may have served the neighbour's reads", \
      "use a large file from foreread mkfile on a plain disk") \
    X(WRITER_BEHIND, "writer_behind", "the writer synced less than was due", \
      "lower --writer, or run for longer") \
    X(CPUS_SHARED, "cpus_shared", "a client waited for a CPU while other work used it", \
      "stop that work, or choose idle CPUs with --cpus") \
    X(SCHEDULE_OVERHEAD, "schedule_overhead", "writing --schedule took over a tenth of the time", \
      "take times from a run without it")
/* clang-format on */

enum frd_warning {
#define FRD_WARNING_NAME(name, code, cause, remedy) FRD_WARN_##name,
    FRD_WARNINGS(FRD_WARNING_NAME) FRD_WARN_COUNT
#undef FRD_WARNING_NAME
};

/* One message for each code, with this run's figures and remedy; "" where there is none. */
struct frd_warnings {
    char messages[FRD_WARN_COUNT][768];
};

const char *frd_warning_code(enum frd_warning warning);

/* The first message for a code stays: a hundred sparse files need only one warning. */
void frd_warn(struct frd_warnings *warnings, enum frd_warning warning, const char *format, ...)
    FRD_PRINTF(3, 4);

/* Adds a sentence to the code's message. */
void frd_warn_further(struct frd_warnings *warnings, enum frd_warning warning, const char *format,
                      ...) FRD_PRINTF(3, 4);

void frd_warnings_write(const struct frd_warnings *warnings, struct frd_json *json);

#endif
