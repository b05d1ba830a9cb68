#include "lib/backend/descriptors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/process.h"

static bool open_one(struct frd_descriptors *descriptors, uint32_t number, struct frd_error *error)
{
    struct frd_file *const file = &descriptors->files[number];
    if (!frd_file_open(file, file->path, descriptors->direct, error))
        return false;
    const int cause = frd_file_advise(file, descriptors->advice);
    return cause == 0 ||
           FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: it takes no advice: %s; drop --advice", file->path,
                    strerror(cause));
}

bool frd_descriptors_open(struct frd_descriptors *descriptors, struct frd_error *error)
{
    if (descriptors->count > descriptors->limit) {
        descriptors->open = frd_allocate(descriptors->limit, sizeof descriptors->open[0], error);
        descriptors->uses = frd_allocate(descriptors->count, sizeof descriptors->uses[0], error);
        if (descriptors->open == NULL || descriptors->uses == NULL)
            return false;
    }
    for (uint32_t file = 0; file < frd_min(descriptors->count, descriptors->limit); file++) {
        if (descriptors->open != NULL)
            descriptors->open[file] = file;
        if (!open_one(descriptors, file, error))
            return false;
    }
    return true;
}

void frd_descriptors_close(struct frd_descriptors *descriptors)
{
    for (uint32_t file = 0; file < descriptors->count; file++)
        frd_file_close(&descriptors->files[file]);
    free(descriptors->open);
    free(descriptors->uses);
}

bool frd_descriptors_reopen(struct frd_descriptors *descriptors, uint32_t file,
                            struct frd_error *error)
{
    frd_file_close(&descriptors->files[file]);
    if (open_one(descriptors, file, error))
        return true;
    error->status = FRD_FAILED; /* it could be opened before the run */
    return false;
}

bool frd_descriptors_hold(struct frd_descriptors *descriptors, uint32_t file,
                          struct frd_error *error)
{
    descriptors->uses[file]++;
    if (descriptors->files[file].fd >= 0)
        return true;

    for (uint32_t tried = 0; tried < descriptors->limit; tried++) {
        uint32_t *const place = &descriptors->open[descriptors->hand];
        descriptors->hand = descriptors->hand + 1 < descriptors->limit ? descriptors->hand + 1 : 0;
        if (descriptors->uses[*place] > 0)
            continue;

        frd_file_close(&descriptors->files[*place]);
        *place = file;
        descriptors->reopenings++;
        return frd_descriptors_reopen(descriptors, file, error);
    }
    return FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "the look-ahead spans more than the %" PRIu32
                    " files that may be open; lower the distance, or raise 'ulimit -n'",
                    descriptors->limit);
}
