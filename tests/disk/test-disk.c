/*
 * A slow, faulty disk for tests. tests/support/disk.bash sets it up, and puts ext4 on top.
 *
 *     test-disk FILE DIRECTORY
 *
 * serves FILE, read-only and uncached, as DIRECTORY/raw until DIRECTORY is unmounted. Any number of
 * reads may overlap. Each write to DIRECTORY/control is one command:
 *
 *     delay MICROSECONDS    every read takes at least this long
 *     eio OFFSET [TIMES]    reads of this byte fail with EIO: always, or that many times
 *     eintr OFFSET [TIMES]  ... or with EINTR
 *     short OFFSET [TIMES]  reads that would cross this offset stop at it
 *     end OFFSET [TIMES]    the same, and reads from it get nothing, as at the end of a file
 *     hold OFFSET [TIMES]   reads of this byte do not return until the next `clear`
 *     clear                 forgets the faults and the counts, and keeps the delay
 *
 * Reading DIRECTORY/control gives the counts as JSON: `reads`, `faults` (reads that met one),
 * `held` (at this moment), `peak_overlap`, and `mean_overlap` over the time that the disk was busy.
 */
#define FUSE_USE_VERSION 312

#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FAULT_LIMIT = 64,
    OVERLAP_LIMIT = 256,
    LINE_BYTES = 256,
};
#define SECOND_NS UINT64_C(1000000000)

enum fault_kind {
    FAULT_EIO,
    FAULT_EINTR,
    FAULT_SHORT,
    FAULT_END,
    FAULT_HOLD,
    FAULT_KINDS,
};
static const char *const fault_names[FAULT_KINDS] = {"eio", "eintr", "short", "end", "hold"};

struct fault {
    enum fault_kind kind;
    uint64_t offset;
    uint64_t times;
};

struct counts {
    uint64_t reads;
    uint64_t faults;
    uint64_t busy_ns;
    uint64_t reading_ns; /* of all reads together */
    uint32_t peak_overlap;
};

static struct {
    int fd;
    struct stat status;

    pthread_mutex_t lock; /* for everything below */
    pthread_cond_t cleared;
    uint64_t clearings;
    uint64_t delay_ns;
    struct fault faults[FAULT_LIMIT];
    uint32_t fault_count;
    uint32_t overlap;
    uint32_t held;
    uint64_t changed_ns; /* when `overlap` last changed */
    struct counts counts;
} disk = {.lock = PTHREAD_MUTEX_INITIALIZER, .cleared = PTHREAD_COND_INITIALIZER};

/* ---- The disk ---- */

static void change_overlap(uint32_t overlap)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t now_ns = (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
    const uint64_t span_ns = disk.overlap > 0 ? now_ns - disk.changed_ns : 0;

    disk.counts.busy_ns += span_ns;
    disk.counts.reading_ns += span_ns * disk.overlap;
    if (overlap > disk.counts.peak_overlap)
        disk.counts.peak_overlap = overlap;
    disk.overlap = overlap;
    disk.changed_ns = now_ns;
}

static void hold(void)
{
    disk.held++;
    for (const uint64_t clearings = disk.clearings; clearings == disk.clearings;)
        pthread_cond_wait(&disk.cleared, &disk.lock);
    disk.held--;
}

/* Returns how many of the bytes to give, or a negated errno. The first fault that fits applies. */
static int meet_fault(uint64_t offset, int length)
{
    for (uint32_t i = 0; i < disk.fault_count; i++) {
        struct fault *const fault = &disk.faults[i];
        const uint64_t first = offset + (fault->kind == FAULT_SHORT);
        if (fault->times == 0 || fault->offset < first || fault->offset >= offset + (size_t)length)
            continue;

        fault->times--;
        disk.counts.faults++;
        if (fault->kind == FAULT_SHORT || fault->kind == FAULT_END)
            return (int)(fault->offset - offset);
        if (fault->kind != FAULT_HOLD)
            return fault->kind == FAULT_EIO ? -EIO : -EINTR;
        hold();
        break;
    }
    return length;
}

static int read_raw(char *buffer, int length, off_t offset)
{
    pthread_mutex_lock(&disk.lock);
    disk.counts.reads++;
    change_overlap(disk.overlap + 1);
    int result = meet_fault((uint64_t)offset, length);
    struct timespec delay = {(time_t)(disk.delay_ns / SECOND_NS),
                             (long)(disk.delay_ns % SECOND_NS)};
    pthread_mutex_unlock(&disk.lock);

    while (nanosleep(&delay, &delay) != 0 && errno == EINTR)
        continue;
    if (result > 0 && (result = (int)pread(disk.fd, buffer, (size_t)result, offset)) < 0)
        result = -errno;

    pthread_mutex_lock(&disk.lock);
    change_overlap(disk.overlap - 1);
    pthread_mutex_unlock(&disk.lock);
    return result;
}

/* ---- The control file ---- */

static int read_counts(char *buffer, size_t size)
{
    pthread_mutex_lock(&disk.lock);
    const struct counts counts = disk.counts;
    const uint32_t held = disk.held;
    pthread_mutex_unlock(&disk.lock);

    const double mean = counts.busy_ns > 0 ? (double)counts.reading_ns / (double)counts.busy_ns : 0;
    const int length = snprintf(buffer, size,
                                "{\"reads\":%" PRIu64 ",\"faults\":%" PRIu64 ",\"held\":%" PRIu32
                                ",\"peak_overlap\":%" PRIu32 ",\"mean_overlap\":%.2f}\n",
                                counts.reads, counts.faults, held, counts.peak_overlap, mean);
    return (size_t)length < size ? length : -EINVAL;
}

/* Leaves `number` alone if there is no word. */
static bool parse_number(const char *word, uint64_t *number)
{
    if (word[0] != '\0')
        *number = strtoull(word, NULL, 10);
    return word[strspn(word, "0123456789")] == '\0';
}

static bool obey(const char *line)
{
    char name[32] = "";
    char first[32] = "";
    char second[32] = "";
    uint64_t value = 0;
    uint64_t times = UINT64_MAX;
    const int words = sscanf(line, "%31s %31s %31s", name, first, second);
    if (!parse_number(first, &value) || !parse_number(second, &times))
        return false;

    if (words == 1 && strcmp(name, "clear") == 0) {
        disk.fault_count = 0;
        disk.counts = (struct counts){0};
        disk.clearings++;
        pthread_cond_broadcast(&disk.cleared);
        return true;
    }
    if (words == 2 && strcmp(name, "delay") == 0) {
        disk.delay_ns = value * 1000;
        return true;
    }
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        if (words >= 2 && strcmp(name, fault_names[kind]) == 0 && disk.fault_count < FAULT_LIMIT) {
            disk.faults[disk.fault_count++] = (struct fault){kind, value, times};
            return true;
        }
    }
    return false;
}

/* ---- The filesystem ---- */

static bool is_raw(const char *path)
{
    return strcmp(path, "/raw") == 0;
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    /* By default the kernel lets only 12 asynchronous reads through at once. */
    connection->max_background = connection->congestion_threshold = OVERLAP_LIMIT;
    /* The page cache would take a short read for the end of the file. */
    config->direct_io = 1;
    return NULL;
}

static int on_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    (void)file;
    if (is_raw(path))
        *status = disk.status;
    else if (strcmp(path, "/control") == 0)
        *status = (struct stat){.st_mode = S_IFREG | 0600, .st_nlink = 1};
    else if (strcmp(path, "/") == 0)
        *status = (struct stat){.st_mode = S_IFDIR | 0755, .st_nlink = 2};
    else
        return -ENOENT;
    return 0;
}

static int on_read(const char *path, char *buffer, size_t size, off_t offset,
                   struct fuse_file_info *file)
{
    (void)file;
    if (is_raw(path))
        return read_raw(buffer, (int)size, offset);
    return offset == 0 ? read_counts(buffer, size) : 0;
}

static int on_write(const char *path, const char *buffer, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
    (void)offset;
    (void)file;
    char line[LINE_BYTES] = "";
    if (is_raw(path))
        return -EROFS;
    if (size >= sizeof line)
        return -EINVAL;
    memcpy(line, buffer, size);

    pthread_mutex_lock(&disk.lock);
    const bool obeyed = obey(line);
    pthread_mutex_unlock(&disk.lock);
    return obeyed ? (int)size : -EINVAL;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {
        .init = on_init,
        .getattr = on_getattr,
        .read = on_read,
        .write = on_write,
    };
    if (argc != 3) {
        fputs("usage: test-disk FILE DIRECTORY\n", stderr);
        return 2;
    }
    disk.fd = open(argv[1], O_RDONLY);
    if (disk.fd < 0 || fstat(disk.fd, &disk.status) != 0) {
        perror(argv[1]);
        return 2;
    }

    /* Each read sleeps on a thread of its own, and the control file needs one more. */
    char options[LINE_BYTES];
    snprintf(options, sizeof options, "-oallow_other,default_permissions,max_threads=%d",
             2 * OVERLAP_LIMIT);
    char *arguments[] = {argv[0], options, argv[2]};
    return fuse_main(3, arguments, &operations, NULL);
}
