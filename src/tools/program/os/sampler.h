/* The kernel's own account of the next command: its faults, mappings, forks and execs. */
#ifndef FRD_TOOLS_PROGRAM_OS_SAMPLER_H
#define FRD_TOOLS_PROGRAM_OS_SAMPLER_H

#include "preload/channel.h"

struct frd_fault_sampler;

/* `path` is that of an FRD_MESSAGE_MAP, and otherwise NULL. */
typedef void frd_sample_taker(void *context, struct frd_message message, const char *path);

/* It covers every program that we start until it is closed. NULL with errno set. */
struct frd_fault_sampler *frd_fault_sampler_open(void);

/* Each CPU's messages come in order, but not the whole. */
void frd_fault_sampler_drain(struct frd_fault_sampler *sampler, frd_sample_taker *take,
                             void *context);

/* Returns how many messages the kernel had no room for. */
uint64_t frd_fault_sampler_close(struct frd_fault_sampler *sampler);

#endif
