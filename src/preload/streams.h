/* Seeing the reads that stdio makes, which do not pass through any exported function. */
#ifndef FRD_PRELOAD_STREAMS_H
#define FRD_PRELOAD_STREAMS_H

/* Where it cannot, as without glibc, those reads count as missed. */
void frd_streams_watch(void);

#endif
