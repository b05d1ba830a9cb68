/* File names as text: nothing here looks at a disk. */
#ifndef FRD_TRACE_NAMES_H
#define FRD_TRACE_NAMES_H

#include "base/base.h"

/*
 * `name` as seen from `directory`, without "." and doubled slashes. ".." stays, because of symbolic
 * links. Returns false if it is too long.
 */
bool frd_name_join(char path[FRD_PATH_BYTES], const char *directory, const char *name);

/* The rest of a joined path after `prefix`, which must be whole components of it; or NULL. */
const char *frd_name_after(const char *path, const char *prefix);

/* Names with a number each. Zeroed, it is empty. */
struct frd_names {
    struct frd_name *slots;
    uint32_t capacity;
    uint32_t count;
};

bool frd_names_find(const struct frd_names *names, const char *name, uint32_t *number);

/* For a name that is not there yet. Returns false without memory. */
bool frd_names_add(struct frd_names *names, const char *name, uint32_t number);

void frd_names_free(struct frd_names *names);

#endif
