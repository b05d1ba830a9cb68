/* Which file each of the program's descriptors stands for. Call these only with a channel. */
#ifndef FRD_PRELOAD_DESCRIPTORS_H
#define FRD_PRELOAD_DESCRIPTORS_H

#include "preload/channel.h"

struct frd_described {
    /* A number that foreread was told the name of, or one of the plan's; or FRD_NO_MESSAGE_FILE. */
    uint32_t file;
    bool is_direct;
};

struct frd_described frd_descriptor_find(const struct frd_channel *channel, int fd,
                                         uint64_t now_ns);

/* For descriptors that are closed, or newly opened. It needs no channel. */
void frd_descriptors_forget(unsigned first, unsigned last);

/* A descriptor through which the program has read one of the plan's files, or -1. */
int frd_descriptor_of(uint32_t file);

#endif
