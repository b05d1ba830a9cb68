/* File names as text: nothing here looks at a disk. */
#ifndef FRD_TOOLS_COMMON_TRACE_NAMES_H
#define FRD_TOOLS_COMMON_TRACE_NAMES_H

#include "lib/base/base.h"

/*
 * `name` as seen from `directory`, without "." and doubled slashes. ".." stays, because of symbolic
 * links. Returns false if it is too long.
 */
bool frd_name_join(char path[FRD_PATH_BYTES], const char *directory, const char *name);

/* The rest of a joined path after `prefix`, which must be whole components of it; or NULL. */
const char *frd_name_after(const char *path, const char *prefix);

/*
 * Whether a joined path is what `pattern` names, or lies under it. Each component of the pattern,
 * which is joined too, matches either literally or as a shell's glob.
 */
bool frd_name_matches(const char *path, const char *pattern);

/* Programs, libraries, locales, settings and shared memory. A block device is not one of them. */
bool frd_name_is_system(const char *path);

/* As much of a name as fits, with ? for each control character, so that it keeps to one line. */
void frd_name_show(char *shown, size_t size, const char *name);

#endif
