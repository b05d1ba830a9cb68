#include "run/datafile.h"

#include <stdlib.h>

#include "base/random.h"
#include "os/newfile.h"
#include "os/process.h"

#define CHUNK_BYTES FRD_MIB

/* Syncing on the way keeps the progress honest, and a signal's answer prompt. */
#define SYNC_INTERVAL_BYTES (256 * FRD_MIB)

static bool fill(struct frd_new_file *file, uint64_t size_bytes, uint64_t *chunk,
                 const struct frd_watch *watch, struct frd_error *error)
{
    struct frd_random random = {frd_fresh_seed()};

    for (uint64_t done = 0; done < size_bytes;) {
        const uint64_t length = frd_min(CHUNK_BYTES, size_bytes - done);
        for (size_t i = 0; i < CHUNK_BYTES / sizeof *chunk; i++)
            chunk[i] = frd_random_next(&random);
        if (!frd_new_file_write(file, chunk, length, error))
            return false;

        done += length;
        const bool syncs = done % SYNC_INTERVAL_BYTES == 0 || done == size_bytes;
        if ((syncs && !frd_new_file_sync(file, error)) ||
            !frd_watch_step(watch, "writing", (double)done / (double)size_bytes, error))
            return false;
    }
    return true;
}

bool frd_datafile_make(const char *path, uint64_t size_bytes, const struct frd_watch *watch,
                       struct frd_error *error)
{
    uint64_t *const chunk = frd_allocate(1, CHUNK_BYTES, error);
    if (chunk == NULL)
        return false;

    struct frd_new_file file;
    const bool made = frd_new_file_open(&file, path, size_bytes, error) &&
                      fill(&file, size_bytes, chunk, watch, error) &&
                      frd_new_file_publish(&file, error);
    frd_new_file_close(&file);
    free(chunk);
    return made;
}
