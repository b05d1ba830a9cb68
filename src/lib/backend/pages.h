/*
 * Reads that land in the buffer pool.
 *
 * An asynchronous read marks its frames in flight as it starts. Any other read leaves them absent
 * until the consumer reaches it, and then fetches only those that nobody has fetched meanwhile.
 */
#ifndef FRD_BACKEND_PAGES_H
#define FRD_BACKEND_PAGES_H

#include "lib/backend/io.h"

/*
 * Pins frames for a request, from the front of some adjacent accesses, and returns how many. If the
 * pool has the first block or is reading it, the request is that block alone, as a hit or a join.
 * Otherwise it is a read, which stops short of the first block that the pool has.
 */
uint32_t frd_pages_claim(struct frd_io *io, struct frd_request *request,
                         const struct frd_extent *accesses, uint32_t count, bool joins);

/* Ends the read that is under way, if any: its frames become valid or absent. */
void frd_pages_publish(struct frd_io *io, struct frd_request *request);

/* The `finish` of a request with no read under way. */
enum frd_waited frd_pages_fill(struct frd_io *io, struct frd_request *request);

/* Unpins the request's accesses from `first` up to `end`, in delivery order. */
void frd_pages_release(struct frd_io *io, const struct frd_request *request, uint32_t first,
                       uint32_t end);

#endif
