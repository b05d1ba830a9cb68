#include "lib/target/segments.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

bool frd_segment_path(char segment[FRD_PATH_BYTES], const char *path, uint32_t number)
{
    const int length = number == 0 ? snprintf(segment, FRD_PATH_BYTES, "%s", path)
                                   : snprintf(segment, FRD_PATH_BYTES, "%s.%" PRIu32, path, number);
    return length < FRD_PATH_BYTES;
}

/* 0 if there is no such file. A truncated table keeps its later files, empty. */
static uint64_t segment_bytes(const char *path, uint32_t number)
{
    char segment[FRD_PATH_BYTES];
    struct stat status;
    return frd_segment_path(segment, path, number) && stat(segment, &status) == 0
               ? (uint64_t)status.st_size
               : 0;
}

uint32_t frd_segments_count(const char *path)
{
    uint32_t count = 1;
    while (segment_bytes(path, count - 1) == FRD_SEGMENT_BYTES &&
           segment_bytes(path, count) - 1 < FRD_SEGMENT_BYTES)
        count++;
    return count;
}
