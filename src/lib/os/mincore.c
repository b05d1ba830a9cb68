#include <sys/mman.h>

#include "lib/os/port.h"

/* FreeBSD's mincore sees only what is mapped. This maps the cached pages, and reads no others. */
#ifdef MAP_PREFAULT_READ
#define MAP_FLAGS (MAP_SHARED | MAP_PREFAULT_READ)
#else
#define MAP_FLAGS MAP_SHARED
#endif

/* mincore looks at this many pages at a time, so that memory does not grow with the file. */
enum {
    WINDOW_PAGES = 16384
};

static uint64_t count_window(int fd, uint64_t first_page, uint64_t pages, uint64_t page_bytes)
{
    const size_t length = pages * page_bytes;
    void *const map =
        mmap(NULL, length, PROT_READ, MAP_FLAGS, fd, (off_t)(first_page * page_bytes));
    if (map == MAP_FAILED)
        return FRD_UNKNOWN;

    unsigned char present[WINDOW_PAGES];
    const bool answered = mincore(map, length, (void *)present) == 0;
    munmap(map, length);
    if (!answered)
        return FRD_UNKNOWN;

    uint64_t cached = 0;
    for (uint64_t page = 0; page < pages; page++)
        cached += present[page] & 1;
    return cached;
}

uint64_t frd_mincore_count(int fd, uint64_t first_page, uint64_t pages)
{
    const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t cached = 0;
    for (uint64_t done = 0; done < pages; done += WINDOW_PAGES) {
        const uint64_t found =
            count_window(fd, first_page + done, frd_min(WINDOW_PAGES, pages - done), page_bytes);
        if (found == FRD_UNKNOWN)
            return FRD_UNKNOWN;
        cached += found;
    }
    return cached;
}
