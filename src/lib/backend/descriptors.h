/* One client's open files. If there are more than it may have open, they take turns. */
#ifndef FRD_BACKEND_DESCRIPTORS_H
#define FRD_BACKEND_DESCRIPTORS_H

#include "lib/os/file.h"

struct frd_descriptors {
    struct frd_file *files; /* the owner sets each one's path, and its descriptor to -1 */
    uint32_t count;
    uint32_t limit;
    bool direct;
    enum frd_advice advice;

    uint32_t *open; /* the files that are open, as a ring */
    uint32_t *uses; /* each file's requests; NULL if all files stay open */
    uint32_t hand;
    uint64_t reopenings;
};

/* Opens the first `limit` files. Close them whether or not this succeeds. */
bool frd_descriptors_open(struct frd_descriptors *descriptors, struct frd_error *error);
void frd_descriptors_close(struct frd_descriptors *descriptors);

/* Opens a file afresh in the middle of a run. */
bool frd_descriptors_reopen(struct frd_descriptors *descriptors, uint32_t file,
                            struct frd_error *error);

/* Where files take turns: keeps one open until it is released. */
bool frd_descriptors_hold(struct frd_descriptors *descriptors, uint32_t file,
                          struct frd_error *error);

static inline void frd_descriptors_release(struct frd_descriptors *descriptors, uint32_t file)
{
    descriptors->uses[file]--;
}

#endif
