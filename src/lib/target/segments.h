/* A PostgreSQL table of over 1 GiB lies in several files: FILE, FILE.1, FILE.2 and so on. */
#ifndef FRD_TARGET_SEGMENTS_H
#define FRD_TARGET_SEGMENTS_H

#include "lib/target/target.h"

#define FRD_SEGMENT_BYTES FRD_GIB

/* How many files the table has. It ends with the first that is not full. */
uint32_t frd_segments_count(const char *path);

/* Returns false if the name would be too long. */
bool frd_segment_path(char segment[FRD_PATH_BYTES], const char *path, uint32_t number);

#endif
