/* The public read stream, on real files. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/unit.h"
#include "foreread/stream.h"
#include "lib/base/random.h"

enum {
    FILE_BYTES = 1000003,
    QUEUE_LIMIT = 4096,
};

static const char *const ways[] = {
    "",
    "distance=0",
    "distance=9",
    "distance=40 combine=8",
    "policy=pg19",
    "backend=pread",
    "backend=readahead distance=5",
    "backend=nowait",
    "backend=mmap distance=4 combine=4",
    "backend=workers distance=7",
    "backend=workers policy=pg18",
/*
 * ThreadSanitizer is not told of glibc's threads for POSIX AIO. Nor does it see a ring unmapped, so
 * it takes another thread's ring at the same address for a race.
 */
#ifndef __SANITIZE_THREAD__
    "backend=io_uring_fadvise distance=16",
    "backend=io_uring",
    "backend=io_uring distance=12 batch=4",
    "backend=libaio distance=3",
    "backend=posix_aio distance=3",
#endif
};

static uint8_t contents[2][FILE_BYTES];
static int fds[2];

static int make_files(__attribute__((unused)) void **state)
{
    struct frd_random random = {1};
    for (int file = 0; file < 2; file++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/stream-XXXXXX",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp");
        for (size_t i = 0; i < FILE_BYTES; i++)
            contents[file][i] = (uint8_t)frd_random_below(&random, 256);
        fds[file] = mkstemp(path);
        if (fds[file] < 0 || unlink(path) != 0 ||
            write(fds[file], contents[file], FILE_BYTES) != FILE_BYTES || fsync(fds[file]) != 0)
            return 1;
    }
    return 0;
}

/* The ranges that the stream has yet to ask for, and those that it has yet to return. */
struct queue {
    struct frd_range ranges[QUEUE_LIMIT];
    uint32_t put, asked, returned;
};

static bool take_range(void *context, struct frd_range *range)
{
    struct queue *const queue = context;
    if (queue->asked == queue->put)
        return false;
    *range = queue->ranges[queue->asked++];
    return true;
}

static void put(struct queue *queue, uint32_t file, uint64_t offset, uint32_t length)
{
    queue->ranges[queue->put] =
        (struct frd_range){offset, length, file, .tag = 7 * (uint64_t)queue->put};
    queue->put++;
}

static struct frd_read_stream *open_stream(const char *way, struct queue *queue)
{
    char words[128];
    struct frd_spec *const spec = frd_spec_new("stream");
    snprintf(words, sizeof words, "%s", way);
    for (char *rest = words, *value; (value = strsep(&rest, " ")) != NULL && *value != '\0';) {
        const char *const name = strsep(&value, "=");
        frd_spec_set(spec, name, value);
    }
    struct frd_read_stream *const stream = frd_read_stream_open(spec, fds, 2, take_range, queue);
    frd_spec_free(spec);
    return stream;
}

/* A build or a kernel may lack a backend. */
static struct frd_read_stream *open_if_possible(const char *way, struct queue *queue)
{
    struct frd_read_stream *const stream = open_stream(way, queue);
    const char *const error = frd_read_stream_error(stream);
    if (error == NULL || strstr(error, "is unavailable") == NULL)
        return stream;
    frd_read_stream_close(stream);
    return NULL;
}

static bool returns_next(struct frd_read_stream *stream, struct queue *queue)
{
    const struct frd_block *const block = frd_read_stream_next(stream);
    if (queue->returned == queue->put)
        return block == NULL && frd_read_stream_error(stream) == NULL;

    const struct frd_range range = queue->ranges[queue->returned++];
    const uint64_t start = frd_min(range.offset, FILE_BYTES);
    return block != NULL && memcmp(&block->range, &range, sizeof range) == 0 && block->error == 0 &&
           block->length == frd_min(range.length, FILE_BYTES - start) &&
           memcmp(block->data, &contents[range.file][start], block->length) == 0;
}

/* Runs and jumps, of any length and past the files' ends, with dry spells and abandoned scans. */
static bool follows_a_random_script(const char *way, uint64_t seed)
{
    struct frd_random random = {seed};
    struct queue *const queue = calloc(1, sizeof *queue);
    struct frd_read_stream *const stream = open_if_possible(way, queue);
    bool is_right = true;

    posix_fadvise(fds[seed % 2], 0, 0, POSIX_FADV_DONTNEED);
    while (stream != NULL && is_right && queue->put < 600) {
        const uint32_t file = (uint32_t)frd_random_below(&random, 2);
        uint64_t offset = frd_random_below(&random, FILE_BYTES + 20000);
        for (uint64_t count = frd_random_below(&random, 30); count > 0; count--) {
            const uint32_t length =
                1 + (uint32_t)frd_random_below(&random, count % 7 == 0 ? 128 << 10 : 9000);
            put(queue, file, offset, length);
            offset = count % 5 == 0 ? frd_random_below(&random, FILE_BYTES) : offset + length;
        }
        for (uint64_t count = frd_random_below(&random, 30); count > 0 && is_right; count--)
            is_right = returns_next(stream, queue);
        if (frd_random_below(&random, 8) == 0) {
            frd_read_stream_abandon(stream);
            queue->returned = queue->asked;
        }
    }
    frd_read_stream_close(stream);
    free(queue);
    return is_right;
}

TEST(every_way_returns_each_range_in_order_with_its_tag_and_bytes)
{
    for (size_t way = 0; way < FRD_COUNT_OF(ways); way++)
        for (uint64_t seed = 0; seed < 4; seed++)
            if (!follows_a_random_script(ways[way], seed))
                fail_msg("'%s' with seed %d", ways[way], (int)seed);
}

static void *follow_all(void *seed)
{
    for (size_t way = 0; way < FRD_COUNT_OF(ways); way++)
        if (!follows_a_random_script(ways[way], *(uint64_t *)seed))
            return seed;
    return NULL;
}

TEST(two_streams_in_two_threads_do_not_disturb_each_other)
{
    pthread_t thread;
    void *failed;
    assert_int_equal(pthread_create(&thread, NULL, follow_all, &(uint64_t){11}), 0);
    assert_null(follow_all(&(uint64_t){12}));
    pthread_join(thread, &failed);
    assert_null(failed);
}

TEST(ranges_that_come_after_a_dry_spell_are_hinted_before_the_next_wait)
{
    static struct queue queue;
    struct frd_read_stream *const stream = open_stream("distance=8", &queue);
    uint64_t hints = 0, wasted = 0;

    put(&queue, 0, 0, 100);
    put(&queue, 0, 50000, 100);
    assert_true(returns_next(stream, &queue));
    for (uint64_t i = 2; i < 7; i++)
        put(&queue, 0, 50000 * i, 100);
    assert_true(returns_next(stream, &queue));
    assert_true(frd_read_stream_total(stream, "hints", &hints));
    assert_int_equal(hints, 7);

    frd_read_stream_abandon(stream);
    assert_true(frd_read_stream_total(stream, "wasted_blocks", &wasted));
    assert_int_equal(wasted, 5);
    assert_false(frd_read_stream_total(stream, "waits", &wasted));
    assert_false(frd_read_stream_total(stream, "late_hints", &wasted));

    struct frd_latency latency;
    assert_true(frd_read_stream_latency(stream, "access", &latency));
    assert_int_equal(latency.count, 2);
    assert_false(frd_read_stream_latency(stream, "stall", &latency));
    frd_read_stream_close(stream);
}

static bool is_locked_against_others(int fd)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0);
    return waitpid(child, &status, 0) == child && status == 0;
}

TEST(descriptors_locks_and_signal_handlers_stay_as_they_were)
{
    struct sigaction before, during;
    const int flags = fcntl(fds[0], F_GETFL), lowest = fcntl(STDERR_FILENO, F_DUPFD, 0);
    close(lowest);
    lseek(fds[0], 12345, SEEK_SET);
    sigaction(SIGBUS, NULL, &before);
    assert_int_equal(fcntl(fds[0], F_SETLK, &(struct flock){.l_type = F_WRLCK}), 0);

    for (size_t way = 0; way < FRD_COUNT_OF(ways); way++) {
        struct queue *const queue = calloc(1, sizeof *queue);
        for (uint64_t i = 0; i < 50; i++)
            put(queue, 0, 16000 * i, 4000);
        struct frd_read_stream *const stream = open_if_possible(ways[way], queue);
        assert_true(stream == NULL || returns_next(stream, queue));
        sigaction(SIGBUS, NULL, &during);
        frd_read_stream_close(stream);
        free(queue);

        assert_true(during.sa_handler == before.sa_handler);
        assert_int_equal(lseek(fds[0], 0, SEEK_CUR), 12345);
        assert_int_equal(fcntl(fds[0], F_GETFL), flags);
        assert_int_equal(fcntl(lowest, F_GETFD), -1);
    }
    assert_true(is_locked_against_others(fds[0]));
}

TEST(a_bad_option_or_range_fails_the_stream_with_its_cause)
{
    static const char *const refusals[][2] = {
        {"distance=far", "distance"},
        {"cache=warm", "no use for 'cache'"},
        {"workers=5", "no use for 'workers'"},
        {"backend=null", "reads no data"},
        {"backend=io_uring direct=on", "open the files with"},
    };
    static struct queue queue;
    for (size_t i = 0; i < FRD_COUNT_OF(refusals); i++) {
        struct frd_read_stream *const stream = open_stream(refusals[i][0], &queue);
        assert_null(frd_read_stream_next(stream));
        assert_non_null(strstr(frd_read_stream_error(stream), refusals[i][1]));
        frd_read_stream_close(stream);
    }

    struct frd_read_stream *stream = frd_read_stream_open(NULL, &(int){-1}, 1, take_range, &queue);
    assert_non_null(strstr(frd_read_stream_error(stream), strerror(EBADF)));
    frd_read_stream_close(stream);

    put(&queue, 1, 0, 512);
    put(&queue, 1, 512, 513);
    stream = open_stream("block_size=512 distance=4", &queue);
    assert_true(returns_next(stream, &queue));
    assert_null(frd_read_stream_next(stream));
    assert_non_null(strstr(frd_read_stream_error(stream), "513 bytes"));
    frd_read_stream_close(stream);
}

TEST(a_result_gives_its_figures_and_takes_the_record_s_spelling)
{
    struct frd_spec *const spec = frd_spec_new("random-read");
    frd_spec_set(spec, "backend", "sim");
    frd_spec_set(spec, "device", "latency=1ms");
    frd_spec_set(spec, "count", "100");
    frd_spec_set(spec, "no_repeat", "true");
    assert_int_equal(frd_spec_set(spec, "work_time_ns", "500000"), FRD_OK);
    struct frd_result *const result = frd_run(spec);

    uint64_t value = 0;
    struct frd_latency latency;
    assert_true(frd_result_total(result, "elapsed_ns", &value));
    assert_int_equal(value, 150000000);
    assert_true(frd_result_total(result, "reads", &value));
    assert_int_equal(value, 100);
    assert_false(frd_result_total(result, "device_bytes", &value));
    assert_false(frd_result_total(result, "distance_sum", &value));
    assert_true(frd_result_latency(result, "read", &latency));
    assert_true(latency.count == 100 && latency.max_ns == 1000000 && latency.buckets[20] == 100);
    assert_int_equal(frd_spec_set(spec, "distance_ns", "1"), FRD_INVALID);
    frd_result_free(result);
    frd_spec_free(spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_returns_each_range_in_order_with_its_tag_and_bytes),
        cmocka_unit_test(two_streams_in_two_threads_do_not_disturb_each_other),
        cmocka_unit_test(ranges_that_come_after_a_dry_spell_are_hinted_before_the_next_wait),
        cmocka_unit_test(descriptors_locks_and_signal_handlers_stay_as_they_were),
        cmocka_unit_test(a_bad_option_or_range_fails_the_stream_with_its_cause),
        cmocka_unit_test(a_result_gives_its_figures_and_takes_the_record_s_spelling),
    };
    return cmocka_run_group_tests(tests, make_files, NULL);
}
